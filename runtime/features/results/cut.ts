// The reply that stands for a result which is too large. Hosts show a model the text or the data, so each is bounded.
import { type Content, dataJson, plainText, type ToolResult } from "../../contract/content.js";
import { getOwn, isObject, type JsonObject } from "../../contract/json.js";
import { readJson, writeJson } from "../../contract/numerals.js";
import { MORE_META, repeatsData } from "../../contract/kept-result.js";
import { bytesOf, jsonBytes, textWithin } from "../../contract/bytes.js";
import { valueWithin } from "./beginning.js";
import { jsonIn, textOf, VIEWS, wholeText } from "./views.js";

/** Of the bound, the share for the notice, and that for the short blocks after a long one, such as a session's handle. */
const SIDE_SHARE = 0.25;
const LONGEST_NOTICE = 600;

export interface Cutting {
  bound: number;
  id: string;
  /** The name of `read_result`. */
  reader: string;
  /** The name of `_more` beside this value. */
  fieldFor: (value: object) => string;
  /** Leaves out each member that its cut has made invalid. */
  keepValid: (data: JsonObject) => JsonObject;
  /** Why the rest cannot be read, if it cannot. */
  loss: string | undefined;
}

export function fits({ content, structuredContent: data }: ToolResult, bound: number): boolean {
  return bytesOf(wholeText(content)) <= bound && (!data || bytesOf(writeJson(data)) <= bound);
}

export function cutResult(result: ToolResult, cutting: Cutting): ToolResult {
  const { bound, id, reader } = cutting;
  const json = result.structuredContent && dataJson(result);
  const [first, ...others] = result.content;
  const isRepeated = repeatsData(result, json);
  const othersSize = bytesOf(wholeText(others));
  const side = Math.floor(bound * SIDE_SHARE);
  const noticeRoom = Math.min(side, LONGEST_NOTICE);
  const cuts: string[] = [];

  const isDataCut = json !== undefined && bytesOf(json) > (isRepeated && othersSize <= side ? 0 : bound);
  const dataMore = { handle: id + VIEWS.data, bytes: bytesOf(json ?? "") };
  const dataRoom = isRepeated ? bound - noticeRoom - Math.min(othersSize, side) - 2 : bound;
  // A copy as JSON has it, with no member that is undefined.
  const data = isDataCut ? cutObject(readJson(json) as JsonObject, dataRoom, dataMore, cuts, cutting) : undefined;

  let content: Content[];
  if (data && isRepeated && othersSize <= side)
    content = [{ ...first!, text: writeJson(data) } as Content, ...others, words(cuts, noticeRoom, cutting)];
  else {
    const size = bytesOf(wholeText(result.content));
    const notice = marker(dataMore, cuts, noticeRoom, cutting);
    content =
      size + bytesOf(textOf(notice)!) < bound
        ? [...result.content, notice]
        : cutContent(result, { handle: id + VIEWS.text, bytes: size }, noticeRoom, side, cutting);
  }
  const meta = { ...boundedMeta(result._meta, side), [MORE_META]: { tool: reader, handle: id + VIEWS.packed } };
  return { ...result, content, ...(data && { structuredContent: data }), _meta: meta };
}

interface More {
  handle: string;
  bytes: number;
}

function cutObject(
  whole: JsonObject,
  room: number,
  more: More,
  cuts: string[],
  { fieldFor, keepValid }: Pick<Cutting, "fieldFor" | "keepValid">,
): JsonObject {
  const added = { [fieldFor(whole)]: more };
  const beginning = valueWithin(whole, room - jsonBytes(added), cuts) as JsonObject;
  const valid = keepValid(beginning);
  for (const name of Object.keys(beginning)) {
    if (Object.hasOwn(valid, name)) continue;
    const others = cuts.filter((cut) => !cut.startsWith(`/${name} `) && !cut.startsWith(`/${name}/`));
    cuts.splice(0, Infinity, ...others, `/${name} is left out`);
  }
  return { ...valid, ...added };
}

function cutContent(result: ToolResult, more: More, noticeRoom: number, side: number, cutting: Cutting): Content[] {
  const { content } = result;
  const sizes = content.map((block) => (textOf(block) === undefined ? 0 : bytesOf(textOf(block)!) + 1));
  const code = result.isError ? getOwn(result._meta?.["toolwright/error"], "code") : undefined;
  // An error's code ends its text, and so would be lost.
  const cuts = typeof code === "string" ? [`the error's code is ${code}`] : [];
  const room = cutting.bound - noticeRoom - jsonBytes({ _more: more }) - 2;

  let [at, used] = [0, 0];
  while (at < content.length - 1 && used + sizes[at]! <= room) used += sizes[at++]!;
  let spare = Math.min(side, Math.max(0, room - used));
  const later = content.filter((_, index) => index > at && sizes[index]! <= spare && (spare -= sizes[index]!) >= 0);
  const left = room - used - bytesOf(wholeText(later)) - 2;

  const block = content[at]!;
  const value = at === 0 && block.type === "text" ? jsonIn(block.text) : undefined;
  if (isObject(value)) {
    const cut = cutObject(value, left, more, cuts, { ...cutting, keepValid: (data) => data });
    return [withText(block, JSON.stringify(cut)), ...later, words(cuts, noticeRoom, cutting)];
  }
  const text = value ? JSON.stringify(valueWithin(value, left, cuts)) : textWithin(textOf(block) ?? "", left);
  const beginning = block.type === "resource_link" || text === "" ? [] : [withText(block, text)];
  if (!value) cuts.unshift(`it goes on at offset ${used + bytesOf(wholeText(beginning))}`);
  return [...content.slice(0, at), ...beginning, ...later, marker(more, cuts, noticeRoom, cutting)];
}

function withText(block: Content, text: string): Content {
  return block.type === "resource"
    ? { ...block, resource: { ...block.resource, text } }
    : ({ ...block, text } as Content);
}

/** For a text that is no JSON object, and so has no place for `_more`. */
function marker(more: More, cuts: readonly string[], room: number, cutting: Cutting): Content {
  return plainText(`${textOf(words(cuts, room, cutting))!}\n${JSON.stringify({ _more: more })}`);
}

function words(cuts: readonly string[], room: number, { reader, loss }: Cutting): Content {
  const advice = loss ?? `${reader} has the rest.`;
  for (let count = Math.min(cuts.length, 10); count > 0; count--) {
    const text = `This result is cut: ${cuts.slice(0, count).join("; ")}${count < cuts.length ? "; …" : "."} ${advice}`;
    if (bytesOf(text) <= room) return plainText(text);
  }
  return plainText(textWithin(`This result is cut. ${advice}`, room));
}

/** Some hosts show a model the whole reply. An error's data is in the kept text too. */
function boundedMeta(meta: JsonObject | undefined, room: number): JsonObject | undefined {
  const details = meta?.["toolwright/error"];
  return details && jsonBytes(details) > room
    ? { ...meta, "toolwright/error": { code: getOwn(details, "code") } }
    : meta;
}
