import type { AnyHandler, Callable, Entry, Validators } from "../contract/definition.js";
import type { Engine } from "./engine.js";
import { isInterruption, isRpcError, isToolError, ToolError } from "../contract/errors.js";
import type { JsonObject } from "../contract/json.js";
import type { Secrets } from "./secrets.js";
import type { SessionState } from "./session.js";
import { pathOfUri, type Root, realFolder, type ServerRoot } from "../sandbox/roots.js";
import { ReadOnlyWorkspace, Workspace, type WorkspaceHost } from "../sandbox/workspace.js";
import { explain } from "../contract/schema/explain.js";
import { repair } from "../contract/schema/repair.js";
import { Slot } from "../contract/schema/shape.js";
import { fillDefaults, mapPaths } from "../contract/schema/walk.js";
import type { Caller } from "./caller.js";
import { CallContext } from "./context.js";
import { Deadline } from "./deadline.js";
import { Feedback } from "./feedback.js";
import { Questions } from "./questions.js";

/** A module with its validators, and its handler once that has been needed. */
export interface Loaded<Module extends Callable = Callable> {
  module: Module;
  validators: Validators;
  input: Slot;
  handler?: AnyHandler;
}

async function prepare<Module extends Callable>(module: Module): Promise<Loaded<Module>> {
  return { module, validators: (await module.validators()).default, input: Slot.of(module.input) };
}

/** One run of a tool, resource or prompt: the steps that they share, and what their `ctx` stands on. */
export class Call implements WorkspaceHost {
  deadline: Deadline | undefined;
  #session: SessionState | undefined;
  #workspace: ReadOnlyWorkspace | undefined;
  #questions: Questions | undefined;
  #feedback: Feedback | undefined;
  #isOver = false;

  constructor(
    readonly engine: Engine,
    readonly caller: Caller,
    readonly name: string,
    private readonly mayWrite: boolean,
  ) {}

  get session(): SessionState {
    return this.#session ?? this.join(this.caller.session ?? this.engine.sessions.defaultFor(this.caller.principal.id));
  }

  get workspace(): ReadOnlyWorkspace {
    return (this.#workspace ??= this.mayWrite ? new Workspace(this) : new ReadOnlyWorkspace(this));
  }

  get questions(): Questions {
    return (this.#questions ??= new Questions(this.caller, () => this.deadline));
  }

  get feedback(): Feedback {
    const isOver = (): boolean => this.#isOver || this.caller.cancellation.reason !== undefined;
    return (this.#feedback ??= new Feedback(this.caller, isOver));
  }

  get heldMessages(): readonly string[] | undefined {
    return this.#feedback?.held;
  }

  get secrets(): Secrets {
    return this.engine.secrets;
  }

  get serverRoot(): ServerRoot | undefined {
    return this.engine.root;
  }

  join(session: SessionState): SessionState {
    if (!this.#isOver) session.users++;
    this.#session = session;
    return session;
  }

  load<Module extends Callable>(entry: Entry<Module>): Promise<Loaded<Module>> {
    return this.engine.load(entry, prepare);
  }

  /** Valid arguments with their defaults. `mayRepair` overrides the server's choice where all values come as text. */
  accept(loaded: Loaded, given: unknown, mayRepair = !this.engine.definition.strictArguments): JsonObject {
    const validate = loaded.validators.input;
    let input = given;
    if (!validate(input)) {
      if (mayRepair) input = repair(loaded.input, input, validate.errors ?? []);
      if (!validate(input)) {
        const lines = explain(loaded.input, input, validate.errors).map((line) => `\n- ${line.text}`);
        throw new ToolError(`Invalid arguments for ${this.name}:${lines.join("")}`, { code: "invalid-arguments" });
      }
    }
    return (loaded.module.hasDefaults ? fillDefaults(loaded.input, input) : input) as JsonObject;
  }

  startDeadline({ timeout }: Pick<Callable, "timeout">, input: JsonObject): void {
    let seconds = typeof timeout === "object" ? (input[timeout.field] as number | undefined) : timeout;
    if (typeof timeout === "object" && !(Number(seconds) > 0)) seconds = timeout.otherwise;
    if (seconds !== undefined && !this.#isOver)
      this.deadline = new Deadline(seconds, this.name, this.caller.cancellation);
  }

  resolvePaths(loaded: Loaded, input: JsonObject): Promise<JsonObject> {
    const workspace = new Workspace(this);
    return mapPaths([loaded.input], input, (file, access) =>
      access === "write" ? workspace.resolveForWrite(file) : workspace.resolve(file),
    ) as Promise<JsonObject>;
  }

  /** Runs the module's handler, or another function of it in the same context. */
  async invoke(loaded: Loaded, input: unknown, other?: AnyHandler): Promise<unknown> {
    const handler = other ?? (loaded.handler ??= await loaded.module.handler());
    const { setups } = loaded.module;
    const services = setups && (await this.engine.services.get(setups));
    this.throwIfEnded();
    const returned = await handler(input as never, new CallContext(this, services, loaded.module.owner) as never);
    this.#questions?.throwIfUnconfirmed();
    return returned;
  }

  /** What the client may know of a failure. Protocol errors and interruptions are not this call's to answer. */
  toToolError(error: unknown): ToolError {
    if (isToolError(error)) return error;
    if (isRpcError(error) || isInterruption(error)) throw error;
    const reference = this.engine.log.failure("call.failed", error, { name: this.name });
    const cause = isMissingChunk(error) ? "The server was rebuilt while it ran, and needs a restart. " : "";
    return new ToolError(
      `${this.name} failed. ${cause}The server's log has the cause under the reference ${reference}.`,
      {
        code: "failed",
      },
    );
  }

  end(): void {
    this.#isOver = true;
    this.deadline?.clear();
    this.#session?.release();
  }

  throwIfEnded(): void {
    if (this.caller.cancellation.reason) throw this.caller.cancellation.reason;
  }

  async callerRoot(): Promise<Root | undefined> {
    if (this.caller.root || !this.caller.supports("roots")) return this.caller.root;
    const folder = (await this.questions.roots()).map((root) => pathOfUri(root.uri)).find(Boolean);
    return folder === undefined ? undefined : { path: realFolder(folder), source: "client" };
  }

  rootAdvice(): string {
    const { catalog } = this.engine;
    const canUseSession = this.caller.session !== undefined || catalog.isStateful(catalog.tools.get(this.name) ?? {});
    const [opener] = canUseSession ? catalog.sessionOpeners : [];
    const byOperator = "the server can be started with --workspace DIR or MCP_PROJECT_ROOT.";
    if (opener === undefined) return `The client can offer roots, or ${byOperator}`;
    const handle = this.caller.session ? "" : ' and pass the "session" that it returns to later calls';
    return `Call ${opener} first${handle}. Or ${byOperator}`;
  }
}

function isMissingChunk(error: unknown): boolean {
  return error instanceof Error && /Cannot find module '[^']*[\\/]dist[\\/]chunks[\\/]/.test(error.message);
}
