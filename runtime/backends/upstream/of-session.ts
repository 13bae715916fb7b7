import type { ReadOnlyContext } from "../context.js";
import type { UpstreamTarget } from "./connect.js";
import { Upstream } from "./upstream.js";

/** The session's connection under a key. It is made lazily, and ends with the session. */
export function upstreamFor(
  ctx: Pick<ReadOnlyContext, "session" | "spawn">,
  key: string,
  name: string,
  target: () => UpstreamTarget,
): Upstream {
  const known = findUpstream(ctx, key);
  if (known) return known;
  const upstream = new Upstream(name, target(), ctx.spawn);
  ctx.session.set(`toolwright.upstream.${key}`, upstream);
  ctx.session.onEnd(() => upstream.close());
  return upstream;
}

export function findUpstream({ session }: Pick<ReadOnlyContext, "session">, key: string): Upstream | undefined {
  return session.get(`toolwright.upstream.${key}`);
}
