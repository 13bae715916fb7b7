import type { Principal } from "../contract/principal.js";
import type { LogLevel } from "../core/caller.js";
import { Interruption, isInterruption, isRpcError, RpcCode, RpcError } from "../contract/errors.js";
import { isObject, type JsonObject } from "../contract/json.js";
import type { SessionState } from "../core/session.js";
import { ChangeNotices } from "./change-notices.js";
import { ClientRequests } from "./client-requests.js";
import type { Dispatcher } from "./dispatcher.js";
import type { Exchange } from "./exchange.js";
import { HandshakeExchange } from "./handshake-exchange.js";
import {
  type Channel,
  envelopeFault,
  errorReply,
  idOf,
  idOfUnread,
  invalidParams,
  isResponse,
  parseMessage,
  type Reply,
  type Request,
  type RequestId,
} from "./messages.js";
import {
  META,
  metaOf,
  namesStatelessRevision,
  STATELESS_REVISION,
  UNNAMED_REVISION,
  unsupportedRevision,
} from "./revisions.js";
import { StatelessExchange } from "./stateless-exchange.js";

/** One client as the protocol sees it: a stream, an HTTP session, or a single POST. It knows no transport. */
export class Connection {
  /** The state of the revisions with a handshake. `capabilities` is set by `initialize`. */
  revision = UNNAMED_REVISION;
  capabilities: JsonObject | undefined;
  logLevel: LogLevel = "debug";
  roots: unknown;
  /** Where messages go that belong to no request. */
  #channel: Channel | undefined;
  #subscriptions: Set<string> | undefined;
  #notices: ChangeNotices | undefined;
  #clientRequests: ClientRequests | undefined;
  /** A map that grows and shrinks keeps deleted values alive until a full collection, so each entry is emptied too. */
  readonly #exchanges = new Map<RequestId, { exchange: Exchange | undefined }>();
  #listeners: Map<Exchange, () => void> | undefined;
  #hasInputEnded = false;

  constructor(
    readonly dispatcher: Dispatcher,
    readonly principal: Principal,
    /** Undefined for a single POST. */
    readonly session: SessionState | undefined,
  ) {}

