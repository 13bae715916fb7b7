import { finished } from "node:stream/promises";
import type { HttpLink, Outgoing } from "./http-link.js";
import { Handshake } from "./messages.js";

export const SESSION_HEADER = "mcp-session-id";

/** One `Mcp-Session-Id`, which stands for a session of its own on each server. */
export class HttpSession {
  readonly handshake = new Handshake();
  /** The server of each request under way, for its cancellation. */
  readonly underWay = new Map<unknown, HttpLink>();
  /** The lists changed while it had no stream to be told on. */
  isBehind = false;
  readonly #ids = new WeakMap<HttpLink, Promise<string | undefined>>();

  /** `accepted` is its latest POST that a server let in, whose credentials open the session on the next one. */
  constructor(
    readonly id: string,
    first: HttpLink,
    public accepted: Outgoing,
  ) {
    this.#ids.set(first, Promise.resolve(id));
  }

  /** If the server refuses the handshake, the request keeps an id that is unknown there, and is refused as usual. */
  async addressTo(link: HttpLink, request: Outgoing): Promise<Outgoing> {
    if (!this.#ids.has(link)) this.#ids.set(link, this.#reopenOn(link));
    return { ...request, headers: { ...request.headers, [SESSION_HEADER]: (await this.#ids.get(link)) ?? this.id } };
  }

  async #reopenOn(link: HttpLink): Promise<string | undefined> {
    const { [SESSION_HEADER]: _own, ...headers } = this.accepted.headers;
    for (const message of this.handshake.messages) {
      const reply = await link.send({ ...this.accepted, headers, body: JSON.stringify(message) });
      await finished(reply.resume());
      if (reply.headers[SESSION_HEADER]) headers[SESSION_HEADER] = reply.headers[SESSION_HEADER];
    }
    return headers[SESSION_HEADER] as string | undefined;
  }
}
