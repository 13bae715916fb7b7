import type { Entry, PromptModule, ResourceModule } from "../../contract/definition.js";

import type { Slot } from "../../contract/schema/shape.js";
import type { Caller } from "../caller.js";
import type { LookUp } from "./lookup.js";

const MAX_VALUES = 100;

export interface CompletionRequest<Name extends string = string> {
  /** The argument or URI variable that is being typed. */
  argument: Name;
  /** What has been typed so far. */
  value: string;
  /** The other arguments, as far as the client knows them. */
  arguments: Partial<Record<Name, string>>;
}

/** The `complete` handler's values, or if it gives none, the argument's own choices that start as typed. */
export function complete(
  lookUp: LookUp,
  entry: Entry<PromptModule | ResourceModule>,
  request: CompletionRequest,
  caller: Caller,
): Promise<{ values: string[]; total: number; hasMore: boolean }> {
  return lookUp("completion", entry, request, caller, async (call, loaded) => {
    const slot = loaded.input.shapes[0]?.fields.get(request.argument);
    const values =
      ((slot && (await loaded.complete?.(call))) as unknown[] | undefined) ??
      choicesOf(slot).filter((choice) => choice.toLowerCase().startsWith(request.value.toLowerCase()));
    return {
      values: values.slice(0, MAX_VALUES).map(String),
      total: values.length,
      hasMore: values.length > MAX_VALUES,
    };
  });
}

export function choicesOf(slot: Slot | undefined): string[] {
  const values = slot?.shapes.flatMap(
    (shape) => shape.values ?? (shape.types?.includes("boolean") ? [true, false] : []),
  );
  return (values ?? []).map((value) => (typeof value === "string" ? value : JSON.stringify(value)));
}
