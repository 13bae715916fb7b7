import path from "node:path";
import { scriptOf } from "../../pool/launch-text.js";
import type { OwnedOptions } from "../../pool/owned-process.js";
import type { Spawn } from "../../pool/workers.js";
import { type SandboxAccess, sandboxOf } from "../../sandbox/access.js";
import type { Confinement } from "../../sandbox/confinement.js";
import type { ReadOnlyContext } from "../context.js";
import type { UpstreamTarget } from "./connect.js";
import { Upstream } from "./upstream.js";

type UpstreamContext = Pick<ReadOnlyContext, "session" | "spawn">;

/** A server may start again long after its first call, and only a call under way can ask the client for its root. */
const latestUse = new WeakMap<Upstream, SandboxAccess>();
const confinements = new WeakMap<Upstream, Confinement | undefined>();

/** The session's connection under a key. It is made lazily, and ends with the session. */
export function upstreamFor(ctx: UpstreamContext, key: string, name: string, target: () => UpstreamTarget): Upstream {
  const access = sandboxOf(ctx);
  const upstream: Upstream = sessionUpstream(ctx, key, name, target, async () => {
    const use = latestUse.get(upstream);
    const policy = use?.sandbox.policyOfGroup(use.call);
    return policy && use!.sandbox.confine(policy, use!.call);
  });
  if (access) latestUse.set(upstream, access);
  access?.sandbox.noteUse(access.call, confinements.get(upstream));
  return upstream;
}

/** `code` is what its program consists of, beside a script that its command line names. */
export function sessionUpstream(
  ctx: UpstreamContext,
  key: string,
  name: string,
  target: () => UpstreamTarget,
  confine: () => Promise<Confinement | undefined>,
  code: readonly string[] = [],
): Upstream {
  const known = findUpstream(ctx, key);
  if (known) return known;
  const { spawn } = ctx;
  const stated = target();
  const spawnConfined: Spawn = async (command, options) => {
    const own = [
      ...code,
      ...scriptOf(command),
      ...(typeof options?.cwd === "string" ? [path.resolve(options.cwd)] : []),
    ];
    const confinement = (await confine())?.needing({ code: own, isLasting: true });
    confinements.set(upstream, confinement);
    if (confinement) return spawn(command, { ...options, confinement } as OwnedOptions);
    return spawn(command, { ...options, cwd: options?.cwd ?? ("command" in stated ? stated.defaultCwd : undefined) });
  };
  const upstream: Upstream = new Upstream(name, stated, spawnConfined);
  ctx.session.set(`toolwright.upstream.${key}`, upstream);
  ctx.session.onEnd(() => upstream.close());
  return upstream;
}

export function findUpstream({ session }: Pick<ReadOnlyContext, "session">, key: string): Upstream | undefined {
  return session.get(`toolwright.upstream.${key}`);
}
