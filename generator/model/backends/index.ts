import type { BackendReader } from "./backend.js";
import { command } from "./command.js";
import { http } from "./http.js";
import { sql } from "./sql/index.js";
import { upstream } from "./upstream.js";
import { worker } from "./worker.js";

/** By the tool's key that chooses each, which is also its name in runtime/internal/backends.ts. */
export const BACKENDS: Readonly<Record<string, BackendReader>> = { command, http, sql, worker, upstream };
