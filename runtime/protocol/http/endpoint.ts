import { inBackground } from "../../contract/timers.js";
import { isRpcError, RpcCode, RpcError } from "../../contract/errors.js";
import { isObject, type JsonObject } from "../../contract/json.js";
import { LONGEST_TIMER_MS } from "../../core/options.js";
import type { Dispatcher } from "../dispatcher.js";
import { checkHeaders } from "./mirrored-headers.js";
import { envelopeFault, errorReply, idOf, parseMessage, type Reply, tooLarge } from "../messages.js";
import {
  HANDSHAKE_REVISIONS,
  metaOf,
  namesStatelessRevision,
  STATELESS_REVISION,
  UNNAMED_REVISION,
} from "../revisions.js";

import { Admission } from "./admission.js";

import { EventStream, refuse, sendJson } from "./respond.js";
import { type HttpSession, HttpSessions } from "./sessions.js";
import type { HttpPlugin, Plugin } from "./plugin.js";
import type { HttpRequest, HttpResponse } from "./types.js";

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

/** Streamable HTTP at one address, for every revision. */
export class Endpoint {
  readonly #admission: Admission;
  readonly #sessions: HttpSessions;
  readonly #challenge: HttpPlugin["challenge"];

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly plugins: readonly Plugin[],
    private readonly added: readonly HttpPlugin[],
  ) {
    this.#admission = new Admission(dispatcher);
    this.#sessions = added.find(({ sessions }) => sessions)?.sessions ?? new HttpSessions(dispatcher);
    this.#challenge = added.find(({ challenge }) => challenge)?.challenge;
  }

  serve(request: HttpRequest, response: HttpResponse): Promise<unknown> {
    return request.method === "POST" ? this.#post(request, response) : this.#manageSession(request, response);
  }

  async #manageSession(request: HttpRequest, response: HttpResponse): Promise<unknown> {
    const hasSession =
      request.headers["mcp-session-id"] !== undefined && request.headers["mcp-protocol-version"] !== STATELESS_REVISION;
    if (!hasSession || (request.method !== "GET" && request.method !== "DELETE")) {
      response.setHeader("allow", "POST, OPTIONS");
      return refuse(response, 405, "Send MCP requests here with POST.");
    }
    const session = await this.#findSession(request, response);
    if (!session) return undefined;
    if (request.method === "GET") return this.#openStream(session, request, response);
    await this.#sessions.end(session);
    return response.send(200);
  }

  async #post(request: HttpRequest, response: HttpResponse): Promise<unknown> {
    if (!/^application\/json\s*(;|$)/i.test(request.headers["content-type"] ?? "")) {
      return refuse(response, 415, "The body must be JSON, sent with Content-Type: application/json.");
    }
    const { limits } = this.dispatcher.parts;
    let message: unknown;
    let [requests, bytes] = [0, 0];
    try {
      const body = await request.readBody(limits.maxMessageBytes);
      if (body === undefined) return sendJson(response, 413, errorReply(undefined, tooLarge(limits)).json);

      message = parseMessage(body, limits);
      requests = this.#admission.enter(request.principal.id, message, body.length);
      bytes = body.length;
      if (Array.isArray(message)) for (const { onBatch } of this.added) onBatch?.(request, message.length);
      return await this.#route(message, request, response);
    } catch (error) {
      if (!isRpcError(error)) throw error;
      if (error.code === RpcCode.busy) response.setHeader("retry-after", "1");
      const version = request.headers["mcp-protocol-version"] ?? UNNAMED_REVISION;
      const reply = errorReply(idOf(message) ?? (version < "2025-11-25" ? null : undefined), error);
      return sendJson(response, STATUS_WHEN_STATELESS.get(error.code) ?? 400, reply.json);
    } finally {
      this.#admission.leave(request.principal.id, requests, bytes);
    }
  }

  #route(message: unknown, request: HttpRequest, response: HttpResponse): Promise<void> {
    const { headers } = request;
    const version = headers["mcp-protocol-version"];
    if (namesStatelessRevision(metaOf(message)) || (version !== undefined && !HANDSHAKE_REVISIONS.includes(version))) {
      const fault = envelopeFault(message);
      if (fault) throw new RpcError(RpcCode.invalidRequest, fault);
      const isRequest = "method" in (message as JsonObject) && idOf(message) !== undefined;
      if (isRequest) checkHeaders(headers, message as JsonObject, this.dispatcher.parts.catalog, this.plugins);
      return this.#serveAlone(message, request, response, STATELESS_REVISION);
    }
    if (isObject(message) && message.method === "initialize") return this.#initialize(message, request, response);
    if (headers["mcp-session-id"] === undefined) return this.#serveAlone(message, request, response, version);
    return this.#serveInSession(message, request, response);
  }

  async #serveAlone(
    message: unknown,
    request: HttpRequest,
    response: HttpResponse,
    version: string | undefined,
  ): Promise<void> {
    const connection = this.dispatcher.connect(request.principal, undefined);
    connection.revision = version ?? UNNAMED_REVISION;
    // With no session, hanging up is the only way to cancel.
    if (response.isClosed) return connection.close();
    response.onClose(() => connection.close());
    if ((message as JsonObject | null)?.method === "subscriptions/listen")
      atExpiry(request, response, () => connection.endInput());
    const stream = version === undefined ? undefined : streamIfAccepted(request, response);
    const reply = await connection.handle(message, stream);
    this.#finish(
      request,
      response,
      stream,
      reply,
      version === STATELESS_REVISION ? STATUS_WHEN_STATELESS : STATUS_UNDER_ANY_REVISION,
    );
    connection.close();
  }

  async #initialize(message: JsonObject, request: HttpRequest, response: HttpResponse): Promise<void> {
    const session = this.#sessions.open(request.principal);
    const { connection } = session;
    let isOpen = false;
    connection.session!.users++;
    try {
      const reply = await connection.handle(message, undefined);
      if (reply && reply.errorCode === undefined) {
        await this.#sessions.save?.(session);
        response.setHeader("mcp-session-id", session.token);
        isOpen = true;
      }
      this.#finish(request, response, undefined, reply, STATUS_UNDER_ANY_REVISION);
    } finally {
      connection.session!.release();
      if (!isOpen) connection.close();
    }
  }

  async #serveInSession(message: unknown, request: HttpRequest, response: HttpResponse): Promise<void> {
    const session = await this.#findSession(request, response);
    if (!session) return;
    const { connection } = session;

    const stream = response.isClosed ? undefined : streamIfAccepted(request, response);
    // Hanging up cancels nothing here, but no question can reach a client that has done so.
    response.onClose(() => connection.channelClosed(stream));
    this.#sessions.received?.(session, message);
    connection.session!.users++;
    const reply = await connection.handle(message, stream, request.principal);
    connection.session!.release();
    // The work is done either way, and what cannot be shared now is shared with a later request.
    await this.#sessions.save?.(session).catch(() => {});
    // A cancelled request has no reply, and 202 is only for messages that expect none.
    if (!reply && isObject(message) && "method" in message && "id" in message && !response.isClosed) stream?.open();
    this.#finish(request, response, stream, reply, STATUS_UNDER_ANY_REVISION);
  }

  #openStream(session: HttpSession, request: HttpRequest, response: HttpResponse): void {
    const { connection } = session;
    if (response.isClosed) return;
    const stream = new EventStream(response);
    this.#sessions.replaceStream(session, stream);
    stream.open();
    connection.setChannel(stream);
    connection.session!.users++;
    atExpiry(request, response, () => stream.end());
    response.onClose(() => {
      connection.session!.release();
      if (session.stream !== stream) return;
      session.stream = undefined;
      connection.setChannel(undefined);
    });
  }

  async #findSession(request: HttpRequest, response: HttpResponse): Promise<HttpSession | undefined> {
    const session = await this.#sessions.find(String(request.headers["mcp-session-id"]), request.principal);
    if (!session) refuse(response, 404, "This session has ended or never existed. Send initialize to start a new one.");
    return session;
  }

  #finish(
    request: HttpRequest,
    response: HttpResponse,
    stream: EventStream | undefined,
    reply: Reply | undefined,
    statuses: ReadonlyMap<number | undefined, number>,
  ): void {
    if (stream?.isOpen) {
      if (reply) stream.send(reply.json);
      stream.end();
    } else if (reply?.neededScopes && this.#challenge) {
      this.#challenge(request, response, reply.neededScopes);
      sendJson(response, 403, reply.json);
    } else if (reply) sendJson(response, statuses.get(reply.errorCode) ?? 200, reply.json);
    else response.send(202);
  }
}

function streamIfAccepted(request: HttpRequest, response: HttpResponse): EventStream | undefined {
  return request.headers.accept?.includes("text/event-stream") ? new EventStream(response) : undefined;
}

/** A stream of notices must not outlast the token that opened it. */
function atExpiry({ principal }: HttpRequest, response: HttpResponse, end: () => void): void {
  const { exp } = principal.claims;
  if (typeof exp !== "number") return;
  const timer = inBackground(setTimeout(end, Math.min(exp * 1000 - Date.now(), LONGEST_TIMER_MS)));
  response.onClose(() => clearTimeout(timer));
}
