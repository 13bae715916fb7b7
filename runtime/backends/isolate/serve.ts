// The server's end of an isolated handler's `ctx`.
import type { Database } from "../../contract/database.js";
import type { Context } from "../context.js";
import type { Channel } from "./channel.js";

export type AnyContext = Context<unknown, unknown, string>;

export interface Peer {
  channel: Channel;
  /** Clean-ups that sessions still have in this process. */
  holds: number;
}

/** Runs a member of the real `ctx`. Those that take a function get the name of one in the other process. */
export function serve(peer: Peer, ctx: AnyContext, path: string[], args: unknown[]): unknown {
  const { channel } = peer;
  const name = path.join(".");
  if (name === "workspace.update")
    return ctx.workspace.update(args[0] as string, (old) => channel.call(args[1] as string, old));
  if (name === "session.onEnd") {
    peer.holds++;
    return void ctx.session.onEnd(() => channel.call(args[0] as string).finally(() => peer.holds--));
  }
  const holder = path.slice(0, -1).reduce<object>((outer, key) => Reflect.get(outer, key) as object, ctx);
  if (path[0] === "databases" && path[2] === "transaction") {
    return (holder as Database).transaction(({ query }) => {
      const offered = channel.offer(query);
      return channel.call(args[0] as string, offered).finally(() => channel.offered.delete(offered));
    });
  }
  return Reflect.apply(Reflect.get(holder, path.at(-1)!) as () => unknown, holder, args);
}
