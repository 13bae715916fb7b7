// The DevTools Protocol's messages, over any link. One connection carries a session for each attached target.
import { ToolError } from "toolwright/runtime";

export interface Link {
  write(message: string): void;
  close(): void;
}

type Listener = (params: never) => void;

interface Message {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string };
}

interface Waiting {
  channel: Channel;
  method: string;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** The browser understood a command and refused it. */
export function isRefusal(error: unknown): error is ToolError {
  return error instanceof ToolError && error.code === "browser-refused";
}

/** The commands and events of one target, or of the browser itself. */
export class Channel {
  /** Why no command can be sent any more. */
  ended: ToolError | undefined;
  readonly #listeners = new Map<string, Listener[]>();

  constructor(
    readonly connection: Connection,
    readonly sessionId?: string,
  ) {}

  send<Result = unknown>(method: string, params?: object): Promise<Result> {
    return this.ended ? Promise.reject(this.ended) : (this.connection.request(this, method, params) as Promise<Result>);
  }

  /** For a command whose outcome changes nothing for the caller. */
  post(method: string, params?: object): void {
    this.send(method, params).catch(() => {});
  }

  /** Returns the function that ends the listening. */
  on<Params>(event: string, listener: (params: Params) => void): () => void {
    this.#listeners.set(event, [...(this.#listeners.get(event) ?? []), listener]);
    return () =>
      this.#listeners.set(
        event,
        this.#listeners.get(event)!.filter((each) => each !== listener),
      );
  }

  emit(event: string, params: unknown): void {
    for (const listener of this.#listeners.get(event) ?? []) listener(params as never);
  }

  /** Fails the commands under way, whose answers would be late or never come. */
  interrupt(reason: ToolError): void {
    this.connection.abandon(this, reason);
  }
}

export class Connection {
  readonly browser: Channel = new Channel(this);
  readonly #sessions = new Map<string | undefined, Channel>([[undefined, this.browser]]);
  readonly #waiting = new Map<number, Waiting>();
  #nextId = 1;

  constructor(private readonly link: Link) {
    this.browser.on<{ sessionId: string }>("Target.detachedFromTarget", ({ sessionId }) => {
      this.#end(sessionId, new ToolError("The tab or frame was closed during the call.", { code: "tab-closed" }));
    });
  }

  get isOpen(): boolean {
    return !this.browser.ended;
  }

  async attach(targetId: string): Promise<Channel> {
    const { sessionId } = await this.browser.send<{ sessionId: string }>("Target.attachToTarget", {
      targetId,
      flatten: true,
    });
    return this.channelOf(sessionId);
  }

  /** The channel of a session that the browser has just attached. */
  channelOf(sessionId: string): Channel {
    const channel = new Channel(this, sessionId);
    this.#sessions.set(sessionId, channel);
    return channel;
  }

  request(channel: Channel, method: string, params?: object): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const id = this.#nextId++;
      this.#waiting.set(id, { channel, method, resolve, reject });
      this.link.write(JSON.stringify({ id, sessionId: channel.sessionId, method, params }));
    });
  }

  abandon(channel: Channel, reason: ToolError): void {
    for (const [id, waiting] of this.#waiting) {
      if (waiting.channel !== channel) continue;
      this.#waiting.delete(id);
      waiting.reject(reason);
    }
  }

  /** Takes a message from the link. */
  receive(text: string): void {
    const { id, sessionId, method, params, result, error } = JSON.parse(text) as Message;
    if (id === undefined) return this.#sessions.get(sessionId)?.emit(method ?? "", params);
    const waiting = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (!error) return waiting?.resolve(result);
    const message = `The browser refused ${waiting?.method}: ${error.message}`;
    waiting?.reject(new ToolError(message, { code: "browser-refused" }));
  }

  /** Hangs up, and fails every command under way with the reason. */
  close(reason = "The connection to the browser was closed."): void {
    const error = new ToolError(reason, { code: "browser-lost" });
    for (const sessionId of this.#sessions.keys()) this.#end(sessionId, error);
    this.link.close();
  }

  #end(sessionId: string | undefined, reason: ToolError): void {
    const channel = this.#sessions.get(sessionId);
    if (!channel) return;
    this.#sessions.delete(sessionId);
    channel.ended = reason;
    channel.interrupt(reason);
  }
}
