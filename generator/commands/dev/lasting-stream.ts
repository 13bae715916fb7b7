import type { IncomingMessage, ServerResponse } from "node:http";
import type { JsonObject } from "toolwright/internal/compiler";
import { changeEvents, type HttpLink, isEventStream, type Outgoing } from "./http-link.js";
import type { HttpSession } from "./http-session.js";
import { ACKNOWLEDGED, amend, changeNotices } from "./messages.js";

/** What opened the stream: a session's GET, or a `subscriptions/listen`. */
export interface Opener {
  request: Outgoing;
  session?: HttpSession;
  listen?: JsonObject;
}

/** A stream to a client that stays open while the server behind it changes. */
export class LastingStream {
  #source: { link: HttpLink; events?: IncomingMessage } | undefined;
  #isAcknowledged = false;
  #isBehind = false;

  constructor(
    readonly opener: Opener,
    private readonly response: ServerResponse,
  ) {
    response.on("close", () => this.#source?.events?.destroy());
  }

  async follow(link: HttpLink, events: IncomingMessage): Promise<void> {
    const source = (this.#source = { link, events });
    if (this.response.destroyed) return void events.destroy();
    try {
      for await (const event of changeEvents(events, (json) => this.#forClient(json, link))) {
        this.#write(event);
        if (this.#isBehind) this.announce();
      }
      if (this.#source === source) this.response.end();
    } catch {
      // The stream moved, or its server crashed. It goes on with the next server.
    }
  }

  async moveTo(link: HttpLink): Promise<void> {
    if (this.#source?.link === link) return;
    const { request, session } = this.opener;
    const earlier = this.#source?.events;
    this.#source = { link };
    earlier?.destroy();
    try {
      const events = await link.send((await session?.addressTo(link, request)) ?? request);
      if (!isEventStream(events.on("error", () => {}))) throw new Error(`Refused with ${events.resume().statusCode}.`);
      void this.follow(link, events);
      this.announce();
    } catch {
      // The client opens another, and learns the cause then.
      this.response.end();
    }
  }

  /** Says that the lists changed. Nothing may come before a subscription's acknowledgement. */
  announce(): void {
    const { listen, session } = this.opener;
    this.#isBehind = listen !== undefined && !this.#isAcknowledged;
    if (this.#isBehind) return;
    if (session) session.isBehind = false;
    for (const json of changeNotices(listen)) this.#write(`event: message\ndata: ${json}\n\n`);
  }

  #forClient(json: string, { child }: HttpLink): string | undefined {
    const message = JSON.parse(json) as JsonObject;
    if (message.method === ACKNOWLEDGED) {
      if (this.#isAcknowledged) return undefined;
      this.#isAcknowledged = true;
    }
    return JSON.stringify(amend(message, this.opener.listen, child.number));
  }

  #write(text: string): void {
    if (!this.response.writableEnded) this.response.write(text);
  }
}
