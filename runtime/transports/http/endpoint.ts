import type { IncomingMessage, ServerResponse } from "node:http";
import { ANONYMOUS } from "../../call/caller.js";
import { isRpcError, RpcCode, RpcError } from "../../core/errors.js";
import { isObject, type JsonObject } from "../../core/json.js";
import type { SessionState } from "../../core/session.js";
import type { Connection } from "../../protocol/connection.js";
import type { Dispatcher } from "../../protocol/dispatcher.js";
import { checkHeaders } from "../../protocol/headers.js";
import { envelopeFault, errorReply, idOf, parseMessage, type Reply, tooLarge } from "../../protocol/messages.js";
import {
  HANDSHAKE_REVISIONS,
  metaOf,
  namesStatelessRevision,
  STATELESS_REVISION,
  UNNAMED_REVISION,
} from "../../protocol/revisions.js";
import { readBody } from "./body.js";
import { EventStream, refuse, sendJson } from "./respond.js";

const STATUS_UNDER_ANY_REVISION = new Map<number | undefined, number>([
  [RpcCode.parse, 400],
  [RpcCode.invalidRequest, 400],
  [RpcCode.headerMismatch, 400],
  [RpcCode.missingCapability, 400],
  [RpcCode.unsupportedVersion, 400],
  [RpcCode.busy, 503],
]);

/** Older clients read these two from a 200, and take a 404 to mean that their session is gone. */
const STATUS_WHEN_STATELESS = new Map([
  ...STATUS_UNDER_ANY_REVISION,
  [RpcCode.invalidParams, 400],
  [RpcCode.methodNotFound, 404],
]);

interface HttpSession {
  connection: Connection;
  /** The GET stream, which carries what belongs to no request. */
  stream?: EventStream | undefined;
}

/** Streamable HTTP at one address, for every revision. */
export class Endpoint {
  readonly #sessions = new WeakMap<SessionState, HttpSession>();
  #posts = 0;

  constructor(private readonly dispatcher: Dispatcher) {}

