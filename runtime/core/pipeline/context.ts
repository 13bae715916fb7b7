import type { Call } from "./call.js";
import type { Principal } from "../../contract/principal.js";
import type { LogLevel } from "../caller.js";
import type { Core } from "../core.js";
import type { FormAnswer, FormFields } from "./forms.js";
import type { ClientRoot, QuestionOptions, Sample, SampleRequest } from "./questions.js";
import type { Session } from "../session.js";

const CALL = Symbol.for("toolwright.call");
const OWNER = Symbol("owner");

/** The members of `ctx` that the core gives. */
export interface CoreContext<Config = unknown, Services = unknown> {
  /** Aborts when the call is cancelled, times out or ends for a round trip. */
  readonly signal: AbortSignal;
  /** The id is in the log and the audit record too. */
  readonly call: { readonly id: string; readonly name: string };
  readonly config: Config;
  readonly principal: Principal;
  /** The names of the groups that are served. */
  readonly groups: readonly string[];
  /** What `setup` returned. */
  readonly services: Services;
  readonly session: Session;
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
  /** Tells subscribed clients that a resource changed. */
  readonly changed: (uri: string) => void;
}

/** Each makes one member of `ctx`, when it is read. `owner` is the include whose code reads it. */
export type ContextMembers<Members = Record<string, unknown>> = {
  [Name in keyof Members]: (call: Call, owner: string | undefined) => Members[Name];
};

export type MakeContext = (call: Call, services: unknown, owner: string | undefined) => CoreContext;

/** The call behind a `ctx`, for the runtime's own backends. */
export function callOf(ctx: object): Call {
  return (ctx as { [CALL]: Call })[CALL];
}

/** The include whose code has this `ctx`. */
export function ownerOf(ctx: object): string | undefined {
  return (ctx as { [OWNER]?: string })[OWNER];
}

/** A call pays only for the members that it reads. Getters on a prototype would be lost by `{ ...ctx }`, so this is a proxy. */
export function contextMaker(core: Pick<Core, "settings" | "changes">, added: readonly ContextMembers[]): MakeContext {
  const tables = [coreMembers(core), ...added];
  const members = new Map<string | symbol, ContextMembers[string]>(tables.flatMap((table) => Object.entries(table)));
  const traps: ProxyHandler<Record<string | symbol, unknown>> = {
    get: (own, key) => (key in own ? own[key] : members.get(key)?.(callOf(own), ownerOf(own))),
    has: (own, key) => key in own || members.has(key),
    ownKeys: (own) => [...new Set([...members.keys(), ...Reflect.ownKeys(own)])],
    getOwnPropertyDescriptor(own, key) {
      const member = Object.hasOwn(own, key) ? undefined : members.get(key);
      if (!member) return Reflect.getOwnPropertyDescriptor(own, key);
      return { enumerable: true, configurable: true, get: () => member(callOf(own), ownerOf(own)) };
    },
  };
  return (call, services, owner) =>
    new Proxy({ services, [CALL]: call, [OWNER]: owner }, traps) as unknown as CoreContext;
}

function coreMembers({
  settings,
  changes,
}: Pick<Core, "settings" | "changes">): ContextMembers<Omit<CoreContext, "services">> {
  return {
    signal: (call) => call.caller.cancellation.signal,
    call: (call) => ({ id: call.id, name: call.entry.name }),
    config: (_call, owner) => settings.configFor(owner),
    principal: (call) => call.caller.principal,
    groups: (_call, owner) => settings.groupsFor(owner),
    session: (call) => call.session,
    progress: (call) => (done, total, message) => call.feedback.progress(done, total, message),
    log: (call) => (level, message) => call.feedback.log(level, message),
    ask: (call) => (message, fields, options) => call.questions.ask(message, fields, options) as Promise<never>,
    confirm: (call) => (message) => call.questions.confirm(message),
    sample: (call) => (request, options) => call.questions.sample(request, options),
    roots: (call) => () => call.questions.roots(),
    changed: () => (uri) => changes.emit({ uri }),
  };
}
