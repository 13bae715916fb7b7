// The init hook starts the project's application in one worker: that of the first session to call.
import type { Session } from "toolwright/runtime";
import type { Config } from "../../../generated/types.js";
import { isShared } from "./settings.js";

type Details = Readonly<Record<string, unknown>>;

export class InitHook {
  owner: Session | undefined;
  failures = 0;
  maxFailures = 1;

  get isDisabled(): boolean {
    return this.failures >= this.maxFailures;
  }

  /** Whether the hook is this session's to run. It passes to another only after its owner has ended. */
  claim(session: Session): boolean {
    if (!this.owner && !this.isDisabled) {
      this.owner = session;
      session.onEnd(() => (this.owner = undefined));
    }
    return this.owner === session && !this.isDisabled;
  }

  rearm(session: Session): void {
    if (!this.owner || this.owner === session) this.failures = 0;
  }

  noteStatus(sent: Details): void {
    if (sent.init_state === "failed") this.failures++;
  }

  /** Whether the crash was the hook's, and so not the session's fault. */
  noteCrash(details: Details): boolean {
    const wasLoading = details.init_state === "loading";
    if (wasLoading) this.failures++;
    return wasLoading;
  }
}

/** The worker's setup and the handlers both get the server's one settings object, which is how they meet. */
const hooks = new WeakMap<Config, InitHook>();

export function initHookOf(config: Config): InitHook | undefined {
  if (!config.lispInitSystem || isShared(config)) return undefined;
  if (!hooks.has(config)) hooks.set(config, new InitHook());
  return hooks.get(config);
}
