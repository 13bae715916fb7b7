// What later releases must keep. The bundled tools are held by test/baseline.json, and the generated API by test/cases/.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { COMMANDS } from "../../generator/cli/commands.js";
import { CODES } from "../../generator/spec/diagnostics.js";
import { SERVER_FLAGS } from "../../runtime/shell/flags.js";
import { MCP_COMMANDS } from "../../runtime/shell/commands/completion.js";
import { COMPAT_PROFILES } from "../../runtime/features/compat/profiles.js";
import { MORE_META } from "../../runtime/contract/kept-result.js";
import { results } from "../../runtime/features/results/index.js";
import { moreField } from "../../runtime/features/results/listing.js";
import { searchTools } from "../../runtime/features/search/search.js";
import { read, ROOT, toolwright } from "../support/project.js";

const TYPES_WITH_MEMBERS =
  `ReadOnlyContext Session Principal ReadOnlyWorkspace Workspace ToolError Worker WorkerPlan Database
  Server ServerOptions StartOptions Peer Limits Upstream RequestOptions`.split(/\s+/);

const READER = results({ definition: { tools: [] } }, { maxResultBytes: 1000 }).reader.listed;

const matches = (text, pattern) => Array.from(text.matchAll(pattern), ([, found]) => found);
const flagOf = ({ name, value }) => `--${name}${value ? " VALUE" : ""}`;
const { bin, exports } = JSON.parse(read(ROOT, "package.json"));
const RUNTIME = fs
  .readdirSync(path.join(ROOT, "runtime"), { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".ts"))
  .map((name) => read(ROOT, `runtime/${name}`))
  .join("\n");

function namesExportedBy(file) {
  const declarations = read(ROOT, file.replace(/\.js$/, ".d.ts"));
  const listed = matches(declarations, /^export (?:type )?\{([^}]*)\}/gm).flatMap((list) =>
    matches(list, /(\w+)\s*(?:,|$)/g),
  );
  return [...listed, ...matches(declarations, /^export (?:declare )?(?:function|class|const|interface|type) (\w+)/gm)];
}

function membersOf(name) {
  const [, heading, body] = new RegExp(`^export (?:interface|class) ${name}\\b(.*?)\\{(\\}|\\n.*?^\\})`, "ms").exec(
    RUNTIME,
  );
  const own = matches(body, /^ {2}(?:readonly |async |get |override |static )*(?!constructor)(\w+)(?=[?:(<]| =)/gm);
  // A type that is listed by itself is not listed again under those that extend it.
  const bases = matches(heading.replace(/<[^{]*?>+/g, "").split("extends")[1] ?? "", /(\w+)/g).filter(
    (base) => !["Error", "Pick", ...TYPES_WITH_MEMBERS].includes(base),
  );
  return [...own, ...bases.flatMap(membersOf)];
}

function keysIn(schema, place) {
  const inner = [schema.items, schema.additionalProperties].filter((each) => typeof each === "object");
  return [
    ...(schema.enum ?? []).map((value) => `${place}: ${value}`),
    ...inner.flatMap((each) => keysIn(each, place)),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, each]) => [
      `${place}.${key}`,
      ...keysIn(each, `${place}.${key}`),
    ]),
  ];
}

test("the public surface is the recorded one", async () => {
  const schema = JSON.parse(read(ROOT, "spec.schema.json"));
  const entries = Object.entries(exports).filter(([entry]) => !entry.includes("internal"));
  const surface = {
    bin: Object.keys(bin),
    export: entries.flatMap(([entry, file]) => [
      entry,
      ...(file.endsWith(".js") ? namesExportedBy(file).map((name) => `${entry} ${name}`) : []),
    ]),
    member: TYPES_WITH_MEMBERS.flatMap((name) => membersOf(name).map((member) => `${name}.${member}`)),
    search: [...searchTools({}), READER].flatMap(({ name, inputSchema }) =>
      Object.keys(inputSchema.properties).map((field) => `${name} ${field}`),
    ),
    compat: COMPAT_PROFILES,
    metric: [
      ...matches(RUNTIME, /\b(?:metric|gauge)\("(\w+)"/g),
      ...matches(RUNTIME, /probes: \{ (\w+):/g).map((name) => `${name}_up`),
    ],
    meta: [
      MORE_META,
      ...matches(RUNTIME + read(ROOT, "generator/model/tool-listing.ts"), /"(toolwright\/(?!pattern|checks)\w+)":/g),
    ],
    result: [moreField(undefined, {})],
    compiler: [
      ...COMMANDS,
      {
        name: "(any)",
        flags: matches(toolwright(["--help"]).stdout.split("Flags:")[1], /--(\w+)/g).map((name) => ({ name })),
      },
    ].flatMap(({ name, flags }) => [name, ...flags.map((flag) => `${name} ${flagOf(flag)}`)]),
    diagnostic: CODES,
    server: [...SERVER_FLAGS.map(flagOf), ...MCP_COMMANDS.map((name) => `mcp ${name}`)],
    variable: matches(RUNTIME, /\benv\.((?:LISP_)?MCP_\w+)/g),
    route: matches(RUNTIME, /(?:=== |_PATH = )"(\/(?!dev\/)[\w./-]+)"/g),
    error: matches(RUNTIME, /(?:\bcode(?::| =| \?\?) |(?<![.\w])failure\(|^ +E[A-Z_]+: \[)"([a-z-]+)"/gm),
    spec: Object.entries({ spec: schema, ...schema.$defs }).flatMap(([name, each]) => keysIn(each, name)),
  };
  const lines = Object.entries(surface).flatMap(([kind, names]) =>
    [...new Set(names)].map((name) => `${kind} ${name}`).toSorted((a, b) => (a < b ? -1 : 1)),
  );
  await expect(`${lines.join("\n")}\n`).toMatchFileSnapshot("surface.txt");
});
