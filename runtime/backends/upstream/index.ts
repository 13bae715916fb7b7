// The `upstream:` backend.
import path from "node:path";
import url from "node:url";
import { filesOf, fillLaunchList, fillLaunchMap, identityIn, type LaunchValues } from "../../pool/launch-text.js";
import { fillUrl, fillValue } from "../../contract/placeholders.js";
import { type ResourceContents, result } from "../../contract/content.js";
import { callOf } from "../../core/pipeline/context.js";
import { sandboxOf } from "../../sandbox/access.js";
import type { Backend } from "../backend.js";
import type { TextTemplate, UpstreamModule, ValueTemplate } from "../../contract/definition.js";
import { ToolError } from "../../contract/errors.js";
import type { JsonObject } from "../../contract/json.js";
import { withBigIntegersQuoted } from "../../contract/numerals.js";
import type { UpstreamTarget } from "./connect.js";
import { sessionUpstream } from "./of-session.js";
import { type Upstream, type UpstreamResult, upstreamTokens } from "./upstream.js";

export interface Forwarding {
  server: UpstreamModule;
  /** With neither, it is a resource, which is asked for by its URI. */
  tool?: string;
  prompt?: string;
  /** Arguments to send, and the fields that they use up. All other fields are sent as they are. */
  with?: ValueTemplate;
  usedFields?: readonly string[];
  /** How the tool's own output is declared, if it is. */
  output?: "object" | "wrapped";
  keepContent?: boolean;
}

type BackendContext = Parameters<Awaited<ReturnType<Backend<Forwarding>>>>[1];

export const upstream: Backend<Forwarding> = async (forwarding) => {
  const reach = await reacherOf(forwarding.server);
  const { tool, prompt } = forwarding;
  if (prompt !== undefined) {
    return async (input, ctx) => {
      const texts = Object.entries(input).map(([name, value]) => [
        name,
        typeof value === "string" ? value : JSON.stringify(value),
      ]);
      const params = { name: prompt, arguments: Object.fromEntries(texts) };
      return (await (await reach(ctx)).request(ctx, "prompts/get", params)).messages;
    };
  }
  if (tool === undefined) {
    return async (_input, ctx) => {
      const { contents } = await (await reach(ctx)).request(ctx, "resources/read", { uri: callOf(ctx).uri });
      return result({ content: (contents as ResourceContents[]).map((resource) => ({ type: "resource", resource })) });
    };
  }
  return async (input, ctx) => {
    const server = await reach(ctx);
    const kept = Object.entries(input).filter(([name]) => !forwarding.usedFields?.includes(name));
    const values = { config: ctx.config, principal: ctx.principal, input };
    const stated = forwarding.with && (fillValue(forwarding.with, values) as JsonObject);
    // A stated argument whose value is absent must not be taken from the caller instead.
    const statedNames =
      forwarding.with && "members" in forwarding.with ? forwarding.with.members.map(([name]) => name) : [];
    const args = { ...Object.fromEntries(kept.filter(([name]) => !statedNames.includes(name))), ...stated };
    return reshape(await server.call(ctx, tool, args), forwarding);
  };
};

async function reacherOf(module: UpstreamModule): Promise<(ctx: BackendContext) => Promise<Upstream>> {
  const folder = path.resolve(url.fileURLToPath(module.projectUrl), await module.home());
  const texts = [module.url, ...(module.command ?? []), ...Object.values({ ...module.env, ...module.headers })];
  return async (ctx) => {
    const values = { config: ctx.config, principal: ctx.principal };
    const access = module.command && sandboxOf(ctx);
    const policy = access?.sandbox.policyOfShared(module.sandbox, module.usedBy);
    const confined = policy && (await access!.sandbox.confine(policy, access!.call));
    // A session outlasts its tokens, and a later one may name another tenant.
    const key = module.key + identityIn(texts, values) + (confined?.root ?? "");
    const target = (): UpstreamTarget => targetOf(module, folder, values);
    if (module.auth) upstreamTokens.set(ctx, await ctx.token(module.auth));
    return sessionUpstream(ctx, key, module.name, target, async () => confined, filesOf(module.command, folder));
  };
}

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
function reshape(given: UpstreamResult, { output, keepContent }: Forwarding): unknown {
  const { content, structuredContent, isError } = given;
  if (isError) return result({ content, isError });
  if (!output) return result({ content, data: structuredContent });
  return keepContent && content.length > 0 ? result({ content, data: dataOf(given, output) }) : dataOf(given, output);
}

function dataOf({ content, structuredContent }: UpstreamResult, output: "object" | "wrapped"): unknown {
  if (structuredContent && (output === "object" || "result" in structuredContent))
    return output === "object" ? structuredContent : structuredContent.result;
  const text = content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
  try {
    return JSON.parse(withBigIntegersQuoted(text));
  } catch {
    return text;
  }
}
