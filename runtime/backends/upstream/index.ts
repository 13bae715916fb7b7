// The `upstream:` backend.
import path from "node:path";
import url from "node:url";
import { filesOf, fillLaunchList, fillLaunchMap, identityIn, type LaunchValues } from "../../pool/launch-text.js";
import { fillUrl, fillValue } from "../../contract/placeholders.js";
import { result } from "../../contract/content.js";

import { sandboxOf } from "../../sandbox/access.js";
import type { Backend } from "../backend.js";
import type { TextTemplate, UpstreamModule, ValueTemplate } from "../../contract/definition.js";
import { ToolError } from "../../contract/errors.js";
import type { JsonObject } from "../../contract/json.js";
import type { UpstreamTarget } from "./connect.js";
import { sessionUpstream } from "./of-session.js";
import { type UpstreamResult, upstreamTokens } from "./upstream.js";

export interface Forwarding {
  server: UpstreamModule;
  tool: string;
  /** Arguments to send, and the fields that they use up. All other fields are sent as they are. */
  with?: ValueTemplate;
  usedFields?: readonly string[];
  /** How the tool's own output is declared, if it is. */
  output?: "object" | "wrapped";
}

export const upstream: Backend<Forwarding> = async (forwarding) => {
  const module = forwarding.server;
  const folder = path.resolve(url.fileURLToPath(module.projectUrl), await module.home());
  const texts = [module.url, ...(module.command ?? []), ...Object.values({ ...module.env, ...module.headers })];
  return async (input, ctx) => {
    const values = { config: ctx.config, principal: ctx.principal };
    const access = module.command && sandboxOf(ctx);
    const policy = access?.sandbox.policyOfShared(module.sandbox, module.usedBy);
    const confined = policy && (await access!.sandbox.confine(policy, access!.call));
    // A session outlasts its tokens, and a later one may name another tenant.
    const key = module.key + identityIn(texts, values) + (confined?.root ?? "");
    const target = (): UpstreamTarget => targetOf(module, folder, values);
    const server = sessionUpstream(
      ctx,
      key,
      module.name,
      target,
      async () => confined,
      filesOf(module.command, folder),
    );
    if (module.auth) upstreamTokens.set(ctx, await ctx.token(module.auth));
    const kept = Object.entries(input).filter(([name]) => !forwarding.usedFields?.includes(name));
    const stated = forwarding.with && (fillValue(forwarding.with, { ...values, input }) as JsonObject);
    // A stated argument whose value is absent must not be taken from the caller instead.
    const statedNames =
      forwarding.with && "members" in forwarding.with ? forwarding.with.members.map(([name]) => name) : [];
    const args = { ...Object.fromEntries(kept.filter(([name]) => !statedNames.includes(name))), ...stated };
    return reshape(await server.call(ctx, forwarding.tool, args), forwarding.output);
  };
};

function targetOf(
  { name, command, env, url: address, headers }: UpstreamModule,
  folder: string,
  values: LaunchValues,
): UpstreamTarget {
  if (command) return { command: fillLaunchList(command, folder, values), env: fillLaunchMap(env, values) };
  const filled = typeof address === "string" ? address : fillUrl(address as TextTemplate, { ...values, input: {} });
  if (!filled || !/^https?:\/\//.test(filled) || !URL.canParse(filled))
    throw new ToolError(`The settings give ${name} no valid http(s) URL.`, { code: "upstream-failed" });
  return { url: filled, headers: fillLaunchMap(headers, values) };
}

/** With an output of its own, the other server's text is left out, since it may hold the fields that the spec drops. */
function reshape({ content, structuredContent, isError }: UpstreamResult, output: Forwarding["output"]): unknown {
  if (isError) return result({ content, isError });
  if (!output) return result({ content, data: structuredContent });
  const text = content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
  if (structuredContent && (output === "object" || "result" in structuredContent))
    return output === "object" ? structuredContent : structuredContent.result;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
