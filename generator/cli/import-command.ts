import { UsageError } from "toolwright/internal/compiler";
import type { McpImport } from "../importers/mcp.js";
import type { Invocation } from "./invocation.js";

export function mcpImportOf({ dir, words, flags, rest }: Invocation): McpImport {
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
