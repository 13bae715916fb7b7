import { isUtf8 } from "node:buffer";
import iconv from "iconv-lite";

/** A file that a person has saved, in UTF-8 or UTF-16. */
export function decodeText(bytes: Buffer): string {
  // Any encoding may be the default, though the types list only two.
  const text = iconv.decode(bytes, "utf-16", { defaultEncoding: "utf-8" as never });
  // The library never fails. What is no text comes out with replacement characters, or as a binary file, with zeros.
  if (!isUtf8(bytes) && (bytes.includes(0) ? /[\0\p{Cs}]/u : /\uFFFD/).test(text))
    throw new Error("It is neither UTF-8 nor UTF-16. Save it as UTF-8.");
  return text;
}
