// Helpers for unit tests of handlers, as `toolwright/testing`.
import { ANONYMOUS } from "./contract/principal.js";
import type { Context } from "./backends/context.js";
import type { Database } from "./contract/database.js";
import type { FormFields } from "./core/pipeline/forms.js";
import type { Worker } from "./pool/workers.js";
import { ToolError } from "./contract/errors.js";
import { SessionState } from "./core/session.js";
import { serverRoot } from "./sandbox/roots.js";
import { Workspace } from "./sandbox/workspace.js";

type IfStated<Type, Stated, Otherwise> = [Type] extends [never] ? Otherwise : Stated;

/** A record of all names lacks each particular one, so only `any` fits whatever pools and databases a handler expects. */
// oxlint-disable-next-line typescript/no-explicit-any
type AnyWorkers<Workers> = { readonly workers: string extends Workers ? any : unknown; readonly databases: any };

/** With no type arguments, the context fits any handler. With them, `config` and `services` are checked. */
export type ContextOverrides<Config, Services> = Partial<
  Omit<Context, "config" | "services" | "workers" | "databases" | "ask" | "confirm">
> & {
  /** Only the settings that the handler reads are needed. */
  config?: IfStated<Config, Partial<Config>, object>;
  services?: IfStated<Services, Services, unknown>;
  workers?: Record<string, Partial<Worker>>;
  databases?: Record<string, { [Name in keyof Database]?: (...parameters: never[]) => unknown }>;
  ask?: (message: string, fields: FormFields) => object | Promise<object>;
  /** False is a refusal, which `ctx.confirm` throws. */
  confirm?: (message: string) => boolean | Promise<boolean>;
  /** A folder that a real, guarded workspace is rooted in. */
  root?: string;
};

/** A `ctx` to call a handler with. Feedback goes nowhere, and a question fails unless it is overridden. */
export function createContext<Config = never, Services = never, Workers extends string = string>(
  overrides: NoInfer<ContextOverrides<Config, Services>> = {},
): Context<Config, Services, Workers> & AnyWorkers<Workers> {
  const {
    root,
    config = {},
    services,
    workers = {},
    databases = {},
    ask,
    confirm,
    signal = new AbortController().signal,
    ...members
  } = overrides;
  const session = new SessionState("test", ANONYMOUS.id, (error) => {
    throw error;
  });
  const workspace = new Workspace({
    session,
    serverRoot: serverRoot(root, undefined),
    callerRoot: () => Promise.resolve(undefined),
    rootAdvice: () => 'Pass "root" to createContext.',
    throwIfEnded: () => signal.throwIfAborted(),
  });
  const unanswered = (name: string) => (): Promise<never> =>
    Promise.reject(new Error(`The handler called ctx.${name}. Pass "${name}" to createContext to answer it.`));
  return {
    signal,
    config: config as Config,
    principal: ANONYMOUS,
    groups: [],
    maxResult: undefined,
    services: services as Services,
    workspace,
    session,
    workers: workers as never,
    databases: Object.fromEntries(
      Object.entries(databases).map(([name, given]) => [
        name,
        { transaction: async (work: (transaction: unknown) => unknown) => work(given), ...given },
      ]),
    ),
    spawn: unanswered("spawn"),
    token: unanswered("token"),
    call: { id: crypto.randomUUID(), name: "test" },
    progress() {},
    log() {},
    changed() {},
    startTask: () => Promise.resolve(),
    ask: async (message, fields) => (await (ask ?? unanswered("ask"))(message, fields)) as never,
    async confirm(message) {
      if (await (confirm ?? unanswered("confirm"))(message)) return true;
      throw new ToolError(`The person declined: ${message}`, { code: "declined" });
    },
    sample: unanswered("sample"),
    roots: unanswered("roots"),
    ...members,
  };
}
