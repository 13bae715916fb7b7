// Handshakes pass from server to server by way of `dev`.
import { jsonEqual } from "../../contract/json.js";
import { ANONYMOUS, type Principal } from "../../contract/principal.js";
import type { Connection } from "../../protocol/connection.js";
import type { EventStream } from "../../protocol/http/respond.js";
import { type HttpSession, HttpSessions } from "../../protocol/http/sessions.js";
import { currentJob, tellDev } from "./job.js";
import type { Handshake, SessionNews } from "./messages.js";
import { announceChange } from "./plugin.js";

/** Each connection's handshake as `dev` has it. */
const shared = new WeakMap<Connection, Handshake>();

export function saveHandshake(token: string, connection: Connection): void {
  const { revision, capabilities, logLevel, subscriptions, session } = connection;
  const known = shared.get(connection);
  // Only the root that `initialize` named lasts. One that a tool set goes with the rest of that tool's state.
  const root = capabilities && !known?.capabilities ? session!.root : known?.root;
  const handshake = {
    owner: session!.owner,
    root,
    revision,
    capabilities,
    logLevel,
    subscriptions: [...subscriptions],
  };
  if (jsonEqual(handshake, known)) return;
  shared.set(connection, handshake);
  tellDev({ type: "session", token, handshake });
}

/** True if the client made it with another server, and so knows that server's lists. */
export function restoreHandshake(connection: Connection, handshake: Handshake): boolean {
  const { revision, capabilities, logLevel, root, subscriptions } = handshake;
  const isNew = capabilities !== undefined && !connection.capabilities;
  Object.assign(connection, { revision, capabilities, logLevel });
  connection.session!.root ??= root;
  connection.subscriptions.clear();
  for (const uri of subscriptions) connection.subscribe(uri);
  shared.set(connection, handshake);
  return isNew;
}

export class LastingSessions extends HttpSessions {
  /** They are told that the lists changed as soon as they have a stream. */
  readonly #behind = new WeakSet<HttpSession>();

  restore({ token, handshake }: SessionNews): void {
    const known = this.byToken.get(token);
    if (!handshake) return known?.connection.close();
    const session = known ?? this.open({ ...ANONYMOUS, id: handshake.owner }, token);
    if (restoreHandshake(session.connection, handshake)) this.#behind.add(session);
  }

  override open(principal: Principal, given?: string): HttpSession {
    const session = super.open(principal, given);
    const { dispatcher, session: state } = session.connection;
    const { onEnded } = state!;
    state!.onEnded = () => {
      if (!dispatcher.isStopping) tellDev({ type: "session", token: session.token });
      onEnded?.();
    };
    return session;
  }

  override async save({ token, connection }: HttpSession): Promise<void> {
    if (this.byToken.has(token)) saveHandshake(token, connection);
  }

  override replaceStream(session: HttpSession, stream: EventStream): void {
    super.replaceStream(session, stream);
    stream.open();
    if (this.#behind.delete(session)) announceChange(stream);
    tellDev({ type: "lasts", id: currentJob.getStore()!.id });
  }
}
