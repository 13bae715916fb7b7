import { isLoopback } from "../contract/loopback.js";
import type { JsonObject } from "../contract/json.js";
import type { Awaitable } from "../contract/lazy.js";
import type { ListPlugin } from "../core/lists.js";
import type { CallPlugin } from "../core/pipeline/plugin.js";

import type { Exchange, Outcome } from "./exchange.js";

export type Method = (exchange: Exchange, params: JsonObject) => Awaitable<Outcome>;

/** Answers a method itself, or passes it on. The last `next` is the protocol's own, or "no such method". */
export type MethodStage = (exchange: Exchange, params: JsonObject, next: Method) => Awaitable<Outcome>;

/** A transport that is about to take clients. It has no `host` on stdio, or if another program owns the socket. */
export interface Opening {
  transport: "stdio" | "http" | "tcp" | "fetch";
  host?: string;
}

/** One kind of notice on a `subscriptions/listen` stream. */
export interface Subscription {
  /** The part of the client's filter that is honoured. */
  accepted: JsonObject;
  /** Returns a function that stops the notices. `meta` must be the `_meta` of each. */
  start(meta: JsonObject): () => void;
}

/** What a round trip needs if its two requests may reach different processes. */
export interface RequestStateStore {
  key(): Promise<string>;
  /** False if it has been spent before. */
  spend(nonce: string, lifetimeMs: number): Promise<boolean>;
}

/** What a feature can add on every transport. */
export interface ProtocolPlugin extends CallPlugin, ListPlugin {
  methods?: Readonly<Record<string, MethodStage>>;
  /** The extensions that `server/discover` offers. */
  extensions?: readonly string[];
  subscribe?: (exchange: Exchange, filter: JsonObject) => Promise<Subscription | undefined>;
  requestState?: () => RequestStateStore | undefined;
  /** A request has ended with a question, and its client will come back with this `requestState`. */
  onPause?: (requestState: string) => void;
  /** It lets in only callers with credentials. */
  authenticates?: boolean;
  /** Throws a `UsageError` if the server must not be served there. */
  opening?: (opening: Opening) => void;

  /** For work that outlasts its request: take no more, wait for it, and give it up. */
  background?: { stop(): void; drain(): Promise<void>; abandon(): void };
}

/** Undefined if only each request's own address can tell. A Web `Request` has none, so it may come from anywhere. */
export function isLocalOnly({ transport, host }: Opening): boolean | undefined {
  return host === undefined ? (transport === "fetch" ? false : undefined) : isLoopback(host);
}
