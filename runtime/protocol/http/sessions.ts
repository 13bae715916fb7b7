// The sessions of the revisions before 2026-07-28, by their `Mcp-Session-Id`.
import type { Awaitable } from "../../contract/lazy.js";
import type { Principal } from "../../contract/principal.js";
import type { Connection } from "../connection.js";
import type { Dispatcher } from "../dispatcher.js";
import type { EventStream } from "./respond.js";

export interface HttpSession {
  token: string;
  connection: Connection;
  /** The GET stream, which carries what belongs to no request. */
  stream?: EventStream | undefined;
}

/** Keeps them in memory. A subclass may share them with other processes. */
export class HttpSessions {
  protected readonly byToken = new Map<string, HttpSession>();

  /** Told when a session may have changed. Rejects if that cannot be stored. */
  save?(session: HttpSession): Promise<void>;

  /** Told of each message, before it is handled. */
  received?(session: HttpSession, message: unknown): void;

  constructor(private readonly dispatcher: Dispatcher) {}

  /** With a token, this is a copy of another process's session. */
  open(principal: Principal, given?: string): HttpSession {
    const { session: state, token } = this.dispatcher.parts.sessions.withToken("http", principal.id, given);
    const session: HttpSession = { token, connection: this.dispatcher.connect(principal, state) };
    this.byToken.set(token, session);
    state.onEnded = () => {
      if (this.byToken.get(token) === session) this.byToken.delete(token);
      session.stream?.end();
      session.connection.close();
    };
    return session;
  }

  find(token: string, principal: Principal): Awaitable<HttpSession | undefined> {
    return this.findHere(token, principal);
  }

  /** The earlier stream may belong to a client that has lost it and come back. */
  replaceStream(session: HttpSession, stream: EventStream): void {
    session.stream?.end();
    session.stream = stream;
  }

  end({ connection }: HttpSession): Promise<void> {
    return this.dispatcher.parts.sessions.end(connection.session!);
  }

  protected findHere(token: string, { id }: Principal): HttpSession | undefined {
    return this.dispatcher.parts.sessions.find("http", token, id) && this.byToken.get(token);
  }
}
