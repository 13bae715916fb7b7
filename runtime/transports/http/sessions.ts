// The sessions of the revisions before 2026-07-28, by their `Mcp-Session-Id`.
import type { Principal } from "../../core/caller.js";
import { isObject } from "../../contract/json.js";
import type { Connection } from "../../protocol/connection.js";
import type { Dispatcher } from "../../protocol/dispatcher.js";
import type { SharedSessions } from "../../features/replicas/shared-sessions.js";
import type { EventStream } from "./respond.js";

export interface HttpSession {
  token: string;
  connection: Connection;
  /** The GET stream, which carries what belongs to no request. */
  stream?: EventStream | undefined;
}

export class HttpSessions {
  readonly #byToken = new Map<string, HttpSession>();

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly shared: SharedSessions | undefined,
  ) {
    shared?.follow((token) => this.#byToken.get(token));
  }

  /** With a token, this is a copy of another replica's session. */
  open(principal: Principal, given?: string): HttpSession {
    const { session: state, token } = this.dispatcher.engine.sessions.withToken("http", principal.id, given);
    const session: HttpSession = { token, connection: this.dispatcher.connect(principal, state) };
    this.#byToken.set(token, session);
    state.onEnded = () => {
      if (this.#byToken.get(token) === session) this.#byToken.delete(token);
      session.stream?.end();
      session.connection.close();
    };
    return session;
  }

  find(token: string, principal: Principal): HttpSession | undefined | Promise<HttpSession | undefined> {
    return this.shared ? this.#findShared(this.shared, token, principal) : this.#findHere(token, principal);
  }

  /** Throws if the other replicas cannot be told. */
  async share(session: HttpSession): Promise<void> {
    await this.shared?.save(session);
  }

  /** An answer or a cancellation may be for a request that another replica is serving. */
  passOn({ token }: HttpSession, message: unknown): void {
    for (const each of this.shared ? [message].flat() : [])
      if (isObject(each) && !("method" in each && "id" in each)) this.shared!.tell(token, "message", each);
  }

  /** The earlier stream may belong to a client that has lost it and come back. */
  replaceStream(session: HttpSession, stream: EventStream): void {
    session.stream?.end();
    session.stream = stream;
    this.shared?.tell(session.token, "stream");
  }

  async end({ token, connection }: HttpSession): Promise<void> {
    await this.shared?.remove(token);
    await this.dispatcher.engine.sessions.end(connection.session!);
  }

  #findHere(token: string, { id }: Principal): HttpSession | undefined {
    return this.dispatcher.engine.sessions.find("http", token, id) && this.#byToken.get(token);
  }

  async #findShared(shared: SharedSessions, token: string, principal: Principal): Promise<HttpSession | undefined> {
    // While Redis is away, a replica goes on with the sessions that it knows.
    if (!this.dispatcher.engine.replicas!.isConnected && this.#findHere(token, principal))
      return this.#findHere(token, principal);
    const fields = await shared.load(token).catch((error: unknown) => {
      if (!this.#findHere(token, principal)) throw error;
    });
    const here = this.#findHere(token, principal);
    if (!fields) return here;
    const session = here ?? (fields.owner === principal.id ? this.open(principal, token) : undefined);
    if (session) shared.apply(session, fields);
    return fields.owner === principal.id ? session : undefined;
  }
}
