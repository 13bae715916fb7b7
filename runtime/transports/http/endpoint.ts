import type { IncomingMessage, ServerResponse } from "node:http";
import type { Principal } from "../../core/caller.js";
import { isRpcError, RpcCode, RpcError } from "../../contract/errors.js";
import { isObject, type JsonObject } from "../../contract/json.js";
import { LONGEST_TIMER_MS } from "../../core/options.js";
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
import { Backlog } from "../backlog.js";
import { Admission } from "./admission.js";
import { readBody } from "./body.js";
import type { Identity } from "./identity.js";
import type { RateLimit } from "./rate-limit.js";
import { EventStream, noteUnsent, refuse, sendJson } from "./respond.js";
import type { HttpSession, HttpSessions } from "./sessions.js";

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

/** One HTTP request that the guards have let in. */
export interface Visit {
  request: IncomingMessage;
  response: ServerResponse;
  principal: Principal;
}

/** Streamable HTTP at one address, for every revision. */
export class Endpoint {
  readonly #admission: Admission;
  readonly #unfinished: Backlog;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly sessions: HttpSessions,
    private readonly identity: Identity | undefined,
    private readonly rateLimit: RateLimit | undefined,
    private readonly unsent: Backlog,
  ) {
    this.#admission = new Admission(dispatcher);
    this.#unfinished = Backlog.ofInput(dispatcher.engine.limits);
  }

  serve(visit: Visit): Promise<unknown> {
    return visit.request.method === "POST" ? this.#post(visit) : this.#manageSession(visit);
  }

  async #manageSession(visit: Visit): Promise<unknown> {
    const { request, response } = visit;
    const hasSession =
      request.headers["mcp-session-id"] !== undefined && request.headers["mcp-protocol-version"] !== STATELESS_REVISION;
    if (!hasSession || (request.method !== "GET" && request.method !== "DELETE")) {
      response.setHeader("allow", "POST, OPTIONS");
      return refuse(response, 405, "Send MCP requests here with POST.");
    }
    const session = await this.#findSession(visit);
    if (!session) return undefined;
    if (request.method === "GET") return this.#openStream(session, visit);
    await this.sessions.end(session);
    return response.writeHead(200).end();
  }

  async #post(visit: Visit): Promise<unknown> {
    const { request, response } = visit;
    if (!/^application\/json\s*(;|$)/i.test(request.headers["content-type"] ?? "")) {
      return refuse(response, 415, "The body must be JSON, sent with Content-Type: application/json.");
    }
    const { limits } = this.dispatcher.engine;
    let message: unknown;
    let [requests, bytes] = [0, 0];
    try {
      // A framework in front of an embedded server may have read the body already.
      const parsed = request.readableEnded ? (request as { body?: unknown }).body : undefined;
      const body = request.readableEnded
        ? JSON.stringify(parsed ?? null)
        : await readBody(request, limits.maxMessageBytes, this.#unfinished);
      if (body === undefined) return sendJson(response, 413, errorReply(undefined, tooLarge(limits)).json);
      await endOfTurn();
      message = parseMessage(body, limits);
      requests = this.#admission.enter(message, body.length);
      bytes = body.length;
      if (Array.isArray(message)) this.rateLimit?.charge(visit, message.length - 1);
      return await this.#route(message, visit);
    } catch (error) {
      if (!isRpcError(error)) throw error;
      if (error.code === RpcCode.busy) response.setHeader("retry-after", "1");
      const version = request.headers["mcp-protocol-version"] ?? UNNAMED_REVISION;
      const reply = errorReply(idOf(message) ?? (version < "2025-11-25" ? null : undefined), error);
      return sendJson(response, STATUS_WHEN_STATELESS.get(error.code) ?? 400, reply.json);
    } finally {
      this.#admission.leave(requests, bytes);
      noteUnsent(response, this.unsent);
    }
  }

  #route(message: unknown, visit: Visit): Promise<void> {
    const { headers } = visit.request;
    const version = headers["mcp-protocol-version"] as string | undefined;
    if (namesStatelessRevision(metaOf(message)) || (version !== undefined && !HANDSHAKE_REVISIONS.includes(version))) {
      const fault = envelopeFault(message);
      if (fault) throw new RpcError(RpcCode.invalidRequest, fault);
      const isRequest = "method" in (message as JsonObject) && idOf(message) !== undefined;
      if (isRequest) checkHeaders(headers, message as JsonObject, this.dispatcher.engine);
      return this.#serveAlone(message, visit, STATELESS_REVISION);
    }
    if (isObject(message) && message.method === "initialize") return this.#initialize(message, visit);
    if (headers["mcp-session-id"] === undefined) return this.#serveAlone(message, visit, version);
    return this.#serveInSession(message, visit);
  }

  async #serveAlone(message: unknown, visit: Visit, version: string | undefined): Promise<void> {
    const connection = this.dispatcher.connect(visit.principal, undefined);
    connection.revision = version ?? UNNAMED_REVISION;
    // With no session, hanging up is the only way to cancel.
    if (visit.response.destroyed) return connection.close();
    visit.response.on("close", () => connection.close());
    if ((message as JsonObject | null)?.method === "subscriptions/listen") atExpiry(visit, () => connection.endInput());
    const stream = version === undefined ? undefined : streamIfAccepted(visit, this.unsent);
    const reply = await connection.handle(message, stream);
    this.#finish(
      visit,
      stream,
      reply,
      version === STATELESS_REVISION ? STATUS_WHEN_STATELESS : STATUS_UNDER_ANY_REVISION,
    );
    connection.close();
  }

  async #initialize(message: JsonObject, visit: Visit): Promise<void> {
    const session = this.sessions.open(visit.principal);
    const { connection } = session;
    let isOpen = false;
    connection.session!.users++;
    try {
      const reply = await connection.handle(message, undefined);
      if (reply && reply.errorCode === undefined) {
        await this.sessions.share(session);
        visit.response.setHeader("mcp-session-id", session.token);
        isOpen = true;
      }
      this.#finish(visit, undefined, reply, STATUS_UNDER_ANY_REVISION);
    } finally {
      connection.session!.release();
      if (!isOpen) connection.close();
    }
  }

  async #serveInSession(message: unknown, visit: Visit): Promise<void> {
    const session = await this.#findSession(visit);
    if (!session) return;
    const { connection } = session;
    const { response, principal } = visit;
    const stream = response.destroyed ? undefined : streamIfAccepted(visit, this.unsent);
    // Hanging up cancels nothing here, but no question can reach a client that has done so.
    response.on("close", () => connection.channelClosed(stream));
    this.sessions.passOn(session, message);
    connection.session!.users++;
    const reply = await connection.handle(message, stream, principal);
    connection.session!.release();
    // The work is done either way, and what cannot be shared now is shared with a later request.
    await this.sessions.share(session).catch(() => {});
    // A cancelled request has no reply, and 202 is only for messages that expect none.
    if (!reply && isObject(message) && "method" in message && "id" in message && !response.destroyed) stream?.open();
    this.#finish(visit, stream, reply, STATUS_UNDER_ANY_REVISION);
  }

  #openStream(session: HttpSession, visit: Visit): void {
    const { connection } = session;
    if (visit.response.destroyed) return;
    const stream = new EventStream(visit.response, this.unsent);
    this.sessions.replaceStream(session, stream);
    stream.open();
    connection.setChannel(stream);
    connection.session!.users++;
    atExpiry(visit, () => stream.end());
    visit.response.on("close", () => {
      connection.session!.release();
      if (session.stream !== stream) return;
      session.stream = undefined;
      connection.setChannel(undefined);
    });
  }

  async #findSession({ request, response, principal }: Visit): Promise<HttpSession | undefined> {
    const session = await this.sessions.find(String(request.headers["mcp-session-id"]), principal);
    if (!session) refuse(response, 404, "This session has ended or never existed. Send initialize to start a new one.");
    return session;
  }

  #finish(
    { request, response }: Visit,
    stream: EventStream | undefined,
    reply: Reply | undefined,
    statuses: ReadonlyMap<number | undefined, number>,
  ): void {
    if (stream?.isOpen) {
      if (reply) stream.send(reply.json);
      stream.end();
    } else if (reply?.neededScopes && this.identity) {
      this.identity.challenge(request, response, "insufficient_scope", reply.neededScopes);
      sendJson(response, 403, reply.json);
    } else if (reply) sendJson(response, statuses.get(reply.errorCode) ?? 200, reply.json);
    else response.writeHead(202).end();
  }
}

let turn: Promise<void> | undefined;

/** Requests that arrive together then take each step together, which suits the processor's caches. */
function endOfTurn(): Promise<void> {
  return (turn ??= new Promise((resolve) => setImmediate(() => resolve((turn = undefined)))));
}

function streamIfAccepted({ request, response }: Visit, unsent: Backlog): EventStream | undefined {
  return request.headers.accept?.includes("text/event-stream") ? new EventStream(response, unsent) : undefined;
}

/** A stream of notices must not outlast the token that opened it. */
function atExpiry({ principal, response }: Visit, end: () => void): void {
  const { exp } = principal.claims;
  if (typeof exp !== "number") return;
  const timer = setTimeout(end, Math.min(exp * 1000 - Date.now(), LONGEST_TIMER_MS)).unref();
  response.on("close", () => clearTimeout(timer));
}
