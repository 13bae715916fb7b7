// What is said of an entry, in the same words on its page and in its Markdown.
import { commandLine, quoted } from "../../contract/quoting.js";
import { type Hint, isHidden } from "../../contract/definition.js";
import { policiesInWords } from "../../contract/sandbox-policy.js";
import { type FieldRow, fieldRows } from "./field-rows.js";
import { jsonText } from "./html.js";
import type { CatalogTool, Example, Page, Site } from "./site.js";

export const PROGRAM = "node dist/server.js";
export const WORKSPACE = "/path/to/project";

export const HINT_MEANINGS: Record<Hint, string> = {
  "read-only": "Changes nothing but its own session.",
  additive: "Changes things, and destroys nothing.",
  destructive: "May delete or overwrite.",
  idempotent: "Safe to repeat.",
  "open-world": "Reaches outside the server.",
  "long-running": "May take a long time.",
  hidden: "On the command line only, and not offered over MCP.",
};

export interface Fact {
  label: string;
  words?: string;
  code?: readonly string[];
}

export interface Snippet {
  caption: string;
  language: string;
  text: string;
}

export function factsOf(page: Page): Fact[] {
  const code = (label: string, values: string | readonly string[] = []): Fact => ({ label, code: [values].flat() });
  const facts = [code("Also called", page.entry.aliases), code("Needs scopes", page.entry.scopes)];
  if (page.kind === "resource") {
    const { uri, uriTemplate, mimeType } = page.entry;
    facts.push(code("URI", uri), code("URI template", uriTemplate), code("Type", mimeType));
  }
  if (page.kind === "tool") {
    const { cli, timeout, sandbox } = page.entry;
    facts.push(
      code("Command", cli),
      typeof timeout === "object"
        ? { label: "Timeout", words: "The seconds in", code: [timeout.field] }
        : { label: "Timeout", words: timeout === undefined ? "None" : `${timeout} s` },
      { label: "Task", words: taskInWords(page.entry) },
      { label: "Sandbox", words: sandbox && policiesInWords(sandbox) },
    );
  }
  return facts.filter((fact) => fact.words ?? fact.code?.length);
}

function taskInWords({ task, hints }: CatalogTool): string | undefined {
  if (!hints.includes("long-running")) return undefined;
  return task?.required ? "Runs only as a task" : "May run as a task";
}

export function takesPaths({ guardedInput, outputFile }: CatalogTool): boolean {
  return guardedInput !== undefined || outputFile === true;
}

export function argumentsOf(page: Page): FieldRow[] {
  if (page.kind === "resource") return [];
  // Clients are told only a prompt's names. Its choices and defaults are in the schema that is checked.
  if (page.kind === "prompt") return fieldRows(page.entry.checkedInput ?? {});
  // Only the guarded schema says which strings are workspace paths.
  const guarded = new Map(fieldRows(page.entry.guardedInput ?? {}).map((row) => [row.name, row.limits]));
  return fieldRows(page.entry.inputSchema).map((row) => ({ ...row, limits: guarded.get(row.name) ?? row.limits }));
}

export function outputOf(page: Page): FieldRow[] {
  return page.kind === "tool" ? fieldRows(page.entry.outputSchema ?? {}) : [];
}

/** An example as it is read: what is there before, the call, and what comes of it. */
export function snippetsOf({
  files = {},
  as,
  before = [],
  input = {},
  answers,
  output,
  text,
  error,
}: Example): Snippet[] {
  const plain = (caption: string, shown: string): Snippet => ({ caption, language: "text", text: shown });
  const json = (caption: string, value: unknown): Snippet => ({ caption, language: "json", text: jsonText(value) });
  return [
    ...Object.entries(files).map(([path, content]) => plain(`The workspace holds ${path}`, content)),
    ...(as ? [json("The caller", as)] : []),
    ...before.map((call) => json(`After a call of ${call.tool}`, call.input ?? {})),
    json("Arguments", input),
    ...(answers ? [json("The person answers", answers)] : []),
    ...(output === undefined ? [] : [json("The result includes", output)]),
    ...(text === undefined ? [] : [plain("The text includes", text)]),
    ...(error === undefined ? [] : [plain("It fails with", error)]),
  ];
}

/** The command that runs an example: against the server that shows the page, or else from a build. */
export function commandOf({ serving, groups }: Site, tool: CatalogTool, { as, input = {} }: Example): string {
  if (!serving || isHidden(tool)) {
    const off = groups.find((group) => group.name === tool.group && !group.enabled);
    const caller = as ? `--principal ${quoted(JSON.stringify(as))} ` : "";
    return `${PROGRAM} ${caller}${off ? `--groups ${quoted(off.name)} ` : ""}${commandLine(tool.name, input)}`;
  }
  const request = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: tool.name, arguments: input } };
  return [
    `curl ${quoted(serving.url)}`,
    "-H 'Content-Type: application/json'",
    ...(serving.needsToken ? ['-H "Authorization: Bearer $MCP_TOKEN"'] : []),
    ...(serving.hasOwnSignIn ? ['-H "NAME: VALUE"'] : []),
    `-d ${quoted(JSON.stringify(request))}`,
  ].join(" \\\n  ");
}
