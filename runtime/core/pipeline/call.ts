import type { ToolResult } from "../../contract/content.js";
import type { Callable, Entry, Hint } from "../../contract/definition.js";
import type { JsonObject } from "../../contract/json.js";
import { type CallKind, newCallId } from "../call-record.js";
import type { Caller } from "../caller.js";
import type { Core } from "../core.js";
import { Deadline } from "./deadline.js";
import { Feedback } from "./feedback.js";
import { maskedOutlet } from "./masking.js";
import { Questions } from "./questions.js";
import type { SessionState } from "../session.js";

/** Gets a tool's result, or nothing if the call ended without one. */
type EndListener = (result: ToolResult | undefined) => unknown;

/** One run of a tool, resource or prompt: what the stages pass along, and what its `ctx` stands on. */
export class Call {
  /** The arguments that the runtime adds to a tool's own, once a stage has taken them out of `input`. */
  runtimeArguments: Readonly<Record<string, string | undefined>> | undefined;
  deadline: Deadline | undefined;
  /** Each path of the input as it was sent, by the real one that has taken its place. */
  sentPaths: Map<string, string> | undefined;
  /** The URI that a resource was asked for by. */
  uri: string | undefined;
  /** What goes along with all that is sent on its behalf: as headers, or in `_meta`. */
  propagated: Readonly<Record<string, string>> | undefined;
  /** False once it has something that no other process would have. */
  mayMove = true;
  /** The handler of a tool that may write has returned. */
  hasTakenEffect = false;
  #id: string | undefined;
  #session: SessionState | undefined;
  #questions: Questions | undefined;
  #feedback: Feedback | undefined;
  #endListeners: EndListener[] | undefined;
  #isOver = false;

  constructor(
    private readonly core: Pick<Core, "sessions" | "secrets" | "limits">,
    readonly caller: Caller,
    readonly kind: CallKind,
    readonly entry: Entry<unknown> & { hints?: readonly Hint[] },
    /** As it was given, and then as each stage has left it. */
    public input: unknown,
  ) {}

  get id(): string {
    return (this.#id ??= this.caller.callId ?? newCallId());
  }

  get secrets(): Core["secrets"] {
    return this.core.secrets;
  }

  get limits(): Core["limits"] {
    return this.core.limits;
  }

  get mayWrite(): boolean {
    return this.entry.hints?.includes("read-only") === false;
  }

  get session(): SessionState {
    return this.#session ?? this.join(this.caller.session ?? this.core.sessions.defaultFor(this.caller.principal.id));
  }

  get questions(): Questions {
    return (this.#questions ??= new Questions(maskedOutlet(this.caller, this.core.secrets), () => this.deadline));
  }

  get feedback(): Feedback {
    const isOver = (): boolean => this.#isOver || this.caller.cancellation.reason !== undefined;
    return (this.#feedback ??= new Feedback(maskedOutlet(this.caller, this.core.secrets), this.core.secrets, isOver));
  }

  get heldMessages(): readonly string[] | undefined {
    return this.#feedback?.held;
  }

  join(session: SessionState): SessionState {
    if (!this.#isOver) session.users++;
    this.#session = session;
    return session;
  }

  startDeadline(timeout: Callable["timeout"]): void {
    let seconds =
      typeof timeout === "object" ? ((this.input as JsonObject)[timeout.field] as number | undefined) : timeout;
    if (typeof timeout === "object" && !(Number(seconds) > 0)) seconds = timeout.otherwise;
    if (seconds !== undefined && !this.#isOver)
      this.deadline = new Deadline(seconds, this.entry.name, this.caller.cancellation);
  }

  throwIfEnded(): void {
    if (this.caller.cancellation.reason) throw this.caller.cancellation.reason;
  }

  throwIfUnconfirmed(): void {
    this.#questions?.throwIfUnconfirmed();
  }

  /** A stage's own `finally` would wait for a handler that ignores its signal. The reply waits for the listener. */
  onEnd(listener: EndListener): void {
    (this.#endListeners ??= []).push(listener);
  }

  end(result?: ToolResult): Promise<unknown> | undefined {
    this.#isOver = true;
    this.deadline?.clear();
    this.#session?.release();
    return this.#endListeners && Promise.all(this.#endListeners.map((listener) => listener(result)));
  }
}
