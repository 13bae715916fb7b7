import type { Session } from "./session.js";
import type { ReadOnlyWorkspace, Workspace } from "../sandbox/workspace.js";
import type { Call } from "./call.js";
import type { LogLevel, Principal } from "./caller.js";
import type { FormAnswer, FormFields } from "./forms.js";
import type { ClientRoot, QuestionOptions, Sample, SampleRequest } from "./questions.js";
import { type Spawn, spawnerOf, type Worker, workersOf } from "../pool/workers.js";

const CALL = Symbol.for("toolwright.call");

/** The call behind a `ctx`, for the runtime's own backends. */
export function callOf(ctx: object): Call {
  return (ctx as CallContext)[CALL];
}

/** The `ctx` of a read-only tool, a resource or a prompt. */
export interface ReadOnlyContext<Config = unknown, Services = unknown, Workers extends string = never> {
  /** Aborts when the call is cancelled, times out or ends for a round trip. */
  readonly signal: AbortSignal;
  readonly config: Config;
  readonly principal: Principal;
  /** The names of the groups that are served. */
  readonly groups: readonly string[];
  /** What `setup` returned. */
  readonly services: Services;
  readonly workspace: ReadOnlyWorkspace;
  readonly session: Session;
  /** The pools under `workers`, by name. */
  readonly workers: { readonly [Name in Workers]: Worker };
  readonly spawn: Spawn;
  /** A report whose `done` is no higher than the last one is dropped. */
  readonly progress: (done: number, total?: number, message?: string) => void;
  /** A message for the client. `console` goes to the operator instead. */
  readonly log: (level: LogLevel, message: string) => void;
  /** Asks the person to fill in a form. The handler may run again from its start, so ask before changing anything. */
  readonly ask: <const Fields extends FormFields>(
    message: string,
    fields: Fields,
    options?: QuestionOptions,
  ) => Promise<FormAnswer<Fields>>;
  /** Resolves if the person agrees. A refusal ends the call. */
  readonly confirm: (message: string) => Promise<true>;
  /** Asks the client's model. */
  readonly sample: (request: SampleRequest | string, options?: QuestionOptions) => Promise<Sample>;
  readonly roots: () => Promise<ClientRoot[]>;
  /** With `task: { start: manual }`, the call becomes a task here, if its request allows that. */
  readonly startTask: () => Promise<void>;
  /** Tells subscribed clients that a resource changed. */
  readonly changed: (uri: string) => void;
}

/** The `ctx` of a tool that may change things. */
export interface Context<Config = unknown, Services = unknown, Workers extends string = never>
  extends ReadOnlyContext<Config, Services, Workers> {
  readonly workspace: Workspace;
}

/** Members are getters, so that a call pays only for those it uses and each survives destructuring. */
export class CallContext implements ReadOnlyContext {
  readonly #call: Call;
  readonly #owner: string | undefined;

  constructor(
    call: Call,
    readonly services: unknown,
    owner: string | undefined,
  ) {
    this.#call = call;
    this.#owner = owner;
  }

  get [CALL](): Call {
    return this.#call;
  }

  get workers(): Record<string, Worker> {
    return workersOf(this.#call, this.#owner);
  }

  get spawn(): Spawn {
    return spawnerOf(this.#call.engine);
  }

  get signal(): AbortSignal {
    return this.#call.caller.cancellation.signal;
  }

  get config(): unknown {
    return this.#call.engine.configFor(this.#owner);
  }

  get principal(): Principal {
    return this.#call.caller.principal;
  }

  get groups(): readonly string[] {
    return this.#call.engine.groupsFor(this.#owner);
  }

  get workspace(): ReadOnlyWorkspace {
    return this.#call.workspace;
  }

  get session(): Session {
    return this.#call.session;
  }

  get progress(): Context["progress"] {
    return (done, total, message) => this.#call.feedback.progress(done, total, message);
  }

  get log(): Context["log"] {
    return (level, message) => this.#call.feedback.log(level, message);
  }

  get ask(): Context["ask"] {
    return (message, fields, options) => this.#call.questions.ask(message, fields, options) as Promise<never>;
  }

  get confirm(): Context["confirm"] {
    return (message) => this.#call.questions.confirm(message);
  }

  get sample(): Context["sample"] {
    return (request, options) => this.#call.questions.sample(request, options);
  }

  get roots(): Context["roots"] {
    return () => this.#call.questions.roots();
  }

  get changed(): Context["changed"] {
    return (uri) => {
      this.#call.engine.noteChange(uri);
      this.#call.engine.replicas?.announceChange(uri);
    };
  }

  get startTask(): Context["startTask"] {
    return async () => this.#call.caller.startTask?.(false);
  }
}
