// The one pipeline: every tool call takes this path, whatever it came by.
import type { ToolEntry } from "../contract/definition.js";
import type { Engine } from "./engine.js";
import { isInterruption, isRpcError, ToolError } from "../contract/errors.js";
import { isObject, preview } from "../contract/json.js";
import { authorise } from "./scopes.js";
import type { SessionState } from "./session.js";
import { withoutOptionalNulls } from "../contract/schema/walk.js";
import { recordCall } from "./audit.js";
import { Call } from "./call.js";
import type { Caller } from "./caller.js";
import { type ToolResult, text, UNEXPECTED } from "../contract/content.js";
import { OutputFile } from "../features/output-files/output-file.js";
import { errorResult, shapeResult } from "./tool-result.js";

/** Expected and unexpected failures both become results. Only protocol errors and interruptions are thrown. */
export async function callTool(engine: Engine, tool: ToolEntry, given: unknown, caller: Caller): Promise<ToolResult> {
  // This throws for a tool that is off, however the caller came by its entry.
  if (!engine.catalog.tools.has(tool.name)) engine.catalog.tool(tool.name);
  const call = new ToolCall(engine, caller, tool);
  const startedAt = engine.isAudited || engine.onCall ? Date.now() : undefined;
  let result: ToolResult | undefined;
  try {
    result = await caller.cancellation.race(call.run(given ?? {}));
  } catch (thrown) {
    if (startedAt && (isRpcError(thrown) || isInterruption(thrown)))
      recordCall(engine, tool.name, caller, { thrown }, startedAt);
    const error = call.toToolError(thrown);
    result = errorResult(error);
    if (error !== thrown) result[UNEXPECTED] = error.message;
  } finally {
    call.end();
    // Nobody learns the handle of a session that a failed call opened.
    if (call.opened && (!result || result.isError)) void engine.sessions.end(call.opened.session);
    if (call.mayLeaveState) await engine.replicas!.noteState(call.session);
  }
  if (call.heldMessages) result.content.push(...call.heldMessages.map(text));
  if (startedAt) recordCall(engine, tool.name, caller, { result }, startedAt);
  return result;
}

class ToolCall extends Call {
  opened: { session: SessionState; token: string } | undefined;
  /** It runs in a session that other replicas may serve too. */
  mayLeaveState = false;

  constructor(
    engine: Engine,
    caller: Caller,
    private readonly tool: ToolEntry,
  ) {
    super(engine, caller, tool.name, !tool.hints.includes("read-only"));
  }

  async run(given: unknown): Promise<ToolResult> {
    const { engine, tool } = this;
    authorise(this.caller.principal, tool);
    const loaded = await this.load(tool);
    const isStateful = engine.catalog.isStateful(tool);
    const hasOutputFile = loaded.module.outputFile && !engine.options.readOnly;

    const own = (isStateful || hasOutputFile) && isObject(given) ? { ...given } : given;
    const handle = isStateful ? takeText(own, "session") : undefined;
    const outputPath = hasOutputFile ? takeText(own, "outputFile") : undefined;
    let input = this.accept(loaded, engine.options.compat === "openai" ? withoutOptionalNulls(loaded.input, own) : own);
    this.throwIfEnded();
    if (isStateful) this.#chooseSession(handle);
    const isTiedToProcess = engine.catalog.isTiedToProcess(tool);
    if (engine.replicas && isTiedToProcess && handle === undefined && !this.opened) {
      await engine.replicas.checkHolder(this.session);
      this.mayLeaveState = true;
    }

    this.startDeadline(loaded.module, input);
    if (loaded.module.hasPaths) input = await this.resolvePaths(loaded, input);
    const outputFile = outputPath === undefined ? undefined : await OutputFile.claim(this, outputPath);
    if (engine.options.confirm && tool.hints.includes("destructive")) {
      const question = `Run ${tool.name}? It may destroy data. Its arguments:\n${JSON.stringify(input, undefined, 2)}`;
      await this.questions.confirm(question, "toolwright.confirm");
    }

    if (this.caller.startTask && tool.task?.start !== "manual") await this.caller.startTask(!isTiedToProcess);
    const returned = await this.invoke(loaded, input);
    const result = shapeResult(loaded, returned, outputFile ? undefined : this.opened?.token);
    return outputFile && !result.isError ? outputFile.save(result, this.opened?.token) : result;
  }

  #chooseSession(handle: string | undefined): void {
    const { sessions, options } = this.engine;
    const owner = this.caller.principal.id;
    if (handle !== undefined) {
      this.join(sessions.find("handle", handle, owner) ?? this.#refuseHandle(handle));
    } else if (this.caller.session) {
      this.join(this.caller.session);
    } else if (this.tool.opensSession) {
      this.opened = sessions.withToken("handle", owner);
      this.join(this.opened.session);
    } else if (options.requireSession) {
      this.#refuse(`${this.name} needs a "session" argument.`);
    }
  }

  #refuseHandle(handle: string): never {
    const [here, home] = [this.engine.replicas?.name, /^([\w-]{1,64})\./.exec(handle)?.[1]];
    if (here === undefined || home === undefined || home === here)
      this.#refuse("This session has expired or never existed.");
    const problem = `This session lives on the replica "${home}", and the call reached "${here}". Either that replica has stopped, or the proxy does not route by Mcp-Param-Session.`;
    this.#refuse(problem, "wrong-replica");
  }

  #refuse(problem: string, code = "no-session"): never {
    const openers = this.engine.catalog.sessionOpeners.join(" or ");
    const remedy = openers ? `Call ${openers} without "session" to get a new one.` : 'Leave "session" out.';
    throw new ToolError(`${problem} ${remedy}`, { code });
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
