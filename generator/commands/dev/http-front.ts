// One lasting HTTP address, in front of servers that come and go.
import http, { type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import {
  type Address,
  errorMessage,
  errorReply,
  getOwn,
  type JsonObject,
  listen,
  readBody,
  RpcCode,
  tooLarge,
} from "toolwright/internal/compiler";
import type { Launch } from "./child.js";
import type { DevFlags } from "./flags.js";
import { changeEvents, endToEnd, HttpLink, isEventStream, type Outgoing } from "./http-link.js";
import { HttpSession, SESSION_HEADER } from "./http-session.js";
import { LastingStream, type Opener } from "./lasting-stream.js";
import { amend, CANCELLED, isRequest, LISTEN, membersOf, readAnswer, tryParse } from "./messages.js";
import { Servers, type Transport } from "./servers.js";

/** A client that does not read its last reply is not waited for longer than this. */
const CLOSE_MS = 2000;

/** A request on its way to one server. */
interface Passage {
  link: HttpLink;
  request: Outgoing;
  /** The JSON-RPC messages in its body. */
  members: JsonObject[];
  session?: HttpSession;
}

export class HttpFront implements Transport<HttpLink> {
  readonly servers: Servers<HttpLink>;
  readonly #sessions = new Map<unknown, HttpSession>();
  readonly #streams = new Set<LastingStream>();
  readonly #listener = http.createServer((request, response) => {
    this.#serve(request, response).catch((error: unknown) => fail(response, undefined, error));
  });

  constructor(
    launch: Launch,
    private readonly flags: DevFlags,
  ) {
    this.servers = new Servers(this, launch, flags);
  }

  /** Resolves with the origin. */
  async open(address: Address): Promise<string> {
    return `http://${await listen(this.#listener, address)}`;
  }

  async close(): Promise<void> {
    this.#listener.close();
    await this.servers.close();
    // The last replies may still be on their way, and Node closes only what is idle at the moment.
    setInterval(() => this.#listener.closeIdleConnections(), 10).unref();
    setTimeout(() => this.#listener.closeAllConnections(), CLOSE_MS).unref();
  }

  start(launch: Launch): HttpLink {
    return new HttpLink(launch);
  }

  async adopt(link: HttpLink): Promise<void> {
    for (const session of this.#sessions.values()) session.isBehind = true;
    await Promise.all(Array.from(this.#streams, (stream) => stream.moveTo(link)));
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { limits } = this.flags;
    const hangUp = new AbortController();
    response.on("close", () => hangUp.abort());
    const { method, url: path, headers } = incoming;
    const body = await readBody(incoming, limits.maxMessageBytes);
    if (!body) return sendJson(response, 413, errorReply(undefined, tooLarge(limits)).json);
    const message = tryParse(body, limits);
    const session = this.#sessions.get(headers[SESSION_HEADER]);
    const answer = readAnswer(message);
    const asker = answer && this.servers.numbered(answer.server);
    const cancelled = getOwn(message, "method") === CANCELLED && getOwn(getOwn(message, "params"), "requestId");
    const link = asker ?? session?.underWay.get(cancelled) ?? (await this.servers.route(message));

    const release = link.child.hold();
    const members = membersOf(message);
    const ids = members.filter(isRequest).map(({ id }) => id);
    for (const id of ids) session?.underWay.set(id, link);
    try {
      const request = { method, path, headers, body: asker ? answer.json : body };
      const reply = await link.send((await session?.addressTo(link, request)) ?? request, hangUp.signal);
      const passage = { link, request, members, session };
      this.#keepSession(passage, reply);
      await this.#relay(passage, reply, response);
    } catch (error) {
      fail(response, ids[0], error);
    } finally {
      for (const id of ids) session?.underWay.delete(id);
      release();
    }
  }

  #keepSession(
    { link, request, members, session: known }: Passage,
    { statusCode = 0, headers }: IncomingMessage,
  ): void {
    const opened = members[0]?.method === "initialize" && headers[SESSION_HEADER];
    const session = typeof opened === "string" ? new HttpSession(opened, link, request) : known;
    if (!session || statusCode >= 300) return;
    // The one that was used longest ago comes first.
    this.#sessions.delete(session.id);
    if (request.method === "DELETE") return;
    this.#sessions.set(session.id, session);
    if (this.#sessions.size > this.flags.limits.maxSessions) this.#sessions.delete(this.#sessions.keys().next().value);
    if (members.length > 0) session.accepted = { ...request, body: undefined };
    for (const member of members) session.handshake.note(member);
  }

  async #relay(passage: Passage, reply: IncomingMessage, response: ServerResponse): Promise<void> {
    const { link, request, members, session } = passage;
    const { statusCode = 502, headers } = reply;
    if (isEventStream(reply)) {
      response.writeHead(statusCode, endToEnd(headers)).flushHeaders();
      const subscription = members.find(({ method }) => method === LISTEN);
      if (subscription) return this.#keepStream({ request, listen: subscription }, link, reply, response);
      if (request.method === "GET") return this.#keepStream({ request, session }, link, reply, response);
      return pipeline(
        changeEvents(reply, (json) => this.#forClient(passage, json)),
        response,
      );
    }
    if (members.length === 0 || headers["content-type"] !== "application/json") {
      return pipeline(reply, response.writeHead(statusCode, endToEnd(headers)));
    }
    const json = await text(reply);
    const amended = this.#forClient(passage, json);
    // The only error that is amended becomes an empty list.
    response.writeHead(amended === json ? statusCode : 200, endToEnd(headers)).end(amended);
  }

  async #keepStream(opener: Opener, link: HttpLink, events: IncomingMessage, response: ServerResponse): Promise<void> {
    const stream = new LastingStream(opener, response);
    this.#streams.add(stream);
    response.on("close", () => this.#streams.delete(stream));
    void stream.follow(link, events);
    if (opener.session?.isBehind) stream.announce();
    // There may have been a swap since the request went out.
    await stream.moveTo(await this.servers.current());
  }

  #forClient({ link, members: sent }: Passage, json: string): string {
    const message: unknown = JSON.parse(json);
    const members = membersOf(message);
    const shown = members.map((member) => {
      this.servers.noteReply(link, member);
      const request = sent.find((each) => isRequest(each) && each.id === member.id);
      return amend(member, request, link.child.number);
    });
    if (shown.every((member, index) => member === members[index])) return json;
    return JSON.stringify(Array.isArray(message) ? shown : shown[0]);
  }
}

function sendJson(response: ServerResponse, status: number, json: string): void {
  response.writeHead(status, { "content-type": "application/json" }).end(json);
}

function fail(response: ServerResponse, id: unknown, cause: unknown): void {
  if (response.headersSent) return void response.destroy();
  const error = { code: RpcCode.internal, message: `The server ended during the request (${errorMessage(cause)}).` };
  sendJson(response, 502, JSON.stringify({ jsonrpc: "2.0", id, error }));
}
