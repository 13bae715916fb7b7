// The stages from the request as it was sent to the input that a handler gets.
import { ToolError } from "../../contract/errors.js";
import { isObject, preview } from "../../contract/json.js";
import { explain } from "../../contract/schema/explain.js";
import { repair } from "../../contract/schema/repair.js";
import { fillDefaults, mapPaths } from "../../contract/schema/walk.js";
import { authorise } from "../scopes.js";
import type { Call } from "./call.js";
import type { Loaded, Stage } from "./stage.js";

/** Gives a function that makes a path real and absolute, or throws if the call may not use it so. */
export type PathGuard = (call: Call) => (path: string, access: "read" | "write") => Promise<string>;

/** The stage that refuses a caller who lacks a scope. */
export function authorised<Reply>(call: Call, next: (call: Call) => Promise<Reply>): Promise<Reply> {
  authorise(call.caller.principal, call.entry);
  return next(call);
}

/** Moves a text argument that the runtime adds from `call.input` to `call.added`. */
export function takeArgument(name: string): Stage {
  return (call, next) => {
    if (!isObject(call.input) || !Object.hasOwn(call.input, name)) return next(call);
    const { [name]: value, ...own } = call.input;
    if (typeof value !== "string" && value !== undefined && value !== null)
      throw new ToolError(`Invalid arguments:\n- ${name}: got ${preview(value)}; expected a string`, {
        code: "invalid-arguments",
      });
    call.input = own;
    // Models send null or "" for an argument that they mean to leave out.
    call.added = { ...call.added, [name]: value || undefined };
    return next(call);
  };
}

/** Leaves valid arguments, with their defaults. */
export function acceptInput<Reply>({ module, validators, input: slot }: Loaded, mayRepair: boolean): Stage<Reply> {
  const validate = validators.input;
  return (call, next) => {
    let { input } = call;
    if (!validate(input)) {
      if (mayRepair) input = repair(slot, input, validate.errors ?? []);
      if (!validate(input)) {
        const lines = explain(slot, input, validate.errors).map((line) => `\n- ${line.text}`);
        throw new ToolError(`Invalid arguments for ${call.entry.name}:${lines.join("")}`, {
          code: "invalid-arguments",
        });
      }
    }
    call.input = module.hasDefaults ? fillDefaults(slot, input) : input;
    call.throwIfEnded();
    return next(call);
  };
}

/** It starts before paths are resolved, since that may wait for a client that never names its roots. */
export function startDeadline<Reply>({ module: { timeout } }: Loaded): Stage<Reply> | undefined {
  if (timeout === undefined) return undefined;
  return (call, next) => {
    call.startDeadline(timeout);
    return next(call);
  };
}

export function resolvePaths<Reply>({ module, input: slot }: Loaded, guard: PathGuard): Stage<Reply> | undefined {
  if (!module.hasPaths) return undefined;
  return async (call, next) => {
    const resolve = guard(call);
    call.input = await mapPaths([slot], call.input, async (path, access) => {
      const real = await resolve(path, access);
      (call.sentPaths ??= new Map()).set(real, path);
      return real;
    });
    return next(call);
  };
}
