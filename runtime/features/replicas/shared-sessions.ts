// The older revisions' HTTP sessions. Each replica that serves one has a copy, which follows a hash in Redis.
import type { Principal } from "../../contract/principal.js";
import type { LogLevel } from "../../core/caller.js";
import { isObject, type JsonObject } from "../../contract/json.js";
import type { Dispatcher } from "../../protocol/dispatcher.js";
import type { EventStream } from "../../protocol/http/respond.js";
import { type HttpSession, HttpSessions } from "../../protocol/http/sessions.js";
import type { Link } from "./link.js";

type Fields = Record<string, string | undefined>;

/** Each subscription is a field of its own, so that two replicas can add one at once. */
const SUBSCRIPTION = "uri ";

export class SharedSessions extends HttpSessions {
  /** The hash as each copy last saw it. */
  readonly #known = new WeakMap<HttpSession, Fields>();

  readonly #idleSeconds: number;

  constructor(
    dispatcher: Dispatcher,
    private readonly link: Link,
  ) {
    super(dispatcher);
    this.#idleSeconds = dispatcher.parts.limits.sessionIdleSeconds;
    const fromOthers = (event: string, act: (session: HttpSession, detail: unknown) => unknown): void =>
      this.link.on(event, (sender: string, token: string, detail: unknown) => {
        const session = this.byToken.get(token);
        if (session && (sender !== this.link.self || event === "session changed")) act(session, detail);
      });
    fromOthers("session changed", (session) =>
      this.#load(session.token).then(
        (fields) => this.#apply(session, fields),
        () => {},
      ),
    );
    fromOthers("session message", ({ connection }, message) => connection.handle(message, undefined));
    fromOthers("session stream", ({ stream }) => stream?.end());
  }

  override async find(token: string, principal: Principal): Promise<HttpSession | undefined> {
    // While Redis is away, a replica goes on with the sessions that it knows.
    if (!this.link.isConnected && this.findHere(token, principal)) return this.findHere(token, principal);
    const fields = await this.#load(token).catch((error: unknown) => {
      if (!this.findHere(token, principal)) throw error;
    });
    const here = this.findHere(token, principal);
    if (!fields) return here;
    const session = here ?? (fields.owner === principal.id ? this.open(principal, token) : undefined);
    if (session) this.#apply(session, fields);
    return fields.owner === principal.id ? session : undefined;
  }

  /** An answer or a cancellation may be for a request that another replica is serving. */
  override received({ token }: HttpSession, message: unknown): void {
    for (const each of [message].flat())
      if (isObject(each) && !("method" in each && "id" in each)) this.#tell(token, "message", each);
  }

  override replaceStream(session: HttpSession, stream: EventStream): void {
    super.replaceStream(session, stream);
    this.#tell(session.token, "stream");
  }

  /** An ended session has no `owner`. */
  async #load(token: string): Promise<Fields> {
    const key = this.link.key("session", token);
    const [fields] = await this.link.use((client) =>
      Promise.all([client.hgetall(key), client.expire(key, this.#idleSeconds)]),
    );
    return fields;
  }

  #apply(session: HttpSession, fields: Fields): void {
    const { connection } = session;
    if (fields.owner === undefined) return connection.close();
    for (const [name, value] of differences(this.#known.get(session) ?? {}, fields)) {
      if (name === "revision") connection.revision = value!;
      else if (name === "capabilities") connection.capabilities = JSON.parse(value!) as JsonObject;
      else if (name === "logLevel") connection.logLevel = value as LogLevel;
      else if (name === "root") connection.session!.root = value;
      else if (!name.startsWith(SUBSCRIPTION)) continue;
      else if (value === undefined) connection.subscriptions.delete(name.slice(SUBSCRIPTION.length));
      else connection.subscribe(name.slice(SUBSCRIPTION.length));
    }
    this.#known.set(session, fields);
  }

  override async save(session: HttpSession): Promise<void> {
    const { connection, token } = session;
    const { owner, root } = connection.session!;
    const { revision, logLevel, capabilities, subscriptions } = connection;
    const fields: Fields = { owner, root, revision, logLevel, capabilities: JSON.stringify(capabilities) };
    for (const uri of subscriptions) fields[SUBSCRIPTION + uri] = "";
    const changes = differences(this.#known.get(session) ?? {}, fields);
    if (changes.length === 0) return;
    const key = this.link.key("session", token);
    await this.link.use(async (client) => {
      const writes = client.multi();
      for (const [name, value] of changes) {
        if (value === undefined) writes.hdel(key, name);
        else writes.hset(key, name, value);
      }
      await writes.expire(key, this.#idleSeconds).exec();
    });
    this.#known.set(session, fields);
    this.#tell(token, "changed");
  }

  override async end(session: HttpSession): Promise<void> {
    await this.link.use((client) => client.del(this.link.key("session", session.token)));
    this.#tell(session.token, "changed");
    await super.end(session);
  }

  #tell(token: string, event: "changed" | "message" | "stream", detail?: unknown): void {
    this.link.announce(`session ${event}`, this.link.self, token, detail);
  }
}

function differences(old: Fields, now: Fields): [name: string, value: string | undefined][] {
  const names = new Set([...Object.keys(old), ...Object.keys(now)]);
  return [...names].filter((name) => old[name] !== now[name]).map((name) => [name, now[name]]);
}
