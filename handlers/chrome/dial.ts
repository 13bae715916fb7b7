// Reaches a Chrome that its user started.
import { once } from "node:events";
import { ToolError } from "toolwright/runtime";
import { WebSocket } from "ws";
import { Connection } from "../devtools/connection.js";

const DIAL_MS = 10_000;

export async function dial(address: string): Promise<Connection> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^(http|ws)s?:$/.test(url.protocol)) {
    const message = `"${address}" is not a debugging address. Start the server with --cdp http://127.0.0.1:PORT.`;
    throw new ToolError(message, { code: "no-browser" });
  }
  try {
    const endpoint = url.protocol.startsWith("ws") ? url : await endpointOf(url);
    const socket = new WebSocket(endpoint, { handshakeTimeout: DIAL_MS, perMessageDeflate: false, maxPayload: 0 });
    const connection = new Connection({ write: (message) => socket.send(message), close: () => socket.terminate() });
    const lose = (): void => connection.close("Chrome went away during the call. The next call connects again.");
    socket.on("message", (data: Buffer) => connection.receive(data.toString()));
    socket.on("close", lose).on("error", lose);
    await once(socket, "open");
    return connection;
  } catch (cause) {
    // Only the origin is shown, since a hosted browser's address holds a key.
    const message = `No Chrome answers at ${url.origin} (${reasonOf(cause as Error)}). Ask the user to start one:
${startCommand(url.port || "9222")}
Chrome ignores the port on its default profile, so the user signs in once in this one.`;
    throw new ToolError(message, { code: "no-browser", cause });
  }
}

/** The socket's path changes each time Chrome starts. */
async function endpointOf(url: URL): Promise<URL> {
  const response = await fetch(new URL(`/json/version${url.search}`, url), { signal: AbortSignal.timeout(DIAL_MS) });
  const version = (await response.json().catch(() => undefined)) as { webSocketDebuggerUrl?: string } | undefined;
  if (!version?.webSocketDebuggerUrl) throw new Error(`HTTP ${response.status}, with no debugger named`);
  // The host stays ours: behind a tunnel, Chrome's own name for itself leads elsewhere.
  const { pathname, search } = new URL(version.webSocketDebuggerUrl);
  return new URL(pathname + (search || url.search), url.origin.replace("http", "ws"));
}

function reasonOf(error: Error & { code?: unknown }): string {
  if (error.cause instanceof Error) return reasonOf(error.cause);
  return typeof error.code === "string" ? error.code : error.message;
}

function startCommand(port: string): string {
  const flags = `--remote-debugging-port=${port} --user-data-dir=`;
  if (process.platform === "win32") return `start chrome ${flags}"%USERPROFILE%\\chrome-for-agents"`;
  const program = process.platform === "darwin" ? 'open -na "Google Chrome" --args' : "google-chrome";
  return `${program} ${flags}"$HOME/.chrome-for-agents"`;
}
