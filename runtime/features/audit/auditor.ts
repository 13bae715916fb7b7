import type { Hook } from "../../contract/definition.js";
import { isInterruption, isRpcError } from "../../contract/errors.js";
import type { Principal } from "../../contract/principal.js";
import { type CallKind, type CallOutcome, type CallRecord, newCallId } from "../../core/call-record.js";
import type { Caller } from "../../core/caller.js";

import { type HookContext, type HookParts, hookCaller } from "../../core/hooks.js";
import type { Call } from "../../core/pipeline/call.js";
import { endingOfReply } from "../../core/pipeline/record.js";
import type { Next } from "../../core/pipeline/stage.js";
import type { Outcome } from "../../protocol/exchange.js";

/** A name that matches nothing is the caller's own text. */
const LONGEST_NAME = 300;

export interface AuditRecord {
  readonly kind: CallKind;
  readonly id: string;
  readonly name: string;
  readonly principal: Principal;
  readonly outcome: CallOutcome;
  /** The error's code, if it has one. */
  readonly code: string | undefined;
  readonly ms: number;
}

/** No call waits for it, and its failure is only logged. */
export type Audit<Config = unknown, Services = unknown> = (
  record: AuditRecord,
  context: HookContext<Config, Services>,
) => unknown;

export class Auditor {
  readonly #run: (record: AuditRecord) => Promise<unknown>;

  /** The requests that have reached the pipeline, which records them itself. */
  readonly #entered = new WeakSet<Caller>();

  constructor(
    core: HookParts,
    hook: () => Promise<Hook>,
    private readonly record: (record: CallRecord) => void,
  ) {
    this.#run = hookCaller(core, hook);
  }

  enter(call: Call, next: Next<object>): Promise<object> {
    this.#entered.add(call.caller.origin ?? call.caller);
    return next(call);
  }

  /** Records a request that is turned away before the pipeline, as one for a tool that is unknown or off. */
  async watch<Reply extends Outcome | object>(
    kind: CallKind,
    name: unknown,
    caller: Caller,
    answer: () => Promise<Reply>,
  ): Promise<Reply> {
    const startedAt = Date.now();
    const refused = (outcome: CallOutcome, code?: string): void => {
      if (this.#entered.has(caller)) return;
      const shown = typeof name === "string" ? name.slice(0, LONGEST_NAME) : "";
      this.record({ kind, id: newCallId(), name: shown, caller, outcome, code, ms: Date.now() - startedAt });
    };
    try {
      const reply = await answer();
      if (typeof reply === "object" && "isError" in reply) refused("refused", endingOfReply(reply).code);
      return reply;
    } catch (error) {
      refused(isInterruption(error) ? "cancelled" : isRpcError(error) && error.neededScopes ? "denied" : "refused");
      throw error;
    }
  }

  tell({ kind, id, name, caller, outcome, code, ms }: CallRecord): Promise<unknown> {
    return this.#run({ kind, id, name, principal: caller.principal, outcome, code, ms });
  }
}
