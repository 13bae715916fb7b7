// Builds dist/. The entry is CommonJS, which starts faster. All else is loaded at first use, from files that are named
// by their content, so that a running server never loads half of a newer build.
import path from "node:path";
import { literal, Raw } from "../emit/code.js";
import { defineEntry } from "../emit/entry-definition.js";
import type { Tables } from "../emit/prebuilt.js";
import { defineServer } from "../emit/server-module.js";
import type { Validators } from "../emit/validators.js";
import { type AnyEntry, entriesOf, type Model } from "../model/model.js";
import { contentHash, notice, type OutputFile } from "../shared/files.js";
import { CHUNKS_DIR, type CodeChunks, STATIC_FILES } from "./code-chunks.js";
import { bundledRuntime } from "./startup.js";

interface Parts {
  code: CodeChunks;
  validators: Validators;
  tables: Tables;
}

export async function assembleDist(model: Model, parts: Parts): Promise<OutputFile[]> {
  const { code, validators, tables } = parts;
  const runtime = await bundledRuntime.get();
  const chunks = new Map([...validators.chunks, ...code.texts, ...runtime.chunks]);
  const addChunk = (stem: string, text: string, extension: string): string => {
    const name = `${stem}-${contentHash(text)}${extension}`;
    chunks.set(name, text);
    return name;
  };
  const entries = new Map(
    entriesOf(model).map((entry) => [
      entry.slug,
      addChunk(path.basename(entry.slug), entryChunk(model, entry, parts), ".mjs"),
    ]),
  );
  const definition = defineServer(model, {
    entries: (rows) =>
      loadable(
        rows.map(({ slug, ...row }) => ({ ...row, load: entries.get(slug) ?? code.names.get(`../${slug}.js`) })),
      ),
    prebuilt(name) {
      if (name === "static") return new Raw(`() => import("./chunks/${code.names.get(STATIC_FILES)}")`);
      if (name === "listing") return listingLoader(addChunk(name, asLines(tables.listing), ".jsonl"));
      return new Raw(`async () => ({ default: require("./chunks/${addChunk(name, tables[name], ".json")}") })`);
    },
    validateSettings: new Raw(validators.ofSettings),
  });
  const server = runtime.entry.join(inAscii(literal(definition)));
  return [
    ...Array.from(chunks, ([name, text]) => ({ path: `${CHUNKS_DIR}/${name}`, text })),
    {
      path: "dist/package.json",
      text: `${JSON.stringify({ description: notice(), type: "commonjs" }, undefined, 2)}\n`,
    },
    { path: "dist/.gitignore", text: `# ${notice()}\n*\n` },
    {
      path: "dist/.npmignore",
      text: `# ${notice()}\n# Without this file, npm would follow .gitignore and pack nothing here.\n`,
    },
    { path: "dist/server.js", text: `#!/usr/bin/env node\n${server}` },
  ];
}

/** Node reads a thousand entries as JSON far sooner than as code with a function in each. */
function loadable(rows: readonly object[]): Raw {
  const link = '(row) => { const chunk = "./chunks/" + row.load; row.load = () => import(chunk); return row; }';
  return new Raw(`JSON.parse(${JSON.stringify(JSON.stringify(rows))}).map(${link})`);
}

/** A line for each tool, which is sent as it is, after one for all else. So a start neither decodes nor parses them. */
function asLines(listing: string): string {
  const { tools, ...rest } = JSON.parse(listing) as { tools: string[] };
  return inAscii([JSON.stringify(rest), ...tools].join("\n"));
}

function listingLoader(chunk: string): Raw {
  return new Raw(`async () => {
  const [rest, ...tools] = require("node:fs").readFileSync(__dirname + "/chunks/${chunk}", "latin1").split("\\n");
  return { default: { ...JSON.parse(rest), tools } };
}`);
}

/** One character beyond ASCII would double the size of the whole text in memory. They occur only inside strings. */
function inAscii(code: string): string {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** It is printed, not bundled: that is quicker, and an edit to one entry renames the chunk of no other. */
function entryChunk(model: Model, entry: AnyEntry, { code, validators }: Parts): string {
  const { backendImports, ownImports, value, isolate } = defineEntry(model, entry, {
    hasTypes: false,
    link: (specifier) => `./${code.names.get(specifier)}`,
    schema: (schema) => new Raw(`JSON.parse(${JSON.stringify(JSON.stringify(schema))})`),
    validators: new Raw(`() => import("./${validators.nameOf.get(entry)}")`),
  });
  const exports = [`export default ${value};`, ...(isolate ? [`export const isolate = ${isolate};`] : [])];
  return `${[`// ${notice()}`, ...backendImports, ...ownImports, ...exports].join("\n")}\n`;
}
