import type { Readable, Writable } from "node:stream";
import { RpcCode, RpcError } from "../contract/errors.js";
import { escapeSeparators } from "../contract/json.js";
import type { CoreLimits } from "../core/options.js";
import { MAX_UNSENT_BYTES } from "../protocol/backlog.js";
import type { Connection } from "../protocol/connection.js";
import { type Channel, idAtEnds, type Reply, tooLarge } from "../protocol/messages.js";
import { LineReader, TOO_LONG } from "../parsers/line-reader.js";
import { WaitingLine } from "./waiting-line.js";

/** Replies are gathered into one write up to this size. Larger writes leave the client idle meanwhile. */
const BATCH_CHARACTERS = 4 * 1024;
/** A long run of messages is taken this many at a time, so that the client has replies to work on meanwhile. */
const MESSAGES_AT_ONCE = 16;
/** How many messages of the largest size may be under way at once. */
const LARGEST_MESSAGES_HELD = 4;
/** With no room left to wait in, reading pauses. If no request ends for this long, it goes on, and requests are refused. */
const STALLED_MS = 1000;
const PROBE_MS = 1000;

/** What the transport uses of a connection. */
export type StreamClient = Pick<
  Connection,
  "setChannel" | "receive" | "refuse" | "waitingCount" | "endInput" | "close"
>;

export interface Streams {
  input: Readable;
  output: Writable;
  /** Stands in for `output.write` where that is diverted. */
  write: (text: string, done: () => void) => void;
  /** Told after each round of reading how much an unfinished message holds, and whether one was finished. */
  onRead?: (heldBytes: number, hasTaken: boolean) => void;
}

/** One JSON message a line, in both directions, with back-pressure: stdio and TCP. */
export class StreamTransport implements Channel {
  /** Resolves when the input has ended and all is answered, or the client is gone. */
  readonly finished: Promise<void>;
  readonly #connection: StreamClient;
  readonly #limits: CoreLimits;
  readonly #streams: Streams;
  readonly #reader: LineReader;
  #waiting: WaitingLine | undefined;
  #stall: NodeJS.Timeout | "refusing" | undefined;
  #probe: NodeJS.Timeout | undefined;
  /** Why the line under way is being dropped, if not for its size. */
  #skipCause: RpcError | undefined;
  #finish!: () => void;
  #unsent = "";
  #writesUnderWay = 0;
  #requests = 0;
  #requestBytes = 0;
  #isPumping = false;
  #hasInputEnded = false;
  #isClosed = false;

