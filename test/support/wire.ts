// A bare MCP client that shows each message as it is, on any transport and under either kind of revision.
import { once } from "node:events";
import net from "node:net";
import readline from "node:readline";
import { forThisTest, listen, spawnServer } from "./server.js";

export const STATELESS = "2026-07-28";
export const HANDSHAKE = "2025-11-25";
const META = "io.modelcontextprotocol/";

export const TAKES_TASKS = { extensions: { "io.modelcontextprotocol/tasks": {} } };

export function statelessMeta(capabilities = {}) {
  return { [`${META}protocolVersion`]: STATELESS, [`${META}clientCapabilities`]: capabilities };
}

export function textOf(result) {
  return result.content.map((block) => block.text).join("\n");
}

export function errorCodeOf(result) {
  return result._meta?.["toolwright/error"]?.code;
}

class Wire {
  /** Every message from the server, in order. */
  received = [];
  /** The questions that were put, by round trip or by request. */
  asked = [];
  #waiting = new Map();
  #nextId = 1;

  constructor({ revision = HANDSHAKE, capabilities = {}, answer } = {}) {
    Object.assign(this, { revision, capabilities, answer });
  }

  async open(params) {
    if (this.revision === STATELESS) return this;
    const clientInfo = { name: "test", version: "1" };
    const hello = { protocolVersion: this.revision, capabilities: this.capabilities, clientInfo, ...params };
    this.greeting = await this.request("initialize", hello);
    await this.notify("notifications/initialized");
    return this;
  }

  /** One request with no retry. The promise carries the request's `id`. */
  send(method, params = {}) {
    const id = this.#nextId++;
    const meta = this.revision === STATELESS ? { _meta: { ...statelessMeta(this.capabilities), ...params._meta } } : {};
    const reply = new Promise((resolve) => this.#waiting.set(id, resolve));
    void this.write({ jsonrpc: "2.0", id, method, params: { ...params, ...meta } });
    return Object.assign(reply, { id });
  }

  /** Follows round trips, and throws a JSON-RPC error. */
  async request(method, params = {}) {
    const { result, error } = await this.send(method, params);
    if (error) throw Object.assign(new Error(error.message), error);
    if (result.resultType !== "input_required") return result;
    const answers = Object.entries(result.inputRequests).map(async ([key, question]) => [
      key,
      await this.#ask(question),
    ]);
    const inputResponses = Object.fromEntries(await Promise.all(answers));
    return this.request(method, { ...params, inputResponses, requestState: result.requestState });
  }

  call(name, args, params) {
    return this.request("tools/call", { name, arguments: args, ...params });
  }

  /** The structured content of a call that must succeed. */
  async data(name, args) {
    const result = await this.call(name, args);
    if (result.isError) throw new Error(textOf(result));
    return result.structuredContent;
  }

  async toolNames() {
    return (await this.request("tools/list")).tools.map((tool) => tool.name);
  }

  notify(method, params) {
    return this.write({ jsonrpc: "2.0", method, params });
  }

  cancel({ id }) {
    return this.notify("notifications/cancelled", { requestId: id });
  }

  notifications(method) {
    return this.received.filter((message) => message.method === `notifications/${method}`).map(({ params }) => params);
  }

  take(message) {
    this.received.push(message);
    if (message.method === undefined) this.#waiting.get(message.id)?.(message);
    else if (message.id !== undefined) {
      void this.#ask(message).then((result) => this.write({ jsonrpc: "2.0", id: message.id, result }));
    }
  }

  async #ask({ method, params }) {
    this.asked.push({ method, params });
    return this.answer(method, params);
  }
}

export class StreamWire extends Wire {
  constructor(input, output, options) {
    super(options);
    this.output = output;
    readline
      .createInterface({ input })
      .on("error", () => {})
      .on("line", (line) => this.take(JSON.parse(line)));
  }

  async write(message) {
    this.writeRaw(JSON.stringify(message));
  }

  writeRaw(data) {
    this.output.write(data);
    this.output.write("\n");
  }

  close() {
    this.output.destroy();
  }
}

export class HttpWire extends Wire {
  #requests = new Map();

  constructor(url, options = {}) {
    super(options);
    this.url = url;
    this.headers = { ...options.headers };
  }

  write(message) {
    const name = message.params?.name ?? message.params?.uri ?? message.params?.taskId;
    const mirrored = { "mcp-method": message.method, ...(name && { "mcp-name": name }) };
    return this.writeRaw(JSON.stringify(message), this.revision === STATELESS && mirrored, message.id);
  }

  writeRaw(body, headers, id) {
    return this.#fetch({ method: "POST", body, headers: { "content-type": "application/json", ...headers } }, id);
  }

  /** Opens the older revisions' GET stream. */
  openStream() {
    return new Promise((onOpen) => void this.#fetch({ method: "GET", onOpen }));
  }

  cancel(request) {
    return this.revision === STATELESS ? this.#requests.get(request.id).abort() : super.cancel(request);
  }

  close() {
    for (const controller of this.#requests.values()) controller.abort();
  }

  #takeWhole(message, id) {
    this.take(typeof id === "number" && message.error ? { ...message, id: message.id ?? id } : message);
  }

  async #fetch({ onOpen, ...init }, id = Symbol()) {
    const controller = new AbortController();
    this.#requests.set(id, controller);
    const headers = { accept: "application/json, text/event-stream", "mcp-protocol-version": this.revision };
    try {
      const all = { ...headers, ...this.headers, ...init.headers };
      const response = await fetch(this.url, { ...init, headers: all, signal: controller.signal });
      if (response.headers.has("mcp-session-id"))
        this.headers["mcp-session-id"] = response.headers.get("mcp-session-id");
      this.lastStatus = response.status;
      this.lastHeaders = response.headers;
      onOpen?.();
      // A refusal that comes before the body is read has no id.
      if (response.headers.get("content-type") === "application/json")
        return this.#takeWhole(await response.json(), id);
      if (!response.ok) throw new Error(`HTTP ${response.status}`);
      let unread = "";
      for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
        const lines = (unread + text).split("\n");
        unread = lines.pop();
        for (const line of lines) if (line.startsWith("data: ")) this.take(JSON.parse(line.slice(6)));
      }
    } catch (error) {
      // The request that is waited for learns of it. A stream that is cut as a test ends is no failure.
      if (!controller.signal.aborted && typeof id === "number") this.take({ id, error: { message: String(error) } });
    }
  }
}

/** One more client of a server that listens. */
export async function dial(url, options = {}) {
  if (url.startsWith("http")) return forThisTest(new HttpWire(url, options)).open(options.initialize);
  const { hostname, port } = new URL(url);
  const socket = net.connect(Number(port), hostname).on("error", () => {});
  await once(socket, "connect");
  return forThisTest(new StreamWire(socket, socket, options)).open(options.initialize);
}

/** Starts a server for the current test, and connects to it. The process is the wire's `server`. */
export async function connect(server, { transport = "stdio", args = [], ...options } = {}) {
  const running = forThisTest(
    transport === "stdio" ? spawnServer(server, args, options) : await listen(server, transport, args, options),
  );
  if (transport !== "stdio") return Object.assign(await dial(running.url, options), { server: running });
  const wire = Object.assign(new StreamWire(running.child.stdout, running.child.stdin, options), { server: running });
  const failed = running.exited.then((status) =>
    Promise.reject(new Error(`The server ended with ${status}: ${running.stderr}`)),
  );
  return Promise.race([wire.open(options.initialize), failed]);
}
