import { type Content, IS_JSON, type ToolResult } from "../../contract/content.js";
import { readFailure } from "../../contract/failure-text.js";
import type { Calls } from "../../core/pipeline/calls.js";
import type { ServerDefinition } from "../../contract/definition.js";

import { errorMessage, isRpcError, isUsageError, RpcCode, UsageError } from "../../contract/errors.js";
import { getOwn } from "../../contract/json.js";
import { writeJson } from "../../contract/numerals.js";
import { type Assembly, assemble, type ServerOptions } from "../../server.js";
import type { SessionState } from "../../core/session.js";
import { Slot } from "../../contract/schema/shape.js";
import { sections } from "../help.js";
import { guardProcess } from "../process-guards.js";
import { type Parsed, parseArguments, withInputFile } from "./arguments.js";
import { commandHelp, commandRows, fieldRows } from "./command-help.js";
import { type Command, type Commands, fieldsOf, type Match } from "./commands.js";
import { inSpecOrder } from "./human.js";
import { type Format, type Printable, print } from "./print.js";
import type { Terminal } from "./terminal.js";
import { TerminalCaller } from "./terminal-caller.js";

export type ExitCode = 0 | 1 | 2;

/** Runs commands in one session: a single one from the command line, or each line of the REPL. */
export class Shell {
  /** What the person types before a command, for help. */
  program = "";
  #started: { server: Assembly; session: SessionState } | undefined;

  /** `switches` are those given before the command. */
  constructor(
    readonly definition: ServerDefinition,
    private readonly options: ServerOptions,
    readonly commands: Commands,
    readonly terminal: Terminal,
    private readonly switches: ReadonlySet<string>,
  ) {}

  /** Help needs no server, so it works while a required setting is missing. */
  start(): { server: Assembly; session: SessionState } {
    if (!this.#started) {
      const server = assemble(this.definition, { ...this.options, confirm: true, maxResultBytes: 0 });
      server.modules.before(() => guardProcess(server.log));
      this.#started = { server, session: server.sessions.forConnection(server.catalog.localPrincipal.id) };
    }
    return this.#started;
  }

  async close(): Promise<void> {
    await this.#started?.server.lifecycle.close();
  }

  async run(words: readonly string[]): Promise<ExitCode> {
    try {
      if (words[0] === "mcp") return await this.#lookUp(words.slice(1));
      const match = this.commands.find(words);
      return match ? await this.#callTool(match, words) : this.#listUnder(words);
    } catch (error) {
      this.terminal.tell(errorMessage(error));
      const isBadRequest =
        isRpcError(error) &&
        error.code === RpcCode.invalidParams &&
        [undefined, "invalid-arguments"].includes(getOwn(error.data, "code") as string);
      return isUsageError(error) || isBadRequest ? 2 : 1;
    }
  }

