// An isolated handler in the sandbox. The server is not confined, so it does only what is listed here on the handler's
// behalf, and opens no file for it.
import path from "node:path";
import url from "node:url";
import type { ServerDefinition } from "../../contract/definition.js";
import { ToolError } from "../../contract/errors.js";
import type { JsonObject } from "../../contract/json.js";
import { callOf, ownerOf } from "../../core/pipeline/context.js";
import { MASK } from "../../core/secrets.js";
import { sandboxOf } from "../../sandbox/access.js";
import { withFileLock } from "../../sandbox/atomic-write.js";
import { isMaskedCopy, notify } from "../../sandbox/call-workspaces.js";
import type { Confinement } from "../../sandbox/confinement.js";
import { type AnyContext, type Peer, serve } from "./serve.js";

const HARMLESS =
  /^(workspace\.(findRoot|root|setRoot)|session\.(set|delete|onEnd)|progress|log|changed|startTask|ask|confirm|sample|roots)$/;

export async function serveConfined(
  peer: Peer,
  ctx: AnyContext,
  { definition, confinement: { policy } }: { definition: ServerDefinition; confinement: Confinement },
  sent: string[],
  args: unknown[],
): Promise<unknown> {
  const call = callOf(ctx);
  // What is checked must be what is used, whatever types were sent.
  const member = Array.from(sent, String);
  const name = member.join(".");
  const [first, second] = args as [string, string];
  if (name === "files.lock" && call.mayWrite) return withFileLock(first, () => peer.channel.call(second));
  if (name === "files.isMaskedCopy") return isMaskedCopy(call, first, async () => args[1] as Buffer | undefined);
  if (name === "files.notify") return notify(call, String(args[0]));

  if (member.length === 3 && member[0] === "workers" && /^(call|kill|status)$/.test(member[2]!)) {
    const worker = definition.workers?.find((each) => each.name === member[1] && each.owner === ownerOf(ctx));
    if (!worker) refuse("cannot use that worker.");
    await sandboxOf(ctx)!.sandbox.checkWorkerWithin(policy, worker);
  } else if (name === "token") {
    if (!policy.network) refuse('gets a token only with the hint "open-world".');
  } else if (!HARMLESS.test(name)) refuse(`cannot use ctx.${member[0]}.`);
  else if (/^session\.(set|delete)$/.test(name) && String(args[0]).startsWith("toolwright."))
    refuse("cannot change what the server keeps in its session.");
  return serve(peer, ctx, member, args);
}

function refuse(what: string): never {
  throw new ToolError(`This handler is confined by the sandbox, and ${what}`, { code: "confined" });
}

/** A secret setting is one of the server's variables, and so needs a grant under `env`. */
export function confinedConfig(
  ctx: AnyContext,
  { settings, includes }: ServerDefinition,
  { policy }: Confinement,
): JsonObject {
  const { secrets } = callOf(ctx);
  const owner = ownerOf(ctx);
  // An include knows its settings without their prefix.
  const prefix = (owner === undefined ? undefined : includes?.[owner]?.prefix) ?? "";
  const granted = settings.flatMap(({ name, env }) => (env !== undefined && policy.env.includes(env) ? name : []));
  const mayHave = ([name, value]: [string, unknown]): boolean =>
    typeof value !== "string" || secrets.mask(value) !== MASK || granted.includes(prefix + name);
  return Object.fromEntries(Object.entries(ctx.config as JsonObject).filter(mayHave));
}

/** A module in dist/ or in the cache needs only its folder. One in generated/ imports the project's sources and the runtime. */
export function codeOf(program: string, module: string, loaders: readonly string[]): string[] {
  const preloaded = loaders
    .map((flag) => flag.replace(/^--\w+=/, ""))
    .flatMap((flag) => {
      if (flag.startsWith("file:")) return url.fileURLToPath(flag);
      return path.isAbsolute(flag) ? flag : [];
    });
  const isSource = path.basename(path.dirname(module)) === "tools";
  const sources = isSource ? [path.resolve(module, "../../.."), path.resolve(program, "../..")] : [];
  return [program, module, ...sources, ...preloaded];
}
