import type { MirroredArgument } from "../../contract/definition.js";
import type { Dispatcher } from "../dispatcher.js";
import type { Opening, ProtocolPlugin } from "../plugin.js";
import type { HttpSessions } from "./sessions.js";
import type { HttpHeaders, HttpRequest, HttpResponse, HttpStage } from "./types.js";

/** All that a feature can add to a server. Every member is optional, and one that is absent costs nothing. */
export interface Plugin extends ProtocolPlugin {
  /** Asked once for each HTTP listener or handler. */
  http?: (opening: Opening, dispatcher: Dispatcher) => Promise<HttpPlugin | void>;
  /** For each of its methods, the parameter that clients repeat in `Mcp-Name`. */
  nameParameters?: Readonly<Record<string, string>>;
  /** Changes which arguments of a call must be repeated in headers. */
  mirrored?: (expected: readonly MirroredArgument[], headers: HttpHeaders) => readonly MirroredArgument[];
  /** The services that it needs, each with whether it is up. */
  probes?: Readonly<Record<string, () => boolean>>;
}

export interface HttpPlugin {
  /** Comes before the checks of `Host` and `Origin`. */
  unguarded?: HttpStage;
  /** Comes after them, and before the endpoint. */
  guarded?: HttpStage;
  /** A request has turned out to hold this many messages. */
  onBatch?: (request: HttpRequest, size: number) => void;
  /** Tells a caller, in headers, how to get the scopes that it lacks. The status is then 403. */
  challenge?: (request: HttpRequest, response: HttpResponse, scopes: readonly string[]) => void;
  /** Keeps the sessions, in place of this process's memory. */
  sessions?: HttpSessions;
}
