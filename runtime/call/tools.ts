// The one pipeline: every tool call takes this path, whatever it came by.
import type { ToolEntry } from "../core/definition.js";
import type { Engine } from "../core/engine.js";
import { ToolError } from "../core/errors.js";
import { isObject, preview } from "../core/json.js";
import type { SessionState } from "../core/session.js";
import { Call } from "./call.js";
import type { Caller } from "./caller.js";
import { type ToolResult, text } from "./content.js";
import { OutputFile } from "./output-file.js";
import { errorResult, shapeResult } from "./tool-result.js";

/** Expected and unexpected failures both become results. Only protocol errors and interruptions are thrown. */
export async function callTool(engine: Engine, tool: ToolEntry, given: unknown, caller: Caller): Promise<ToolResult> {
  // This throws for a tool that is off, however the caller came by its entry.
  if (!engine.catalog.tools.has(tool.name)) engine.catalog.tool(tool.name);
  const call = new ToolCall(engine, caller, tool);
  let result: ToolResult | undefined;
  try {
    result = await caller.cancellation.race(call.run(given ?? {}));
  } catch (error) {
    result = errorResult(call.toToolError(error));
  } finally {
    call.end();
    // Nobody learns the handle of a session that a failed call opened.
    if (call.opened && (!result || result.isError)) void engine.sessions.end(call.opened.session);
  }
  if (call.heldMessages) result.content.push(...call.heldMessages.map(text));
  if (engine.log.isDebugging) engine.log.write("debug", "call.ended", { name: tool.name, isError: !!result.isError });
  return result;
}

class ToolCall extends Call {
  opened: { session: SessionState; token: string } | undefined;

  constructor(
    engine: Engine,
    caller: Caller,
    private readonly tool: ToolEntry,
  ) {
    super(engine, caller, tool.name, !tool.hints.includes("read-only"));
  }

  async run(given: unknown): Promise<ToolResult> {
    const { engine, tool } = this;
    const loaded = await this.load(tool);
    const isStateful = engine.catalog.isStateful(tool);
    const hasOutputFile = loaded.module.outputFile && !engine.options.readOnly;

    const own = (isStateful || hasOutputFile) && isObject(given) ? { ...given } : given;
    const handle = isStateful ? takeText(own, "session") : undefined;
    const outputPath = hasOutputFile ? takeText(own, "outputFile") : undefined;
    let input = this.accept(loaded, own);
    this.throwIfEnded();
    if (isStateful) this.#chooseSession(handle);

    this.startDeadline(loaded.module, input);
    if (loaded.module.hasPaths) input = await this.resolvePaths(loaded, input);
    const outputFile = outputPath === undefined ? undefined : await OutputFile.claim(this, outputPath);
    if (engine.options.confirm && tool.hints.includes("destructive")) {
      const question = `Run ${tool.name}? It may destroy data. Its arguments:\n${JSON.stringify(input, undefined, 2)}`;
      await this.questions.confirm(question, "toolwright.confirm");
    }

    const returned = await this.invoke(loaded, input);
    const result = shapeResult(loaded, returned, outputFile ? undefined : this.opened?.token);
    return outputFile && !result.isError ? outputFile.save(result, this.opened?.token) : result;
  }

  #chooseSession(handle: string | undefined): void {
    const { sessions, options } = this.engine;
    const owner = this.caller.principal.id;
    if (handle !== undefined) {
      this.join(sessions.find("handle", handle, owner) ?? this.#refuse("This session has expired or never existed."));
    } else if (this.caller.session) {
      this.join(this.caller.session);
    } else if (this.tool.opensSession) {
      this.opened = sessions.withToken("handle", owner);
      this.join(this.opened.session);
    } else if (options.requireSession) {
      this.#refuse(`${this.name} needs a "session" argument.`);
    }
  }

  #refuse(problem: string): never {
    const openers = this.engine.catalog.sessionOpeners.join(" or ");
    const remedy = openers ? `Call ${openers} without "session" to get a new one.` : 'Leave "session" out.';
    throw new ToolError(`${problem} ${remedy}`, { code: "no-session" });
  }
}

/** Removes one of the arguments that the runtime adds. Models send null or "" for one that they mean to leave out. */
function takeText(given: unknown, name: string): string | undefined {
  if (!isObject(given)) return undefined;
  const value = given[name];
  delete given[name];
  if (typeof value === "string" || value === undefined || value === null) return value || undefined;
  throw new ToolError(`Invalid arguments:\n- ${name}: got ${preview(value)}; expected a string`, {
    code: "invalid-arguments",
  });
}
