import type { Hint } from "../contract/definition.js";
import type { Principal } from "../contract/principal.js";
import type { Environment } from "../contract/flags.js";

export interface CoreOptions<Config = Record<string, unknown>> {
  /** Serve these groups and what they require, or `["all"]`, in place of the default set. */
  groups?: readonly string[];
  /** Serve only read-only tools. */
  readOnly?: boolean;
  /** Remove the tools that have any of these hints. */
  deny?: readonly Hint[];
  /** Settings, which outrank their variables and defaults. */
  config?: Partial<Config>;
  /** Refuse a stateless call to a stateful tool when it has no session handle. */
  requireSession?: boolean;
  /** The caller on stdio and the command line, with only the scopes that it lists. */
  principal?: Principal;
  limits?: Partial<CoreLimits>;
  /** Where variables are read. The default is `process.env`. */
  env?: Environment;
}

export interface CoreLimits {
  maxMessageBytes: number;
  maxJsonDepth: number;
  /** In characters. */
  maxPathLength: number;
  /** In the arguments of one call. */
  maxPaths: number;
  /** Requests under way, on one stream connection or on HTTP as a whole. */
  maxRequests: number;
  maxConnections: number;
  /** Programs that calls have started. Workers and isolated handlers have limits of their own. */
  maxProcesses: number;
  maxSessions: number;
  /** What may wait for a reader of stderr. */
  maxLogBytes: number;
  sessionIdleSeconds: number;
}

export const DEFAULT_LIMITS: CoreLimits = {
  maxMessageBytes: 16 * 1024 * 1024,
  maxJsonDepth: 1000,
  maxPathLength: 4096,
  maxPaths: 10_000,
  maxRequests: 1024,
  maxConnections: 8192,
  maxProcesses: 512,
  maxSessions: 1000,
  maxLogBytes: 8 * 1024 * 1024,
  sessionIdleSeconds: 86_400,
};

/** A longer delay makes Node's timers fire at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;
