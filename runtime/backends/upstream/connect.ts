import type { Client, Transport } from "@modelcontextprotocol/client";
import type { Spawn } from "../../pool/workers.js";
import { errorMessage, isToolError } from "../../contract/errors.js";
import type { JsonObject } from "../../contract/json.js";
import { fetchThroughProxy } from "../../system/proxy.js";
import { OwnedStdioTransport } from "./stdio-transport.js";

export type UpstreamTarget =
  | { command: readonly string[]; env?: Readonly<Record<string, string>>; cwd?: string }
  | { url: string; headers?: Readonly<Record<string, string>>; isLegacySse?: boolean };

export interface ConnectionEvents {
  asked(method: string, params: JsonObject): Promise<unknown>;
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

const START_MS = 30_000;
const LONGEST_CAUSE = 1000;
/** A server of the older revisions may not answer the probe for 2026-07-28 at all. */
const PROBE_MS = 5000;

/** Throws an error that says what the server said. */
export async function connect(
  target: UpstreamTarget,
  spawn: Spawn,
  events: ConnectionEvents,
  signal: AbortSignal,
): Promise<Connection> {
  const isOldOnly = "url" in target && target.isLegacySse === true;
  try {
    return await attempt(target, spawn, events, signal, isOldOnly ? "legacy" : "auto");
  } catch (error) {
    if ("url" in target || isToolError(error) || signal.aborted || /timed out/i.test(errorMessage(error))) throw error;
    // Some programs exit at any first message but `initialize`.
    return attempt(target, spawn, events, signal, "legacy");
  }
}

async function attempt(
  target: UpstreamTarget,
  spawn: Spawn,
  events: ConnectionEvents,
  signal: AbortSignal,
  mode: "auto" | "legacy",
): Promise<Connection> {
  const sdk = await import("@modelcontextprotocol/client");
  const client = new sdk.Client(
    { name: "toolwright", version: "1" },
    {
      // Roots are not offered, since some servers let them replace the folders that they were confined to.
      capabilities: { elicitation: { form: {} }, sampling: {} },
      versionNegotiation: { mode, probe: { timeoutMs: "url" in target ? START_MS : PROBE_MS } },
      listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => events.toolsChanged() } },
    },
  );
  for (const method of ["elicitation/create", "sampling/createMessage"] as const) {
    client.setRequestHandler(method, ({ params }) => events.asked(method, params as JsonObject) as Promise<never>);
  }
  const closed = new Promise<void>((resolve) => (client.onclose = resolve));
  let transport: Transport;
  if ("url" in target) {
    const options = {
      requestInit: { headers: { ...target.headers } },
      fetch: watchedFetch(
        () => events.token(),
        () => void client.close(),
      ),
    };
    transport = new (target.isLegacySse ? sdk.SSEClientTransport : sdk.StreamableHTTPClientTransport)(
      new URL(target.url),
      options,
    );
  } else transport = new OwnedStdioTransport(await spawn(target.command, { env: target.env, cwd: target.cwd }));
  const exitDetails = (): string => (transport instanceof OwnedStdioTransport ? transport.exitDetails : "");
  const close = async (): Promise<void> => {
    const leaving =
      transport instanceof sdk.StreamableHTTPClientTransport && transport.terminateSession().catch(() => {});
    if (leaving) await Promise.race([leaving, new Promise((resolve) => setTimeout(resolve, 1000).unref())]);
    await Promise.allSettled([client.close(), transport.close()]);
  };
  const abandon = (): void => void close();
  signal.addEventListener("abort", abandon);
  try {
    signal.throwIfAborted();
    await client.connect(transport, { timeout: START_MS, signal });
    return { client, closed, exitDetails, close };
  } catch (cause) {
    await close();
    throw new Error(`${causeOf(cause)}.${exitDetails()}`, { cause });
  } finally {
    signal.removeEventListener("abort", abandon);
  }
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

/** The SDK leaves a call waiting if the stream of its reply breaks, and sends headers along to wherever it is redirected. */
function watchedFetch(
  token: () => string | undefined,
  onBroken: () => void,
): (url: string | URL, init?: RequestInit) => Promise<Response> {
  return async (url, init) => {
    const headers = new Headers(init?.headers);
    if (token() !== undefined) headers.set("authorization", `Bearer ${token()}`);
    let response = await fetchThroughProxy(url, { ...init, headers });
    const next = [307, 308].includes(response.status)
      ? new URL(response.headers.get("location") ?? "", url)
      : undefined;
    if (next?.origin === new URL(url).origin) response = await fetchThroughProxy(next, { ...init, headers });
    if (
      init?.method !== "POST" ||
      !response.body ||
      !response.headers.get("content-type")?.startsWith("text/event-stream")
    )
      return response;
    const relay = new TransformStream();
    response.body
      .pipeTo(relay.writable)
      .catch((error: unknown) => error instanceof TypeError && !init.signal?.aborted && onBroken());
    return new Response(relay.readable, response);
  };
}
