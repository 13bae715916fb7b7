// What `generated/client.ts` stands on.
import type { Content, ToolResult } from "../call/content.js";
import { ToolError } from "../core/errors.js";

/** `Client` from `@modelcontextprotocol/sdk` or `@modelcontextprotocol/client`. */
export interface McpClient {
  callTool(params: { name: string; arguments?: Record<string, unknown> }): Promise<unknown>;
}

/** The result of a tool that declares no output. */
export interface PlainResult {
  /** The text blocks, joined. */
  text: string;
  content: Content[];
  structuredContent: Record<string, unknown> | undefined;
}

export async function callForContent(client: McpClient, name: string, input: object): Promise<PlainResult> {
  const result = (await client.callTool({ name, arguments: { ...input } })) as ToolResult;
  const text = result.content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
  if (!result.isError) return { text, content: result.content, structuredContent: result.structuredContent };
  const details = result._meta?.["toolwright/error"] as { code?: string; data?: unknown } | undefined;
  throw new ToolError(details ? text.replace(`\n${JSON.stringify(details)}`, "") : text, details);
}

/** `key` names the member that holds an output which is no object. */
export async function callForData<Output>(
  client: McpClient,
  name: string,
  input: object,
  key?: string,
): Promise<Output> {
  const { structuredContent } = await callForContent(client, name, input);
  if (!structuredContent)
    throw new Error(`${name} sent no structured content. Is this the server that the spec describes?`);
  return (key !== undefined && key in structuredContent ? structuredContent[key] : structuredContent) as Output;
}
