// What the server and the typed client agree on about a result that was cut.
import { type Content, dataJson, plainText, type ToolResult } from "./content.js";
import { errorMessage, ToolError } from "./errors.js";
import { readFailure } from "./failure-text.js";
import { getOwn, type JsonObject } from "./json.js";
import { readJson, writeJson } from "./numerals.js";

/** In the `_meta` of a cut result. Its handle reads the packed result, whatever names `_more` and the tool have. */
export const MORE_META = "toolwright/more";

/** Whether the first block is the structured content again, as it mostly is. */
export function repeatsData({ content }: ToolResult, json: string | undefined): boolean {
  return json !== undefined && getOwn(content[0], "text") === json;
}

export function packResult(result: ToolResult): string {
  const isRepeated = repeatsData(result, dataJson(result));
  return writeJson(isRepeated ? { ...result, content: [null, ...result.content.slice(1)] } : result);
}

export function unpackResult(json: string): ToolResult {
  const result = readJson(json) as Omit<ToolResult, "content"> & { content: (Content | null)[] };
  return {
    ...result,
    content: result.content.map((block) => block ?? plainText(dataJson(result))),
  };
}

/** The result as it was before any cut, read from the server page by page. */
export async function wholeResult(
  result: ToolResult,
  name: string,
  callTool: (params: { name: string; arguments: JsonObject }) => Promise<unknown>,
): Promise<ToolResult> {
  const more = result._meta?.[MORE_META] as { tool: string; handle: string } | undefined;
  if (!more) return result;
  let packed = "";
  try {
    for (let offset: unknown = 0; offset !== undefined; ) {
      const page = (await callTool({ name: more.tool, arguments: { handle: more.handle, offset } })) as ToolResult;
      if (page.isError) throw new Error(readFailure(getOwn(page.content[0], "text") as string, page._meta).message);
      packed += page.structuredContent!.text as string;
      offset = page.structuredContent!.next_offset;
    }
  } catch (cause) {
    // The beginning of an error says more than a second error would.
    if (result.isError) return result;
    const message = `${name} succeeded, but only the beginning of its result arrived. ${errorMessage(cause)}`;
    throw new ToolError(message, { code: "result-lost", cause });
  }
  return unpackResult(packed);
}
