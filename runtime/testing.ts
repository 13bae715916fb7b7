// Helpers for unit tests of handlers, as `toolwright/testing`.
import { ANONYMOUS } from "./call/caller.js";
import type { Context } from "./call/context.js";
import { SessionState } from "./core/session.js";
import { serverRoot } from "./sandbox/roots.js";
import { Workspace } from "./sandbox/workspace.js";

export type ContextOverrides<Config, Services, Workers extends string = never> = Partial<
  Omit<Context<Config, Services, Workers>, "config">
> & {
  /** Only the settings that the handler reads are needed. */
  config?: Partial<Config>;
  /** A folder that a real, guarded workspace is rooted in. */
  root?: string;
};

/** A `ctx` to call a handler with. Feedback goes nowhere, and a question fails unless it is overridden. */
export function createContext<Config = never, Services = never, Workers extends string = never>(
  overrides: NoInfer<ContextOverrides<Config, Services, Workers>> = {},
): Context<Config, Services, Workers> {
  const { root, config = {}, signal = new AbortController().signal, ...members } = overrides;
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
    services: undefined as Services,
    workspace,
    session,
    workers: {} as never,
    spawn: unanswered("spawn"),
    progress() {},
    log() {},
    changed() {},
    ask: unanswered("ask"),
    confirm: unanswered("confirm"),
    sample: unanswered("sample"),
    roots: unanswered("roots"),
    ...members,
  };
}
