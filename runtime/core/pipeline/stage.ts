import type { ToolResult } from "../../contract/content.js";
import type { Callable, Validators } from "../../contract/definition.js";
import type { Slot } from "../../contract/schema/shape.js";
import type { Call } from "./call.js";

export type Next<Reply = ToolResult> = (call: Call) => Promise<Reply>;

/** One step of a call. It may change `call.input`, refuse by throwing, or change what `next` gives. */
export type Stage<Reply = ToolResult> = (call: Call, next: Next<Reply>) => Promise<Reply>;

/** A generated module, with what its stages need of it. */
export interface Loaded<Module extends Callable = Callable> {
  module: Module;
  validators: Validators;
  input: Slot;
}

export function compose<Reply>(stages: readonly (Stage<Reply> | false | undefined)[], last: Next<Reply>): Next<Reply> {
  return stages.reduceRight<Next<Reply>>((next, stage) => (stage ? (call) => stage(call, next) : next), last);
}
