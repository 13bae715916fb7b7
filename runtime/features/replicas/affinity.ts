// A session's state stays on one replica. A call that reaches another is refused, and never runs on empty state.
import { ToolError } from "../../contract/errors.js";
import type { Core } from "../../core/core.js";
import { refuseSession } from "../../core/pipeline/choose-session.js";
import type { Stage } from "../../core/pipeline/stage.js";
import type { SessionState } from "../../core/session.js";
import type { Link } from "./link.js";

export class Affinity {
  readonly #held = new WeakSet<SessionState>();

  constructor(
    private readonly link: Link,
    private readonly core: Pick<Core, "catalog" | "sessions" | "limits" | "lifecycle">,
    private readonly name: string,
  ) {}

  /** A handle starts with the name of its replica. */
  readonly checkHandle: Stage = (call, next) => {
    const home = /^([\w-]{1,64})\./.exec(call.runtimeArguments?.session ?? "")?.[1];
    if (home === undefined || home === this.name) return next(call);
    const problem = `This session lives on the replica "${home}", and the call reached "${this.name}". Either that replica has stopped, or the proxy does not route by Mcp-Param-Session.`;
    return refuseSession(this.core.catalog, problem, "wrong-replica");
  };

  /** For any other session, Redis says who holds its state. */
  readonly checkSession: Stage = async (call, next) => {
    const { session } = call;
    if (!this.core.sessions.keyOf(session)?.startsWith("handle:")) {
      await this.#check(session);
      call.onEnd(() => this.#note(session));
    }
    return next(call);
  };

  async #check(session: SessionState): Promise<void> {
    const key = this.#keyOf(session);
    if (key === undefined || this.#held.has(session)) return;
    // A call may last for hours, and the others must know before it ends.
    session.onState = () => {
      session.onState = undefined;
      void this.#note(session);
    };
    const [holder, name] = (await this.link.use((client) => client.get(key)))?.split(" ") ?? [];
    if (holder === undefined || holder === this.link.self) return;
    if (await this.link.isGone(holder)) {
      await this.link.use((client) => client.del(key));
      const message = `The replica "${name}" has stopped, and this session's state was lost with it. This call did not run. The next starts afresh.`;
      throw new ToolError(message, { code: "state-lost" });
    }
    const remedy = this.#isDefault(session)
      ? 'A proxy can route only a call that has a "session" handle.'
      : "The proxy must route by Mcp-Session-Id.";
    const message = `This session has state on the replica "${name}", and the call reached "${this.name}". It did not run. ${remedy}`;
    throw new ToolError(message, { code: "wrong-replica" });
  }

  /** Tells the others if the session now has state here. It never fails. */
  async #note(session: SessionState): Promise<void> {
    const key = this.#keyOf(session);
    // The root of an HTTP session is shared with the rest of it.
    const hasState = !session.isBlank || (this.#isDefault(session) && session.root !== undefined);
    if (key === undefined || !hasState) return;
    const { client, self } = this.link;
    const seconds = this.core.limits.sessionIdleSeconds;
    if (this.#held.has(session)) return void client.expire(key, seconds).catch(() => {});
    const isFirst = await client.set(key, `${self} ${this.name}`, "EX", seconds, "NX").catch(() => null);
    if (!isFirst) return;
    this.#held.add(session);
    // State that ends with the server stays on record, so that its owner is told of the loss.
    session.onEnd(() => this.core.lifecycle.isClosing || client.del(key).catch(() => {}));
  }

  #isDefault(session: SessionState): boolean {
    return this.core.sessions.keyOf(session)?.startsWith("default:") === true;
  }

  #keyOf(session: SessionState): string | undefined {
    const key = this.core.sessions.keyOf(session);
    return key && this.link.key("holder", key);
  }
}
