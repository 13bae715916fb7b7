import type { Principal } from "../contract/principal.js";
import type { JsonObject } from "../contract/json.js";
import type { SessionState } from "./session.js";

import type { Cancellation } from "./cancellation.js";

export const LOG_LEVELS = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

export type Capability = "elicitation" | "sampling" | "roots";

/** Starts the key of a question that its handler did not name. */
export const UNNAMED_QUESTION = "toolwright.question";

export interface Question {
  key: string;
  capability: Capability;
  method: string;
  params: JsonObject;
  /** Its answer counts only if this server is known to have asked. */
  isConfirmation?: boolean;
}

/** The far side of one call. The protocol, the SDK adapter and tests each provide it, so the pipeline knows none. */
export interface Caller {
  readonly principal: Principal;
  /** The connection's own session. A stateless call has none. */
  readonly session: SessionState | undefined;
  readonly cancellation: Cancellation;
  /** The folder that a caller on this machine works in. */
  readonly folder?: string;
  /** The request's `_meta`. */
  readonly meta?: JsonObject;
  /** What a log line about the call should say of it. */
  readonly logFields?: JsonObject;
  /** The id that the call was given where it began. */
  readonly callId?: string | undefined;
  /** The request that this one stands in for. */
  readonly origin?: Caller;
  supports(capability: Capability): boolean;
  /** Resolves with the client's raw result. */
  ask(question: Question): Promise<unknown>;
  progress(done: number, total: number | undefined, message: string | undefined): void;
  /** False if the message has no way to the client but the result. */
  log(level: LogLevel, message: string): boolean;
}

export function declaresCapability(capabilities: JsonObject | undefined, capability: Capability): boolean {
  const declared = capabilities?.[capability];
  if (typeof declared !== "object" || declared === null) return false;
  // A client may offer elicitation by URL alone, and questions here are forms.
  return capability !== "elicitation" || "form" in declared || !("url" in declared);
}

/** Says what a call needed from a client that cannot give it. */
export function describeNeed({ capability, params }: Question): string {
  const need = {
    elicitation: `to ask the person ${JSON.stringify(params.message)}`,
    sampling: "to sample the client's model",
    roots: "the client's roots",
  }[capability];
  return `This call needs ${need}, but the client cannot be asked: it has not declared the ${capability} capability. Use a client that has it.`;
}
