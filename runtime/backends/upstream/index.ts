// The `upstream:` backend.
import path from "node:path";
import url from "node:url";
import { fillLaunchList, fillLaunchMap, fillLaunchText } from "../../pool/launch-text.js";
import { fillValue } from "../../contract/placeholders.js";
import { result } from "../../contract/content.js";
import type { Backend } from "../backend.js";
import type { UpstreamModule, ValueTemplate } from "../../contract/definition.js";
import { ToolError } from "../../contract/errors.js";
import type { JsonObject } from "../../contract/json.js";
import type { UpstreamTarget } from "./connect.js";
import { upstreamFor } from "./of-session.js";
import type { UpstreamResult } from "./upstream.js";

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
  return async (input, ctx) => {
    const { config } = ctx;
    const server = upstreamFor(ctx, module.key, module.name, () => targetOf(module, folder, config));
    const kept = Object.entries(input).filter(([name]) => !forwarding.usedFields?.includes(name));
    const stated = forwarding.with && (fillValue(forwarding.with, { input, config }) as JsonObject);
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
  config: JsonObject,
): UpstreamTarget {
  if (command) return { command: fillLaunchList(command, folder, config), env: fillLaunchMap(env, config) };
  const filled = fillLaunchText(address!, folder, config);
  if (!filled || !/^https?:\/\//.test(filled) || !URL.canParse(filled))
    throw new ToolError(`The settings give ${name} no valid http(s) URL.`, { code: "upstream-failed" });
  return { url: filled, headers: fillLaunchMap(headers, config) };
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
