// The table of backends. A generated module says `handler: http(plan)`, and the backend is loaded at its first call.
import type { Backend } from "../backends/backend.js";
import type { BackendParts } from "../core/pipeline/invoke.js";

// Under `declaration`, tsc must be able to name what a generated module exports.
export type { BackendParts };

export const command = backend(async () => (await import("../backends/command/index.js")).command);
export const http = backend(async () => (await import("../backends/http/index.js")).http);
export const sql = backend(async () => (await import("../backends/sql/index.js")).sql);
export const upstream = backend(async () => (await import("../backends/upstream/index.js")).upstream);
export const worker = backend(async () => (await import("../backends/worker/index.js")).worker);

/** The pipeline checks what a backend returns, so to TypeScript it fits any tool. */
/* @__NO_SIDE_EFFECTS__ */
function backend<Plan>(load: () => Promise<Backend<Plan>>): (plan: Plan) => (parts: BackendParts) => Promise<never> {
  return (plan) => async (parts) => (await load())(plan, parts) as never;
}
