import type { Hint } from "../contract/definition.js";

export const COMPAT_PROFILES = ["portable", "gemini", "openai"] as const;
export type Compat = (typeof COMPAT_PROFILES)[number];

/** What the operator chooses. Each has a flag; a program that embeds the server passes them itself. */
export interface ServerOptions<Config = Record<string, unknown>> {
  /** Serve these groups and what they require, or `["all"]`, in place of the default set. */
  groups?: readonly string[];
  /** Serve only read-only tools. */
  readOnly?: boolean;
  /** Remove the tools that have any of these hints. */
  deny?: readonly Hint[];
  /** Ask the person before each destructive tool. */
  confirm?: boolean;
  /** Publish schemas in the form that these hosts accept. */
  compat?: Compat;
  /** List three tools that find and call the others, in their place. */
  search?: boolean;
  /** Show the manual of the served tools at `/docs`. */
  docs?: boolean;
  /** Settings, which outrank their variables and defaults. */
  config?: Partial<Config>;
  /** The workspace root. No session can move outside it. */
  workspace?: string;
  /** Refuse a stateless call to a stateful tool when it has no session handle. */
  requireSession?: boolean;
  /** A bearer token that HTTP requests must carry. */
  token?: string;
  /** Accept on HTTP only the JWTs that this OAuth issuer made for this audience. */
  auth?: { issuer: string; audience: string };
  /** Names that a request's `Host` may have, beside loopback ones. */
  allowHosts?: readonly string[];
  /** For each caller on HTTP. Beyond loopback there is a default. */
  rateLimit?: { requests: number; seconds: number } | false;
  /** Serve `/metrics`. */
  metrics?: boolean;
  /** The URL of the Redis through which replicas share tasks, sessions and notices. */
  redis?: string;
  /** This replica's name, which starts its handles. */
  replica?: string;
  /** Web origins that may call over HTTP, beside loopback ones. */
  allowOrigins?: readonly string[];
  /** Allow listening beyond loopback with no token. */
  allowUnauthenticated?: boolean;
  limits?: Partial<Limits>;
  /** Where variables are read. The default is `process.env`. */
  env?: Readonly<Record<string, string | undefined>>;
}

export interface Limits {
  maxMessageBytes: number;
  maxJsonDepth: number;
  /** Requests under way, on one stream connection or on HTTP as a whole. */
  maxRequests: number;
  maxSessions: number;
  sessionIdleSeconds: number;
  /** Tasks in memory, or with Redis, in the queue. */
  maxTasks: number;
  /** How long a task is kept once it has ended, or waits for an answer. */
  taskTtlSeconds: number;
}

export const DEFAULT_LIMITS: Limits = {
  maxMessageBytes: 16 * 1024 * 1024,
  maxJsonDepth: 1000,
  maxRequests: 1024,
  maxSessions: 1000,
  sessionIdleSeconds: 86_400,
  maxTasks: 10_000,
  taskTtlSeconds: 3600,
};

/** A longer delay makes Node's timers fire at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function splitList(text: string | undefined): string[] {
  return text ? text.split(/[\s,]+/).filter(Boolean) : [];
}