  async serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (request.method === "POST") return this.#post(request, response);
    const hasSession =
      request.headers["mcp-session-id"] !== undefined && request.headers["mcp-protocol-version"] !== STATELESS_REVISION;
    if (!hasSession || (request.method !== "GET" && request.method !== "DELETE")) {
      response.setHeader("allow", "POST, OPTIONS");
      return refuse(response, 405, "Send MCP requests here with POST.");
    }
    const session = this.#findSession(request, response);
    if (!session) return undefined;
    if (request.method === "GET") return this.#openStream(session, response);
    await this.dispatcher.engine.sessions.end(session.connection.session!);
    return response.writeHead(200).end();
  }

  async #post(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (!/^application\/json\s*(;|$)/i.test(request.headers["content-type"] ?? "")) {
      return refuse(response, 415, "The body must be JSON, sent with Content-Type: application/json.");
    }
    const { limits } = this.dispatcher.engine;
    if (this.#posts >= limits.maxRequests) {
      response.setHeader("retry-after", "1");
      return refuse(response, 503, "Too many requests are under way (--max-requests).");
    }
    this.#posts++;
    let message: unknown;
    try {
      // A framework in front of an embedded server may have read the body already.
      const parsed = request.readableEnded ? (request as { body?: unknown }).body : undefined;
      const body = request.readableEnded
        ? JSON.stringify(parsed ?? null)
        : await readBody(request, limits.maxMessageBytes);
      if (body === undefined) return sendJson(response, 413, errorReply(undefined, tooLarge(limits)).json);
      message = parseMessage(body, limits);
      return await this.#route(message, request, response);
    } catch (error) {
      if (!isRpcError(error)) throw error;
      const version = request.headers["mcp-protocol-version"] ?? UNNAMED_REVISION;
      const reply = errorReply(idOf(message) ?? (version < "2025-11-25" ? null : undefined), error);
      return sendJson(response, STATUS_WHEN_STATELESS.get(error.code) ?? 400, reply.json);
    } finally {
      this.#posts--;
    }
  }

  #route(message: unknown, request: IncomingMessage, response: ServerResponse): Promise<void> | undefined {
    const { headers } = request;
    const version = headers["mcp-protocol-version"] as string | undefined;
    if (namesStatelessRevision(metaOf(message)) || (version !== undefined && !HANDSHAKE_REVISIONS.includes(version))) {
      const fault = envelopeFault(message);
      if (fault) throw new RpcError(RpcCode.invalidRequest, fault);
      const isRequest = "method" in (message as JsonObject) && idOf(message) !== undefined;
      if (isRequest) checkHeaders(headers, message as JsonObject, this.dispatcher.engine.catalog);
      return this.#serveAlone(message, request, response, STATELESS_REVISION);
    }
    if (isObject(message) && message.method === "initialize") return this.#initialize(message, response);
    if (headers["mcp-session-id"] === undefined) return this.#serveAlone(message, request, response, version);
    const session = this.#findSession(request, response);
    return session && this.#serveInSession(session.connection, message, request, response);
  }

  async #serveAlone(
    message: unknown,
    request: IncomingMessage,
    response: ServerResponse,
    version: string | undefined,
  ): Promise<void> {
    const connection = this.dispatcher.connect(ANONYMOUS, undefined);
    connection.revision = version ?? UNNAMED_REVISION;
    // With no session, hanging up is the only way to cancel.
    response.on("close", () => connection.close());
    const stream = version === undefined ? undefined : streamIfAccepted(request, response);
    const reply = await connection.handle(message, stream);
    finish(response, stream, reply, version === STATELESS_REVISION ? STATUS_WHEN_STATELESS : STATUS_UNDER_ANY_REVISION);
    connection.close();
  }

  async #initialize(message: JsonObject, response: ServerResponse): Promise<void> {
    const { session: state, token } = this.dispatcher.engine.sessions.withToken("http", ANONYMOUS.id);
    const session: HttpSession = { connection: this.dispatcher.connect(ANONYMOUS, state) };
    this.#sessions.set(state, session);
    state.onEnded = () => {
      session.stream?.end();
      session.connection.close();
    };
    state.users++;
    const reply = await session.connection.handle(message, undefined);
    state.release();
    if (reply && reply.errorCode === undefined) response.setHeader("mcp-session-id", token);
    else session.connection.close();
    finish(response, undefined, reply, STATUS_UNDER_ANY_REVISION);
  }

  async #serveInSession(
    connection: Connection,
    message: unknown,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    const stream = streamIfAccepted(request, response);
    // Hanging up cancels nothing here, but no question can reach a client that has done so.
    response.on("close", () => connection.channelClosed(stream));
    connection.session!.users++;
    const reply = await connection.handle(message, stream);
    connection.session!.release();
    // A cancelled request has no reply, and 202 is only for messages that expect none.
    if (!reply && isObject(message) && "method" in message && "id" in message && !response.destroyed) stream?.open();
    finish(response, stream, reply, STATUS_UNDER_ANY_REVISION);
  }

  #openStream(session: HttpSession, response: ServerResponse): void {
    const { connection } = session;
    // The earlier stream may belong to a client that has lost it and come back.
    session.stream?.end();
    const stream = new EventStream(response);
    session.stream = stream;
    stream.open();
    connection.setChannel(stream);
    connection.session!.users++;
    response.on("close", () => {
      connection.session!.release();
      if (session.stream !== stream) return;
      session.stream = undefined;
      connection.setChannel(undefined);
    });
  }

  #findSession(request: IncomingMessage, response: ServerResponse): HttpSession | undefined {
    const state = this.dispatcher.engine.sessions.find("http", String(request.headers["mcp-session-id"]), ANONYMOUS.id);
    const session = state && this.#sessions.get(state);
    if (!session) refuse(response, 404, "This session has ended or never existed. Send initialize to start a new one.");
    return session;
  }
}

function streamIfAccepted(request: IncomingMessage, response: ServerResponse): EventStream | undefined {
  return request.headers.accept?.includes("text/event-stream") ? new EventStream(response) : undefined;
}

function finish(
  response: ServerResponse,
  stream: EventStream | undefined,
  reply: Reply | undefined,
  statuses: ReadonlyMap<number | undefined, number>,
): void {
  if (stream?.isOpen) {
    if (reply) stream.send(reply.json);
    stream.end();
  } else if (reply) sendJson(response, statuses.get(reply.errorCode) ?? 200, reply.json);
  else response.writeHead(202).end();
}
