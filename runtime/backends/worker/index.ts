// The `worker:` backend.
import type { Backend } from "../backend.js";

export const worker: Backend<{ pool: string; method: string }> =
  ({ pool, method }) =>
  (input, ctx) =>
    ctx.workers[pool]!.call(method, input);
