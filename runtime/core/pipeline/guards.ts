// The stages that hold a call within its scopes, its time and its workspace.
import { mapPaths } from "../../contract/schema/paths.js";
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

/** It starts before paths are resolved, since that may wait for a client that never names its roots. */
export function startDeadline<Reply>({ module: { timeout } }: Loaded): Stage<Reply> | undefined {
  if (timeout === undefined) return undefined;
  return (call, next) => {
    call.startDeadline(timeout);
    return next(call);
  };
}

export function resolvePaths<Reply>({ module }: Loaded, guard: PathGuard): Stage<Reply> | undefined {
  if (!module.hasPaths) return undefined;
  return async (call, next) => {
    const resolve = guard(call);
    const replace = async (path: string, access: "read" | "write"): Promise<string> => {
      call.throwIfEnded();
      const real = await resolve(path, access);
      (call.sentPaths ??= new Map()).set(real, path);
      return real;
    };
    call.input = await mapPaths(module.input, call.input, replace, call.limits.maxPaths);
    return next(call);
  };
}