  get subscriptions(): Set<string> {
    return (this.#subscriptions ??= new Set());
  }

  get clientRequests(): ClientRequests {
    if (!this.#clientRequests) {
      this.#clientRequests = new ClientRequests(this.dispatcher.parts.sessions.tokenPrefix);
      if (this.#hasInputEnded) this.#clientRequests.close();
    }
    return this.#clientRequests;
  }

  /** Requests that can end only when the client sends something more. */
  get waitingCount(): number {
    return (this.#listeners?.size ?? 0) + (this.#clientRequests?.size ?? 0);
  }

  setChannel(channel: Channel | undefined): void {
    this.#channel = channel;
    this.#notices?.flush();
  }

  /** Fails the questions that were put on a channel which is gone. */
  channelClosed(channel: Channel | undefined): void {
    for (const { exchange } of this.#exchanges.values()) {
      if (!exchange || exchange.channel !== channel) continue;
      exchange.channel = undefined;
      this.#clientRequests?.withdraw(exchange);
    }
  }

  subscribe(uri: string): void {
    this.subscriptions.add(uri);
    this.#notices ??= new ChangeNotices(this.dispatcher.parts.changes, this.subscriptions, () => this.#channel);
  }

  /** Answers one message as it came off a stream. */
  receive(data: Uint8Array | string): Promise<Reply | undefined> | Reply {
    try {
      return this.handle(parseMessage(data, this.dispatcher.parts.limits), this.#channel);
    } catch (error) {
      // Text that is no JSON has no id to speak of.
      const isJson = !((error as Error).cause instanceof SyntaxError);
      return this.refuse(isJson ? idOfUnread(data) : undefined, error as RpcError);
    }
  }

  /** Answers one parsed message, and never rejects. Notifications, responses and cancelled requests get no reply. */
  handle(message: unknown, channel: Channel | undefined, principal = this.principal): Promise<Reply | undefined> {
    if (Array.isArray(message)) return this.#handleBatch(message, channel, principal);
    const fault = envelopeFault(message);
    if (fault) return Promise.resolve(this.refuse(idOf(message), new RpcError(RpcCode.invalidRequest, fault)));
    const { id, method, params = {} } = message as Partial<Request>;
    if (method !== undefined && id !== undefined) return this.#serve({ id, method, params }, channel, principal);
    if (isResponse(message as JsonObject)) this.#clientRequests?.settle(message as JsonObject);
    else if (method === "notifications/roots/list_changed") this.roots = undefined;
    else if (method === "notifications/cancelled") {
      this.#exchanges
        .get(params.requestId as RequestId)
        ?.exchange?.cancellation.cancel(new Interruption("The client cancelled."));
    }
    return Promise.resolve(undefined);
  }

  refuse(id: RequestId | undefined, error: RpcError): Reply {
    return errorReply(id ?? (this.revision < "2025-11-25" ? null : undefined), error);
  }

  untilInputEnds(listener: Exchange): Promise<void> {
    return new Promise((resolve) => {
      if (this.#hasInputEnded) resolve();
      else (this.#listeners ??= new Map()).set(listener, resolve);
    });
  }

  /** The client will send no more. Calls under way go on, and what waits for the client ends. */
  endInput(): void {
    this.#hasInputEnded = true;
    this.#clientRequests?.close();
    for (const end of this.#listeners?.values() ?? []) end();
  }

  /** The client is gone. Its calls are cancelled and its session ends. */
  close(): void {
    if (!this.dispatcher.connections.delete(this)) return;
    for (const { exchange } of this.#exchanges.values())
      exchange?.cancellation.cancel(new Interruption("The client is gone."));
    this.endInput();
    this.#notices?.stop();
    if (this.session) void this.dispatcher.parts.sessions.end(this.session);
  }

  async #serve(request: Request, channel: Channel | undefined, principal: Principal): Promise<Reply | undefined> {
    const { id } = request;
    let exchange: Exchange | undefined;
    let held: { exchange: Exchange | undefined } | undefined;
    this.dispatcher.requestBegan();
    try {
      exchange = this.#begin(request, channel, principal);
      this.#exchanges.set(id, (held = { exchange }));
      const json = `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${await exchange.answer()}}`;
      if (request.method !== "subscriptions/listen" || !channel) return { json };
      // A stream that the server ends gets both. The result comes first, since it says that the end was orderly.
      channel.send(json);
      const params = { requestId: id, _meta: { [META.subscription]: id } };
      return { json: JSON.stringify({ jsonrpc: "2.0", method: "notifications/cancelled", params }) };
    } catch (error) {
      return isInterruption(error) ? undefined : errorReply(id, this.#toRpcError(error, request));
    } finally {
      if (exchange) {
        this.#exchanges.delete(id);
        held!.exchange = undefined;
        this.#listeners?.delete(exchange);
        this.#clientRequests?.withdraw(exchange);
      }
      this.dispatcher.requestEnded();
    }
  }

  #begin(request: Request, channel: Channel | undefined, principal: Principal): Exchange {
    if (this.dispatcher.isStopping) throw new RpcError(RpcCode.busy, "The server is shutting down.");
    if (this.#exchanges.has(request.id))
      throw new RpcError(RpcCode.invalidRequest, "A request with this id is under way.");
    // Transports stop reading at the limit, but must read on while requests wait for the client.
    if (this.#exchanges.size >= 2 * this.dispatcher.parts.limits.maxRequests) {
      throw new RpcError(RpcCode.busy, "Too many requests are under way on this connection (--max-requests).");
    }
    const meta = request.params._meta;
    if (!isObject(meta) || !namesStatelessRevision(meta))
      return new HandshakeExchange(this, request, channel, principal);
    const version = meta[META.version];
    if (typeof version !== "string") throw invalidParams(`_meta["${META.version}"] must be a string.`);
    if (version !== STATELESS_REVISION) throw unsupportedRevision(version);
    return new StatelessExchange(this, request, channel, principal, meta);
  }

  async #handleBatch(batch: unknown[], channel: Channel | undefined, principal: Principal): Promise<Reply | undefined> {
    const fault = this.#batchFault(batch);
    if (fault) return this.refuse(undefined, new RpcError(RpcCode.invalidRequest, fault));
    const replies = await Promise.all(
      batch.map((member) => this.handle(Array.isArray(member) ? null : member, channel, principal)),
    );
    const texts = replies.flatMap((reply) => reply?.json ?? []);
    return texts.length > 0 ? { json: `[${texts.join(",")}]` } : undefined;
  }

  #batchFault(batch: readonly unknown[]): string | undefined {
    const { maxRequests } = this.dispatcher.parts.limits;
    if (this.revision !== UNNAMED_REVISION || batch.some((member) => namesStatelessRevision(metaOf(member)))) {
      return `Batches exist only in revision ${UNNAMED_REVISION}.`;
    }
    if (batch.some((member) => isObject(member) && member.method === "initialize"))
      return "initialize cannot be batched.";
    return batch.length === 0 || batch.length > maxRequests ? `A batch holds 1 to ${maxRequests} messages.` : undefined;
  }

  #toRpcError(error: unknown, { method }: Request): RpcError {
    if (isRpcError(error)) return error;
    const reference = this.dispatcher.parts.log.failure("request.failed", error, { method });
    return new RpcError(
      RpcCode.internal,
      `The request failed. The server's log has the cause under the reference ${reference}.`,
    );
  }
}
