import type { FlagSet } from "../../contract/flags.js";
import type { Call } from "../../core/pipeline/call.js";
import type { CallPlugin } from "../../core/pipeline/plugin.js";
import type { Stage } from "../../core/pipeline/stage.js";

export interface ConfirmationOptions {
  /** Ask the person before each destructive tool. */
  confirm?: boolean;
}

export const confirmationFlags: FlagSet<ConfirmationOptions> = {
  flags: [{ name: "confirm", help: "Ask the person before each destructive tool" }],
  read: (given) => ({ confirm: given.has("confirm") }),
};

/** What each call's person has agreed to. A middleware may run the rest of a call again. */
const agreed = new WeakMap<Call, string[]>();

const askFirst: Stage<unknown> = async (call, next) => {
  const question = `Run ${call.entry.name}? It may destroy data. Its arguments:\n${JSON.stringify(call.input, undefined, 2)}`;
  const earlier = agreed.get(call) ?? [];
  if (!earlier.includes(question)) await call.questions.confirm(question, `toolwright.confirm${earlier.length || ""}`);
  agreed.set(call, [...earlier, question]);
  return next(call);
};

export function confirmation({ confirm }: ConfirmationOptions): CallPlugin {
  return { stages: { handler: (tool) => confirm && tool.hints.includes("destructive") && askFirst } };
}
