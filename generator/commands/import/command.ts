import { counted, type Flag, UsageError } from "toolwright/internal/compiler";
import type { McpImport } from "./mcp.js";
import { type Command, type Invocation, print, report } from "../command.js";
import { printable } from "../report.js";

const MCP_FLAGS: readonly Flag[] = [
  { name: "url", value: "URL", help: "mcp: a server on HTTP" },
  { name: "header", value: "NAME:VALUE", help: "mcp: a header for it, which becomes a secret setting" },
  { name: "file", value: "FILE", help: "mcp: a saved result of tools/list" },
  { name: "handlers", help: "mcp: write handlers to fill in, and do not forward" },
];
const OPENAPI_FLAGS: readonly Flag[] = [
  { name: "tags", value: "A,B", help: "openapi: take the operations with these tags" },
  { name: "operations", value: "A,B", help: "openapi: take these operations, by their ids" },
  { name: "outputs", help: "openapi: declare each reply's schema as the tool's output" },
];
const USAGE = `Usage: toolwright import mcp (--url URL | --file tools.json | -- COMMAND...)
       toolwright import openapi FILE`;

export const IMPORT: Command = {
  name: "import",
  words: ["mcp|openapi", "[FILE]"],
  takesRest: true,
  help: "Write specs for another server, whose command may follow --, or for an API",
  flags: [
    ...MCP_FLAGS,
    ...OPENAPI_FLAGS,
    { name: "name", value: "NAME", help: "The name of what is written under specs/" },
  ],
  async run(invocation) {
    const [kind] = invocation.words;
    if (kind !== "mcp" && kind !== "openapi") throw new UsageError(USAGE);
    const stray = (kind === "mcp" ? OPENAPI_FLAGS : MCP_FLAGS).find(({ name }) => invocation.flags.has(name));
    if (stray) throw new UsageError(`import ${kind} has no flag --${stray.name}.`);
    const needsHandlers = await (kind === "mcp" ? importServer : importApi)(invocation);
    const { check, generate } = await import("../../compile.js");
    const outcome = await (needsHandlers ? generate : check)(invocation.dir);
    report(outcome, "");
    print((outcome.created ?? []).map((created) => `Created ${created}`));
    if (outcome.model) print((await import("./sizes.js")).costLines(outcome.model, kind === "openapi"));
    return outcome.model !== undefined;
  },
};

async function importServer(invocation: Invocation): Promise<boolean> {
  const request = mcpImportOf(invocation);
  print((await (await import("./mcp.js")).importMcp(request)).map(printable));
  return request.hasHandlers;
}

async function importApi({ dir, words: [, file], flags, rest }: Invocation): Promise<boolean> {
  if (file === undefined || rest.length > 0) throw new UsageError(USAGE);
  if (/^https?:\/\//.test(file))
    throw new UsageError("import openapi reads files. Save the description, and name the copy.");
  // A tag may hold a space.
  const list = (name: string): string[] =>
    (flags.get(name) ?? []).flatMap((text) => text.split(",")).map((each) => each.trim());
  const { importOpenApi } = await import("./openapi/index.js");
  const { folder, toolCount, groupCount, settings, notes } = await importOpenApi({
    projectDir: dir,
    file,
    name: flags.get("name")?.at(-1),
    tags: list("tags"),
    operations: list("operations"),
    declaresOutputs: flags.has("outputs"),
  });
  const variables = settings.map(({ variable, isRequired }) => (isRequired ? `${variable} (required)` : variable));
  print([
    `Created ${folder}/ with ${counted(toolCount, "tool")} in ${counted(groupCount, "group")}`,
    `The server reads these variables: ${variables.join(", ")}`,

    ...notes,
  ]);
  return false;
}

function mcpImportOf({ dir, words, flags, rest }: Invocation): McpImport {
  const [url, file] = [flags.get("url")?.at(-1), flags.get("file")?.at(-1)];
  if (words.length > 1 || [url, file, rest[0]].filter((each) => each !== undefined).length !== 1) {
    throw new UsageError(USAGE);
  }
  if (url !== undefined && !(/^https?:\/\//.test(url) && URL.canParse(url)))
    throw new UsageError(`"${url}" is not an http(s) URL.`);
  const headers = (flags.get("header") ?? []).map((line) => /^([\w-]+):\s*(.*)$/.exec(line)?.slice(1));
  if (headers.includes(undefined) || (headers.length > 0 && url === undefined))
    throw new UsageError('--header goes with --url, as "Name: value".');
  return {
    projectDir: dir,
    source:
      file === undefined
        ? url === undefined
          ? { command: [...rest] }
          : { url, headers: Object.fromEntries(headers as string[][]) }
        : { file },
    name: flags.get("name")?.at(-1),
    hasHandlers: flags.has("handlers") || file !== undefined,
  };
}
