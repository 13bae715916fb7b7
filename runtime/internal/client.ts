// What `generated/client.ts` stands on.
import type { Content, ToolResult } from "../contract/content.js";
import { readFailure } from "../contract/failure-text.js";
import { wholeResult } from "../contract/kept-result.js";
import { ToolError } from "../contract/errors.js";
import { LONGEST_TIMER_MS } from "../core/options.js";

/** `Client` from `@modelcontextprotocol/sdk` or `@modelcontextprotocol/client`. */
export interface McpClient {
  callTool(params: { name: string; arguments?: Record<string, unknown> }): Promise<unknown>;
}

/** The SDK's own request options. */
export interface CallOptions {
  signal?: AbortSignal;
  /** Milliseconds. By default the client waits for as long as the server's own deadline allows. */
  timeout?: number;
  onprogress?: (progress: { progress: number; total?: number; message?: string }) => void;
}

export interface InSession {
  /** A session handle. With none, the call uses the connection's session or the caller's default one. */
  session?: string;
}

/** The result of a call with an `outputFile`. */
export interface SavedResult extends InSession {
  outputFile: { path: string; size: number };
}

/** The result of a tool that declares no output. */
export interface PlainResult {
  /** The text blocks, joined. */
  text: string;
  content: Content[];
  structuredContent: Record<string, unknown> | undefined;
}

async function send(
  client: McpClient,
  name: string,
  input: object | undefined,
  given?: CallOptions,
): Promise<PlainResult> {
  const options = { timeout: LONGEST_TIMER_MS, ...given };
  // SDK 1.x takes an optional schema before the options, which leaves its method with one counted parameter.
  const rest = client.callTool.length === 1 ? [undefined, options] : [options];
  const callTool: McpClient["callTool"] = (params) => client.callTool(params, ...(rest as []));
  const result = await wholeResult((await callTool({ name, arguments: { ...input } })) as ToolResult, name, callTool);
  const text = result.content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
  if (!result.isError) return { text, content: result.content, structuredContent: result.structuredContent };
  const { message, details } = readFailure(text, result._meta);
  throw new ToolError(message, details);
}

/** What a method gives back: the whole result, its structured content, or the `result` member of that. */
export type Answer = "content" | "data" | "result";

export async function call<Output>(
  client: McpClient,
  name: string,
  input: object | undefined,
  answer: Answer,
  options?: CallOptions,
): Promise<Output> {
  const result = await send(client, name, input, options);
  const data = result.structuredContent;
  const isSaved = input !== undefined && "outputFile" in input && data?.outputFile !== undefined;
  if (answer === "content" && !isSaved) return result as Output;
  if (!data) throw new Error(`${name} sent no structured content. Is this the server that the spec describes?`);
  return (answer === "result" && !isSaved ? data.result : data) as Output;
}