  constructor(connection: StreamClient, limits: CoreLimits, streams: Streams) {
    this.#limits = limits;
    this.#connection = connection;
    this.#streams = streams;
    this.#reader = new LineReader(limits.maxMessageBytes, (start, end) => {
      const id = idAtEnds(start, end);
      if (id !== undefined || !this.#skipCause)
        this.send(connection.refuse(id, this.#skipCause ?? tooLarge(limits)).json);
      this.#skipCause = undefined;
    });
    this.finished = new Promise((resolve) => (this.#finish = resolve));
    connection.setChannel(this);
    const { input, output } = streams;
    input.on("data", (chunk: Buffer) => {
      this.#reader.push(chunk);
      this.#pump();
    });
    input.on("end", () => {
      this.#reader.end();
      // A client may still wait for replies, or be gone, and only a write tells which. JSON may start with a space.
      this.#probe = setInterval(() => this.#writesUnderWay === 0 && streams.write(" ", () => {}), PROBE_MS).unref();
      this.endInput();
    });
    input.on("error", () => this.close());
    output.on("error", () => this.close());
    output.on("close", () => this.close());
    input.resume();
  }

  get isCongested(): boolean {
    return this.#streams.output.writableLength > MAX_UNSENT_BYTES;
  }

  send(json: string): void {
    if (this.#isClosed) return;
    if (this.#unsent === "") process.nextTick(this.#flush);
    this.#unsent += `${json}\n`;
    if (this.#unsent.length >= BATCH_CHARACTERS) this.#flush();
  }

  /** Finishes once what was read has been answered. */
  endInput(): void {
    this.#hasInputEnded = true;
    this.#pump();
  }

  /** Refuses the message that has not ended yet. If it does end, its id is known, and it is refused by that too. */
  dropUnfinished(cause: RpcError): void {
    this.#reader.skipLine();
    this.#skipCause = cause;
    this.send(this.#connection.refuse(undefined, cause).json);
  }

  close(): void {
    this.#isClosed = true;
    clearInterval(this.#probe);
    this.#connection.close();
    this.#finish();
  }

  get #isFull(): boolean {
    const { maxRequests, maxMessageBytes } = this.#limits;
    const waiting = this.#connection.waitingCount;
    return this.#requests - waiting >= maxRequests || this.#requestBytes > LARGEST_MESSAGES_HELD * maxMessageBytes;
  }

  /** Cancellations, answers, pings and the end of the input may lie behind requests that have no room. */
  get #mayRead(): boolean {
    if (this.isCongested || this.#isClosed) return false;
    if (!this.#waiting?.isFull || !this.#isFull || this.#stall === "refusing") return true;
    this.#stall ??= setTimeout(() => {
      this.#stall = "refusing";
      this.#pump();
    }, STALLED_MS).unref();
    return false;
  }

  #pump(): void {
    if (this.#isPumping || this.#isClosed) return;
    this.#isPumping = true;
    let isDry = false;
    let taken = 0;
    while (!isDry && this.#mayRead && taken < MESSAGES_AT_ONCE) {
      const isFull = this.#isFull;
      const line = (isFull ? undefined : this.#waiting?.next()) ?? this.#reader.next();
      if (line === undefined) isDry = true;
      else if (line !== TOO_LONG && (!isFull || !this.#putOff(line))) this.#take(line);
      if (!isDry) taken++;
    }
    const { input, onRead } = this.#streams;
    onRead?.(this.#reader.heldBytes, taken > 0);
    // This comes after every reply that needs no waiting, and before more input is read.
    if (taken === MESSAGES_AT_ONCE) return queueMicrotask(() => process.nextTick(this.#pumpOn));
    this.#isPumping = false;
    if (!isDry) input.pause();
    else if (!this.#hasInputEnded) input.resume();
    else {
      this.#connection.endInput();
      if (this.#requests === 0 && this.#unsent === "" && this.#writesUnderWay === 0) this.close();
    }
  }

  readonly #pumpOn = (): void => {
    this.#isPumping = false;
    this.#pump();
  };

  /** False for a message that needs no room. */
  #putOff(line: Buffer): boolean {
    const waiting = (this.#waiting ??= new WaitingLine(this.#limits));
    const { mustWait, id } = waiting.sort(line);
    if (mustWait && waiting.isFull) {
      const refusal = new RpcError(
        RpcCode.busy,
        "Too many requests are under way on this connection (--max-requests).",
      );
      this.send(this.#connection.refuse(id, refusal).json);
    } else if (mustWait) waiting.add(line, id);
    return mustWait;
  }

  #take(line: Buffer): void {
    const connection = this.#connection;
    const bytes = line.length;
    this.#requests++;
    this.#requestBytes += bytes;
    void Promise.resolve(connection.receive(line)).then((reply: Reply | undefined) => {
      this.#requests--;
      this.#requestBytes -= bytes;
      if (this.#stall && !this.#isFull) {
        clearTimeout(this.#stall);
        this.#stall = undefined;
      }
      if (reply) this.send(reply.json);
      else this.#pump();
    });
  }

  readonly #flush = (): void => {
    if (this.#unsent === "" || this.#isClosed) return;
    const text = escapeSeparators(this.#unsent);
    this.#unsent = "";
    this.#writesUnderWay++;
    this.#streams.write(text, this.#onWritten);
  };

  readonly #onWritten = (): void => {
    this.#writesUnderWay--;
    this.#pump();
  };
}
