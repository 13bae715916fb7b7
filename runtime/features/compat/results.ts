// Results in a form of which a host passes all to its model.
import { dataJson, plainText, type ToolResult } from "../../contract/content.js";
import { isObject } from "../../contract/json.js";
import { type Compat, hidesText } from "./profiles.js";

/** Larger data would be a second copy of the text, and could take a result past what the host keeps. */
const MAX_REPEATED_CHARACTERS = 2000;
/** opencode cuts a result of over 2,000 lines, however few bytes it has. The notice of a cut may still be added. */
const OPENCODE_LINES = 1990;

/** `hasApp` tells whether a page reads the structured content. */
export async function adaptResult(
  result: ToolResult,
  profile: Compat,
  hasApp: () => Promise<boolean>,
): Promise<ToolResult> {
  if (profile === "gemini") return withObjectData(result);
  if (profile === "opencode") return withFewLines(result);
  const { content, structuredContent } = result;
  const isDataAlone = content.length <= 1 && content.every(({ type }) => type === "text");
  return hidesText(profile) && structuredContent && !isDataAlone && !(await hasApp()) ? withDataAsText(result) : result;
}

function withDataAsText(whole: ToolResult): ToolResult {
  const { structuredContent: _data, ...result } = whole;
  const json = dataJson(whole);
  const texts = result.content.flatMap((block) => (block.type === "text" ? block.text : []));
  const isSaid = texts.includes(json) || (result.content[0]?.type === "text" && json.length > MAX_REPEATED_CHARACTERS);
  return isSaid ? result : { ...result, content: [...result.content, plainText(json)] };
}

/** Gemini CLI takes a first text that is JSON for structured content, and then fails the call unless that is an object. */
function withObjectData(result: ToolResult): ToolResult {
  const [first] = result.content;
  if (result.structuredContent || result.isError || first?.type !== "text") return result;
  try {
    return isObject(JSON.parse(first.text)) ? result : { ...result, structuredContent: { result: first.text } };
  } catch {
    return result;
  }
}

function withFewLines(result: ToolResult): ToolResult {
  const linesOf = (text: string): number => text.split("\n", OPENCODE_LINES + 1).length;
  // It puts an empty line between two blocks.
  const lines = result.content.reduce((sum, block) => sum + (block.type === "text" ? linesOf(block.text) + 1 : 0), -1);
  if (lines <= OPENCODE_LINES) return result;
  const content = result.content.map((block) =>
    block.type === "text" && block.text.includes("\n") ? plainText(JSON.stringify({ text: block.text })) : block,
  );
  return { ...result, content };
}
