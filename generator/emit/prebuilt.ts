// Work done ahead of the server's start, and paths that differ from machine to machine. Git ignores all of it.
import path from "node:path";
import { type EmbeddedFile, type JsonObject, summaryOf, toPosix } from "toolwright/internal/compiler";
import { type AnyEntry, entriesOf, type Model, type Tool } from "../model/model.js";
import { contentHash, notice, type OutputFile } from "../shared/files.js";
import { catalogOf, toolEntry } from "./catalog.js";
import type { Reuse } from "./reuse.js";

export const PREBUILT_DIR = "generated/prebuilt";

/** Once it is bundled, a CommonJS module has all its exports under `default`. */
const EXPORT_OF = "const exportOf = (module, name) => module[name] ?? module.default?.[name];";

/** The JSON that a server loads at first use. */
export type TableName = "listing" | "commands" | "catalog" | "site";

export interface Tables {
  json: Record<TableName, string>;
  /** The listing as a line of ASCII for each tool, sent as it is, after one for all else. So a start neither decodes nor parses them. */
  listingLines: string;
}

export function tablesOf(model: Model, siteAssets: Record<string, string>, reuse: Reuse): Tables {
  const ofTools = (part: string, make: (tool: Tool) => string): string[] =>
    model.tools.map((tool) => reuse.quickOfEntry(tool, part, () => make(tool)));
  const listing = listingOf(model);
  const lineOf = (tool: Tool): string => reuse.quickOfEntry(tool, "line", () => asAscii(JSON.stringify(tool.listing)));
  return {
    json: {
      listing: withTools(
        listing,
        ofTools("listed", (tool) => JSON.stringify(JSON.stringify(tool.listing))),
      ),
      commands: withTools(
        commandsOf(model),
        ofTools("command", (tool) => JSON.stringify(commandOf(tool))),
      ),
      catalog: withTools(
        catalogOf({ ...model, tools: [] }),
        ofTools("row", (tool) => JSON.stringify(toolEntry(tool))),
      ),
      site: JSON.stringify({ $comment: notice(), ...siteAssets }),
    },
    listingLines: [asAscii(JSON.stringify(listing)), ...model.tools.map(lineOf)].join("\n"),
  };
}

/** `tools` are JSON already. They take the place of the table's own, or come last. */
function withTools(table: JsonObject, tools: readonly string[]): string {
  const members = Object.entries({ ...table, tools }).map(
    ([name, value]) => `"${name}":${value === tools ? `[${tools.join(",")}]` : JSON.stringify(value)}`,
  );
  return `{${members.join(",")}}`;
}

function asAscii(json: string): string {
  return json.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function listingOf({ tools, resources, prompts }: Model): JsonObject {
  const serialise = (entries: readonly AnyEntry[]): string[] => entries.map((entry) => JSON.stringify(entry.listing));
  const variants = tools
    .filter((tool) => tool.readOnlyListing)
    .map((tool) => [tool.name, JSON.stringify(tool.readOnlyListing)]);
  return {
    $comment: notice(),
    readOnlyTools: Object.fromEntries(variants),
    resources: serialise(resources),
    prompts: serialise(prompts),
  };
}

function commandOf({ name, listing, input, output, route, examples, outputFile, wrapsOutput }: Tool): object {
  return {
    name,
    summary: summaryOf(listing.description as string),
    description: listing.description,
    input: input.resolved,
    output: output?.checked,
    route,
    examples: examples.filter((example) => example.error === undefined).map((example) => example.input ?? {}),
    outputFile,
    wrapsOutput,
  };
}

function commandsOf({ resources, prompts }: Model): JsonObject {
  return {
    $comment: notice(),
    resources: Object.fromEntries(resources.map(({ name, description }) => [name, description])),
    prompts: Object.fromEntries(
      prompts.map(({ name, description, input }) => [name, { description, input: input.resolved }]),
    ),
  };
}

export function emitPrebuilt(model: Model, tables: Tables): OutputFile[] {
  const modules = new Map<string, string>();
  const importOf = (code: string): string => {
    const name = `content-${contentHash(code)}.mjs`;
    modules.set(name, code);
    return `import("./${name}")`;
  };
  const fromPrebuilt = (file: string): string => {
    const relative = path.relative(path.join(model.projectDir, PREBUILT_DIR), file);
    return JSON.stringify(toPosix(relative));
  };
  const tools = model.tools.flatMap(({ slug, backend }) =>
    backend.kind === "planned" && backend.folder ? { slug, folder: backend.folder } : [],
  );
  const loaders = [
    ...model.code
      .filter((code) => !code.isTyped)
      .map((code) => [code.role, `exportOf(await import(${fromPrebuilt(code.file)}), "${code.exportName}")`]),
    ...[...model.workers, ...model.upstreams, ...tools].map(({ slug, folder, ...rest }) => {
      const packed = "packed" in rest && rest.packed;
      if (!packed) return [slug, JSON.stringify(toPosix(path.relative(model.projectDir, folder)))];
      const json = JSON.stringify(packed);
      return [slug, `({ hash: "${contentHash(json)}", load: () => ${importOf(`export default ${json};`)} })`];
    }),
    ...entriesOf(model).flatMap((entry) => {
      const code = handlerModule(entry);
      return code ? [[entry.slug, `(await ${importOf(code)}).default`]] : [];
    }),
  ];
  const table = (rows: readonly string[][], arrow: string): string =>
    `{\n${rows.map(([name, loader]) => `  ${JSON.stringify(name)}: ${arrow} ${loader},\n`).join("")}}`;
  modules.set(
    "index.mjs",
    `${EXPORT_OF}\nconst loaders = ${table(loaders, "async () =>")};\nexport const prebuilt = (name) => loaders[name];`,
  );
  for (const [name, json] of Object.entries(tables.json)) modules.set(`${name}.mjs`, `export default ${json};`);
  if (model.server.staticFiles) {
    const pages = Array.from(model.server.staticFiles, ([url, file]) => [
      url,
      importOf(`export default ${JSON.stringify(file)};`),
    ]);
    modules.set("static.mjs", `export default ${table(pages, "() =>")};`);
  }
  return Array.from(modules, ([name, code]) => ({
    path: `${PREBUILT_DIR}/${name}`,
    text: `// ${notice()}\n${code}\n`,
  }));
}

function handlerModule({ backend }: AnyEntry): string | undefined {
  if (backend.kind === "file") return `const content = ${contentOf(backend.content)};\nexport default () => content;`;
  if (backend.kind !== "template") return undefined;
  return `import { fromTemplate } from "toolwright/internal/template";\nexport default fromTemplate(${backend.precompiled});`;
}

function contentOf(file: EmbeddedFile): string {
  return "text" in file ? JSON.stringify(file.text) : `Buffer.from("${file.blob}", "base64")`;
}
