import type { Client, Transport } from "@modelcontextprotocol/client";
import type { Spawn } from "../../pool/workers.js";
import { errorMessage, isToolError } from "../../contract/errors.js";
import type { JsonObject } from "../../contract/json.js";
import type { LogLevel } from "../../core/caller.js";
import { LONGEST_TIMER_MS } from "../../core/options.js";
import { exactFetch } from "./exact-fetch.js";
import { watchedFetch } from "./http-replies.js";
import { OwnedStdioTransport } from "./stdio-transport.js";

export type UpstreamTarget = (
  | {
      command: readonly string[];
      /** Undefined removes a variable. */
      env?: Readonly<Record<string, string | undefined>>;
      cwd?: string;
      /** Where it starts if it has no `cwd` and no sandbox. A sandbox would open a `cwd` to it. */
      defaultCwd?: string;
    }
  | { url: string; headers?: Readonly<Record<string, string>>; isLegacySse?: boolean }
) & {
  /** A start with a limit of its own does not count against that of the call. */
  startTimeoutSeconds?: number;
};

export interface ConnectionEvents {
  asked(method: string, params: JsonObject): Promise<unknown>;
  logged(level: LogLevel, data: unknown): void;
  toolsChanged(): void;
  /** The bearer token for the next request, if there is one. */
  token(): string | undefined;
}

export interface Connection {
  client: Client;
  /** Resolves when it ends for any reason. */
  closed: Promise<void>;
  exitDetails(): string;
  close(): Promise<void>;
}

// Roots are not offered, since some servers let them replace the folders that they were confined to.
export const CAPABILITIES = { elicitation: { form: {} }, sampling: {} };

const START_SECONDS = 30;
const LONGEST_CAUSE = 1000;
/** A server of the older revisions may not answer the probe for 2026-07-28 at all. */
const PROBE_MS = 5000;
/** The data of the error that stands in for a reply whose stream broke. */
const BROKEN_REPLY = "toolwright.brokenReply";

/** Throws an error that says what the server said. */
export async function connect(
  target: UpstreamTarget,
  spawn: Spawn,
  events: ConnectionEvents,
  stop: AbortSignal,
): Promise<Connection> {
  const seconds = target.startTimeoutSeconds ?? START_SECONDS;
  const limitMs = Math.min(seconds * 1000, LONGEST_TIMER_MS);
  const start = new AbortController();
  const timer = setTimeout(() => start.abort(new Error(`it timed out after ${seconds} s`)), limitMs);
  const abandon = (): void => start.abort(stop.reason);
  stop.addEventListener("abort", abandon);
  const reach = (each: UpstreamTarget, mode: "auto" | "legacy"): Promise<Connection> =>
    attempt(each, spawn, events, { signal: start.signal, limitMs, mode });
  try {
    stop.throwIfAborted();
    if ("url" in target && target.isLegacySse) return await reach(target, "legacy");
    return await reach(target, "auto").catch((error: Error) => {
      if (isToolError(error) || start.signal.aborted) throw error;
      // Some programs exit at any first message but `initialize`.
      if ("command" in target) return reach(target, "legacy");
      // So the protocol tells a server that has only the old SSE transport.
      if (![400, 404, 405].includes(Number((error.cause as { status?: number } | undefined)?.status))) throw error;
      return reach({ ...target, isLegacySse: true }, "legacy").catch(() => Promise.reject(error));
    });
  } finally {
    clearTimeout(timer);
    stop.removeEventListener("abort", abandon);
  }
}

async function attempt(
  target: UpstreamTarget,
  spawn: Spawn,
  events: ConnectionEvents,
  { signal, limitMs, mode }: { signal: AbortSignal; limitMs: number; mode: "auto" | "legacy" },
): Promise<Connection> {
  const sdk = await import("@modelcontextprotocol/client");
  const probeMs = "url" in target ? limitMs : Math.min(PROBE_MS, limitMs / 2);
  const client = new sdk.Client(
    { name: "toolwright", version: "1" },
    {
      capabilities: CAPABILITIES,
      // It would refuse the digits of a big integer, after the call has taken effect. A tool's own output is checked.
      jsonSchemaValidator: {
        getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
      },
      versionNegotiation: { mode, probe: { timeoutMs: probeMs } },
      listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => events.toolsChanged() } },
    },
  );
  for (const method of ["elicitation/create", "sampling/createMessage"] as const) {
    client.setRequestHandler(method, ({ params }) => events.asked(method, params as JsonObject) as Promise<never>);
  }
  client.setNotificationHandler("notifications/message", ({ params }) => events.logged(params.level, params.data));
  client.acceptResultType("tools/call", "task");
  // The old transport's session is its one stream. The SDK would open another, on which nobody has said hello.
  client.onerror = (error) => void (error instanceof sdk.SseError && client.close());
  const closed = new Promise<void>((resolve) => (client.onclose = resolve));
  let isConnected = false;
  let transport: Transport;
  if ("url" in target) {
    const error = { code: 0, message: "The stream of the reply broke", data: BROKEN_REPLY };
    const fetch = watchedFetch({
      token: () => events.token(),
      isConnected: () => isConnected,
      broken: (id) => transport.onmessage?.({ jsonrpc: "2.0", id: id as number, error }),
    });
    transport = new (target.isLegacySse ? sdk.SSEClientTransport : sdk.StreamableHTTPClientTransport)(
      new URL(target.url),
      { requestInit: { headers: { ...target.headers } }, fetch: exactFetch(fetch) },
    );
  } else transport = new OwnedStdioTransport(await spawn(target.command, { env: target.env, cwd: target.cwd }));
  const exitDetails = (): string => (transport instanceof OwnedStdioTransport ? transport.exitDetails : "");
  const close = async (): Promise<void> => {
    const leaving =
      transport instanceof sdk.StreamableHTTPClientTransport && transport.terminateSession().catch(() => {});
    if (leaving) await Promise.race([leaving, new Promise((resolve) => setTimeout(resolve, 1000).unref())]);
    await Promise.allSettled([client.close(), transport.close()]);
  };
  try {
    signal.throwIfAborted();
    // The old transport heeds no signal while it waits for its stream.
    await Promise.race([
      client.connect(transport, { timeout: LONGEST_TIMER_MS, signal }),
      new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason as Error))),
    ]);
    isConnected = true;
    return { client, closed, exitDetails, close };
  } catch (cause) {
    await close();
    throw new Error(`${causeOf(signal.aborted ? signal.reason : cause)}.${exitDetails()}`, { cause });
  }
}

/** The server itself answered, with a JSON-RPC error. The SDK's own failures have words for codes. */
export function isRefusal(error: unknown): error is Error & { code: number; data?: unknown } {
  const { code, data } = (error ?? {}) as { code?: unknown; data?: unknown };
  return error instanceof Error && typeof code === "number" && data !== BROKEN_REPLY && error.name !== "AbortError";
}

export function causeOf(error: unknown): string {
  const inner = error instanceof Error && error.cause instanceof Error ? ` (${causeOf(error.cause)})` : "";
  const message = errorMessage(error);
  // A cut inside a word could leave half a secret, which is no longer found.
  const start =
    message.length > LONGEST_CAUSE
      ? `${message.slice(0, LONGEST_CAUSE).split(/\s/).slice(0, -1).join(" ")} …`
      : message;
  return start.replace(/\.$/, "") + inner;
}
