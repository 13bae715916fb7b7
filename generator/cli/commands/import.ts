import { counted, UsageError } from "toolwright/internal/compiler";
import type { McpImport } from "../../importers/mcp.js";
import { type Command, type Invocation, print, report } from "./command.js";

export const IMPORT: Command = {
  name: "import",
  words: ["mcp"],
  takesRest: true,
  help: "Write a spec for another server's tools. Its command may follow --",
  flags: [
    { name: "url", value: "URL", help: "A server on HTTP" },
    { name: "header", value: "NAME:VALUE", help: "A header for it, which becomes a secret setting" },
    { name: "file", value: "FILE", help: "A saved result of tools/list" },
    { name: "handlers", help: "Write handlers to fill in, and do not forward" },
    { name: "name", value: "NAME", help: "The name of the spec file and its group" },
  ],
  async run(invocation) {
    const request = mcpImportOf(invocation);
    const { file, count, variables } = await (await import("../../importers/mcp.js")).importMcp(request);
    print([
      `Created ${file} with ${counted(count, "tool")}`,
      ...variables.map((name) => `The server will need the variable ${name}.`),
    ]);
    const { check, generate } = await import("../../compile.js");
    const outcome = await (request.hasHandlers ? generate : check)(invocation.dir);
    report(outcome, "");
    print((outcome.created ?? []).map((created) => `Created ${created}`));
    return outcome.model !== undefined;
  },
};

function mcpImportOf({ dir, words, flags, rest }: Invocation): McpImport {
  const [url, file] = [flags.get("url")?.at(-1), flags.get("file")?.at(-1)];
  if (words[0] !== "mcp" || [url, file, rest[0]].filter((each) => each !== undefined).length !== 1) {
    throw new UsageError("Usage: toolwright import mcp (--url URL | --file tools.json | -- COMMAND...)");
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
