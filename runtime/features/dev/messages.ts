// What `dev` and its servers tell each other. A job is one line of stdin, or one HTTP request.
import type { JsonObject } from "../../contract/json.js";
import type { LogLevel } from "../../core/caller.js";
import type { CoreLimits } from "../../core/options.js";
import type { Plugin } from "../../protocol/http/plugin.js";
import type { HttpRequest, HttpResponse } from "../../protocol/http/types.js";

/** Stands in for an `Mcp-Session-Id`. */
export const STDIO_SESSION = "stdio";

/** Where an open page asks after the build. */
export const BUILD_PATH = "/docs/build.json";

/** What came of the latest build, which may be later than the server's own. */
export interface BuildReport {
  isServed: boolean;
  /** As the terminal shows them. */
  diagnostics: string;
}

export interface DevPlugin extends Plugin {
  report?: BuildReport;
}

export interface Forwarded {
  /** Undefined if it is too large. */
  body: Uint8Array | string | undefined;
  http?: Omit<HttpRequest, "principal" | "readBody">;
}

type Method = "setHeader" | "send" | "stream" | "write" | "end" | "abort";
/** On stdio, each `write` is a message, and `end` follows the last. */
export type ResponseCall = { [Name in Method]: [Name, ...Parameters<HttpResponse[Name]>] }[Method];

/** What a client has told its server under the revisions with a handshake. */
export interface Handshake {
  owner: string;
  root: string | undefined;
  revision: string;
  capabilities: JsonObject | undefined;
  logLevel: LogLevel;
  subscriptions: string[];
}

/** With no handshake, the session has ended. */
export interface SessionNews {
  type: "session";
  token: string;
  handshake?: Handshake;
}

export type ToServer =
  | { type: "job"; id: number; request: Forwarded; isResumed: boolean }
  | { type: "close"; id: number }
  | { type: "stop" | "cancel" }
  | { type: "built"; report: BuildReport }
  /** With no port, it leaves the debugger to the next server. */
  | { type: "inspect"; port?: number }
  | SessionNews;

export type FromServer =
  | { type: "ready"; limits: CoreLimits; questionPrefix: string }
  | { type: "respond"; id: number; call: ResponseCall }
  /** The job is a stream of notices, which the next server should take over. */
  | { type: "lasts"; id: number }
  /** Only this server can read this `requestState` or task id. */
  | { type: "claim"; key: string }
  /** For stdout, and of no job. */
  | { type: "notice"; json: string }
  | SessionNews;
