// What another server offers beside tools.
import { type Content, result, ToolError } from "toolwright/runtime";
import type * as types from "../../generated/types.js";
import { type GatewayContext, reach } from "./connections.js";

type Embedded = Extract<Content, { type: "resource" }>["resource"];

async function request<Reply>(ctx: GatewayContext, name: string, method: string, params: object): Promise<Reply> {
  const { upstream, timeoutSeconds } = await reach(ctx, name);
  return (await upstream.request(ctx, method, { ...params }, timeoutSeconds)) as Reply;
}

export const resources: types.McpResourcesHandler = async ({ server }, ctx) => {
  const { upstream } = await reach(ctx, server);
  const [plain, templates] = await Promise.all([upstream.list("resources"), upstream.list("resourceTemplates")]);
  return { server, resources: plain, templates };
};

export const prompts: types.McpPromptsHandler = async ({ server }, ctx) => ({
  server,
  prompts: await (await reach(ctx, server)).upstream.list("prompts"),
});

export const readResource: types.McpReadResourceHandler = async ({ server, uri }, ctx) => {
  const { contents } = await request<{ contents: Embedded[] }>(ctx, server, "resources/read", { uri });
  return result({ content: contents.map(asBlock), data: { server, contents } });
};

/** Hosts show a model text and pictures, and many drop an embedded resource. */
function asBlock(resource: Embedded): Content {
  if ("text" in resource) return { type: "text", text: resource.text };
  const { blob, mimeType } = resource;
  return mimeType && /^image\/(png|jpeg|gif|webp)$/.test(mimeType)
    ? { type: "image", data: blob, mimeType }
    : { type: "resource", resource };
}

export const getPrompt: types.McpGetPromptHandler = async ({ server, prompt, args }, ctx) => {
  const { description, messages } = await request<{
    description?: string;
    messages: { role: string; content: Content }[];
  }>(ctx, server, "prompts/get", { name: prompt, arguments: asTexts(args) });
  return result({
    content: messages.flatMap(({ role, content }) =>
      content.type === "text" ? `${role}: ${content.text}` : [`${role}:`, content],
    ),
    data: { server, prompt, description, messages },
  });
};

export const complete: types.McpCompleteHandler = async ({ server, prompt, template, argument, value, args }, ctx) => {
  if ((prompt === undefined) === (template === undefined))
    throw new ToolError('Give either "prompt" or "template".', { code: "invalid-arguments" });
  const { completion } = await request<{ completion: { values: string[]; total?: number; hasMore?: boolean } }>(
    ctx,
    server,
    "completion/complete",
    {
      ref: prompt === undefined ? { type: "ref/resource", uri: template } : { type: "ref/prompt", name: prompt },
      argument: { name: argument, value },
      context: { arguments: asTexts(args) },
    },
  );
  return { values: completion.values, total: completion.total, has_more: completion.hasMore };
};

/** The protocol has only text for these, and a model sends a number as a number. */
function asTexts(args: Record<string, unknown>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(args).map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]),
  );
}
