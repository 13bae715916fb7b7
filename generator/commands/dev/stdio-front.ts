// One lasting stdio connection, in front of servers that come and go.
import type { Readable } from "node:stream";
import {
  errorMessage,
  errorReply,
  escapeSeparators,
  getOwn,
  type JsonObject,
  LineReader,
  META,
  metaOf,
  RpcCode,
  TOO_LONG,
  tooLarge,
} from "toolwright/internal/compiler";
import { Child, type Launch } from "./child.js";
import type { DevFlags } from "./flags.js";
import {
  ACKNOWLEDGED,
  amend,
  CANCELLED,
  changeNotices,
  Handshake,
  isRequest,
  LISTEN,
  membersOf,
  OWN_ID,
  readAnswer,
  tryParse,
} from "./messages.js";
import { type Link, Servers, type Transport } from "./servers.js";

interface StdioLink extends Link {
  /** Takes the reply to `dev`'s own request. */
  onOwnReply?: () => void;
}

interface UnderWay {
  request: JsonObject;
  link: StdioLink;
  release: () => void;
  isAcknowledged?: boolean;
}

export class StdioFront implements Transport<StdioLink> {
  readonly servers: Servers<StdioLink>;
  readonly #handshake = new Handshake();
  readonly #underWay = new Map<unknown, UnderWay>();
  /** Keeps the client's messages in order while they wait for a server. */
  #queue: Promise<void> = Promise.resolve();

  constructor(
    launch: Launch,
    private readonly flags: DevFlags,
  ) {
    this.servers = new Servers(this, launch, flags);
  }

  /** `onEnded` is called once the client has gone, and all that it sent has been passed on. */
  open(onEnded: () => void): void {
    const { limits } = this.flags;
    readLines(process.stdin, limits.maxMessageBytes, (line) => {
      this.#queue = this.#queue.then(() =>
        line === TOO_LONG ? send(errorReply(undefined, tooLarge(limits)).json) : this.#fromClient(line),
      );
    });
    const end = (): void => void this.#queue.then(onEnded);
    process.stdin.on("end", end).on("error", end);
    process.stdout.on("error", end);
  }

  async close(): Promise<void> {
    process.stdin.destroy();
    await this.servers.close();
  }

  start({ program, flags, env }: Launch): StdioLink {
    const child = new Child([program, ...flags], env);
    const link: StdioLink = { child, ready: Promise.resolve() };
    child.process.stderr.on("data", (chunk: Buffer) => process.stderr.write(chunk));
    readLines(child.process.stdout, Infinity, (line) => this.#fromServer(link, line.toString()));
    void child.ended.then((status) => {
      for (const { request, link: own } of this.#underWay.values()) {
        if (own === link && request.method !== LISTEN)
          this.#fail(request, `The server ended during the request (${status}).`);
      }
    });
    link.ready = child.until(tell(link, { jsonrpc: "2.0", id: OWN_ID, method: "ping" }));
    return link;
  }

  async adopt(link: StdioLink): Promise<void> {
    for (const message of this.#handshake.messages) await Promise.race([tell(link, message), link.child.ended]);
    const isGreeted = ![...this.#underWay.values()].some(({ request }) => request.method === "initialize");
    if (this.#handshake.isMade && isGreeted) changeNotices().forEach(send);
    for (const listener of this.#underWay.values()) {
      if (listener.request.method !== LISTEN) continue;
      listener.link = link;
      write(link, JSON.stringify(listener.request));
      if (listener.isAcknowledged) changeNotices(listener.request).forEach(send);
    }
  }

  async #fromClient(line: Buffer): Promise<void> {
    const message = tryParse(line, this.flags.limits);
    const members = membersOf(message);
    const answer = readAnswer(message);
    if (answer) return write(this.servers.numbered(answer.server), answer.json);
    const cancelled = members.flatMap(({ method, params }) =>
      method === CANCELLED ? (this.#underWay.get(getOwn(params, "requestId")) ?? []) : [],
    );
    for (const { request, link } of cancelled) {
      write(link, JSON.stringify(members.find(({ params }) => getOwn(params, "requestId") === request.id)));
      this.#forget(request.id);
    }
    if (cancelled.length > 0 && cancelled.length === members.length) return;
    try {
      const link = await this.servers.route(message);
      for (const member of members) this.#note(member, link);
      write(link, line);
    } catch (error) {
      for (const request of members.filter(isRequest)) this.#fail(request, errorMessage(error));
    }
  }

  #note(message: JsonObject, link: StdioLink): void {
    this.#handshake.note(message);
    if (!isRequest(message) || this.#underWay.has(message.id)) return;
    // A subscription never finishes, so it moves on to the next server.
    const release = message.method === LISTEN ? () => {} : link.child.hold();
    this.#underWay.set(message.id, { request: message, link, release });
  }

  #fromServer(link: StdioLink, line: string): void {
    let message: unknown;
    try {
      message = JSON.parse(line);
    } catch {
      // Native code can write past a server's own guard of stdout.
      return void process.stderr.write(`${line}\n`);
    }
    const members = membersOf(message);
    const shown = members.flatMap((member) => this.#forClient(link, member) ?? []);
    if (shown.length === 0) return;
    const isSame = shown.length === members.length && shown.every((member, index) => member === members[index]);
    send(isSame ? line : escapeSeparators(JSON.stringify(Array.isArray(message) ? shown : shown[0])));
  }

  #forClient(link: StdioLink, message: JsonObject): JsonObject | undefined {
    const isReply = message.method === undefined;
    if (isReply && message.id === OWN_ID) {
      link.onOwnReply?.();
      return undefined;
    }
    const subscription = (metaOf(message) ?? (getOwn(message.result, "_meta") as JsonObject))?.[META.subscription];
    const underWay = this.#underWay.get(isReply ? message.id : subscription);
    // The subscription has moved on, or was cancelled.
    if ((subscription !== undefined || underWay?.request.method === LISTEN) && underWay?.link !== link)
      return undefined;
    if (underWay && message.method === ACKNOWLEDGED) {
      if (underWay.isAcknowledged) return undefined;
      underWay.isAcknowledged = true;
    }
    if (isReply) {
      this.servers.noteReply(link, message);
      if (underWay?.link === link) this.#forget(message.id);
    }
    return amend(message, underWay?.request, link.child.number);
  }

  #fail({ id }: JsonObject, message: string): void {
    this.#forget(id);
    send(JSON.stringify({ jsonrpc: "2.0", id, error: { code: RpcCode.internal, message } }));
  }

  #forget(id: unknown): void {
    this.#underWay.get(id)?.release();
    this.#underWay.delete(id);
  }
}

function send(json: string): void {
  process.stdout.write(`${json}\n`);
}

function write(link: StdioLink | undefined, line: string | Buffer): void {
  link?.child.process.stdin.write(Buffer.concat([Buffer.from(line), Buffer.from("\n")]));
}

/** Sends a message of `dev`'s own, and resolves once it has its reply, if it takes one. */
function tell(link: StdioLink, message: JsonObject): Promise<void> {
  write(link, JSON.stringify(message));
  return isRequest(message) ? new Promise((resolve) => (link.onOwnReply = resolve)) : Promise.resolve();
}

function readLines(input: Readable, maxBytes: number, take: (line: Buffer | typeof TOO_LONG) => void): void {
  const reader = new LineReader(maxBytes);
  const drain = (): void => {
    for (let line = reader.next(); line !== undefined; line = reader.next()) take(line);
  };
  input.on("data", (chunk: Buffer) => {
    reader.push(chunk);
    drain();
  });
  input.on("end", () => {
    reader.end();
    drain();
  });
}