  #listUnder(words: readonly string[]): ExitCode {
    const wantsHelp = this.switches.has("help") || /^(--help|-h)$/.test(words.at(-1)!);
    const under = this.commands.under(words.filter((word) => !/^(--help|-h)$/.test(word)));
    if (under.length === 0) throw this.commands.unknown(words);
    const help = sections("", [["Commands", commandRows(under)]]);
    if (!wantsHelp) throw new UsageError(help.trimEnd());
    this.terminal.print(help);
    return 0;
  }

  async #callTool({ command, route, length }: Match, words: readonly string[]): Promise<ExitCode> {
    const positions = route.flatMap((part) => (typeof part === "string" ? [] : part.field));
    const rest = words.filter((_, index) => index >= length || typeof route[index] !== "string");
    const parsed = parseArguments(command.fields, positions, rest);
    if (this.#has(parsed, "help")) return this.#help(commandHelp(command, this.program));
    const format = this.#format(parsed);
    const given = await withInputFile(parsed);
    const result = await this.#asCaller(parsed, (calls, caller) => calls.tool(command.tool, given, caller));
    if (result.isError) {
      const text = result.content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
      const { message, details } = readFailure(text, result._meta);
      this.terminal.tell(details?.data === undefined && format === "people" ? message : text);
      return details?.code === "invalid-arguments" ? 2 : 1;
    }
    await print(
      this.terminal,
      format,
      (result[IS_JSON] && parsedValue(result)) || printableOf(command, result),
      command.name,
    );
    return 0;
  }

  async #lookUp([action, name, ...rest]: readonly string[]): Promise<ExitCode> {
    const { catalog } = this.commands;
    const { prompts, resources } = (await this.definition.commands()).default;
    if (action !== "read" && action !== "prompt")
      throw new UsageError('Here, "mcp" takes "read URI" or "prompt NAME".');
    if (name === undefined || name === "--help" || name === "-h") {
      const rows =
        action === "read"
          ? catalog.resources.map(({ uri, name: key }) => [uri, resources[key] ?? ""] as const)
          : catalog.prompts.map(({ name: key }) => [key, prompts[key]!.description] as const);
      const usage = `Usage: ${this.program}mcp ${action === "read" ? "read URI" : "prompt NAME [--field VALUE]"} [--json|--yaml]`;
      const help = sections(usage, [[action === "read" ? "Resources" : "Prompts", rows]]);
      if (name === undefined && !this.switches.has("help")) throw new UsageError(help.trimEnd());
      return this.#help(help);
    }
    if (action === "read") {
      const parsed = parseArguments([], [], rest);
      const { contents } = await this.#asCaller(parsed, (calls, caller) => calls.resource(name, caller));
      const content = contents.map((resource): Content => ({ type: "resource", resource }));
      await print(this.terminal, this.#format(parsed), { data: contents, content }, "resource");
      return 0;
    }
    const entry = catalog.prompt(name);
    const fields = fieldsOf(Slot.of(prompts[name]!.input));
    const parsed = parseArguments(fields, [], rest);
    if (this.#has(parsed, "help"))
      return this.#help(sections(prompts[name]!.description, [["Arguments", fieldRows(fields)]]));
    const given = await withInputFile(parsed);
    const { messages } = await this.#asCaller(parsed, (calls, caller) => calls.prompt(entry, given, caller));
    const isDialogue = messages.some(({ role }) => role !== "user");
    const content = messages.flatMap(({ role, content: block }): Content[] =>
      isDialogue ? [{ type: "text", text: `[${role}]` }, block] : [block],
    );
    await print(this.terminal, this.#format(parsed), { data: messages, content }, name);
    return 0;
  }

  async #asCaller<T>(parsed: Parsed, work: (calls: Calls, caller: TerminalCaller) => Promise<T>): Promise<T> {
    const { server, session } = this.start();
    const caller = new TerminalCaller(server, this.terminal, session, this.#has(parsed, "yes"));
    this.terminal.onInterrupt = () => caller.interrupt();
    try {
      return await work(await server.calls(), caller);
    } finally {
      this.terminal.onInterrupt = undefined;
      this.terminal.clearBar();
      // A question that the handler left open must give the terminal back.
      caller.interrupt();
    }
  }

  #help(text: string): ExitCode {
    this.terminal.print(text);
    return 0;
  }

  #has(parsed: Parsed, name: string): boolean {
    return parsed.switches.has(name) || this.switches.has(name);
  }

  #format(parsed: Parsed): Format {
    if (parsed.switches.has("json") && parsed.switches.has("yaml"))
      throw new UsageError("Choose one of --json and --yaml.");
    const chosen = (switches: ReadonlySet<string>): Format | undefined =>
      (["json", "yaml"] as const).find((format) => switches.has(format));
    return chosen(parsed.switches) ?? chosen(this.switches) ?? "people";
  }
}

/** A masked number leaves text that is no JSON. */
function parsedValue({ content }: ToolResult): Printable | undefined {
  try {
    return { data: JSON.parse(getOwn(content[0], "text") as string) };
  } catch {
    return undefined;
  }
}

function printableOf({ output, wrapsOutput }: Command, { structuredContent: whole, content }: ToolResult): Printable {
  const data = wrapsOutput && whole && "result" in whole ? whole.result : whole;
  const repeatsData = whole !== undefined && content.length === 1 && getOwn(content[0], "text") === writeJson(whole);
  return { data: inSpecOrder(Slot.of(output ?? true), data), content: repeatsData ? undefined : content };
}
