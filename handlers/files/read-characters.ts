import fs from "node:fs";
import { ToolError } from "toolwright/runtime";
import { advance } from "../shared/characters.js";

export interface Page {
  text: string;
  /** In characters, as are offsets. */
  length: number;
  skipped: number;
  hasMore: boolean;
}

/** Reads only as far as the page reaches, so that a file of any size can be paged through. */
export async function readCharacters(
  file: string,
  shown: string,
  offset: number,
  limit: number,
  signal: AbortSignal,
): Promise<Page> {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  const page = { text: "", length: 0, skipped: 0, hasMore: false };
  const decode = (bytes?: Buffer): string => {
    if (bytes?.includes(0))
      throw new ToolError(`"${shown}" is a binary file, or UTF-16. Only UTF-8 text can be read.`, { code: "not-text" });
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch (cause) {
      throw new ToolError(`"${shown}" is not UTF-8 text. It is binary, or in another encoding.`, {
        code: "not-text",
        cause,
      });
    }
  };
  for await (const bytes of fs.createReadStream(file, { signal })) {
    const text = decode(bytes as Buffer);
    const skip = advance(text, 0, offset - page.skipped);
    const take = advance(text, skip.end, limit - page.length);
    page.skipped += skip.count;
    page.length += take.count;
    page.text += text.slice(skip.end, take.end);
    if (take.end < text.length) return { ...page, hasMore: true };
  }
  decode();
  return page;
}

/** As much of the page as takes no more bytes than this in JSON, and at least a character, so that paging ends. */
export function pageWithin(page: Page, bytes: number): Page {
  let [end, length, left] = [0, 0, bytes];
  for (const character of page.text) {
    left -= Buffer.byteLength(JSON.stringify(character)) - 2;
    if (left < 0 && length > 0) return { ...page, text: page.text.slice(0, end), length, hasMore: true };
    end += character.length;
    length++;
  }
  return page;
}
