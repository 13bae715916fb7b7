// How a backend finds the sandbox. It goes with `ctx.spawn`, so that whoever is handed that cannot miss it.
import type { Call } from "../core/pipeline/call.js";
import type { Confinement } from "./confinement.js";
import type { Sandbox } from "./sandbox.js";

export const SANDBOX = Symbol.for("toolwright.sandbox");

export interface SandboxAccess {
  sandbox: Sandbox;
  call: Call;
}

/** Undefined on a server that uses none. */
export function sandboxOf({ spawn }: { spawn: object }): SandboxAccess | undefined {
  return (spawn as { [SANDBOX]?: SandboxAccess })[SANDBOX];
}

/** For a process of the call's tool alone. Undefined if that is not confined. */
export function confineTool(ctx: { spawn: object }): Promise<Confinement> | undefined {
  const access = sandboxOf(ctx);
  const policy = access?.sandbox.policyOfTool(access.call);
  return policy && access!.sandbox.confine(policy, access!.call);
}
