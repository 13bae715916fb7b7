// The formats of ajv-formats. Its patterns overflow the stack on megabytes of text, and that for `url` is quadratic.
import type { Format } from "ajv";
import { fullFormats } from "ajv-formats/dist/formats.js";

/** Only `byte`, `uri` and `uri-reference`, which carry files, may be longer. */
const LONGEST = 64 * 1024;
const UNCHECKED = ["binary", "password"];

type Test = (text: string) => boolean;

function testOf(format: unknown): Test {
  return format instanceof RegExp ? (text) => format.test(text) : (format as Test);
}

/** As ajv-formats has it, one line that is base64 is enough. */
function isBase64(text: string): boolean {
  for (const [line] of text.matchAll(/^[A-Za-z0-9+/]*={0,2}$/gm)) if (line.length % 4 === 0) return true;
  return false;
}

/** Far from its start, a URI is all path, query or fragment. */
function withAnyLength(test: Test): Test {
  return (text) =>
    text.length <= LONGEST
      ? test(text)
      : test(text.slice(0, LONGEST).replace(/%.?$/, "")) &&
        text.indexOf("#") === text.lastIndexOf("#") &&
        !/[^\w.~!$&'()*+,;=:@/?#%-]|%(?![\da-f]{2})/i.test(text.slice(LONGEST - 2));
}

function limited(format: unknown): Test {
  const test = testOf(format);
  return (text) => text.length <= LONGEST && test(text);
}

const { source, flags } = fullFormats.url as RegExp;
/** `\S+` covers a password too. */
const URL_PATTERN = new RegExp(source.replace(String.raw`\S+(?::\S*)?@`, String.raw`\S+@`), flags);

const OWN: Record<string, Test> = {
  byte: isBase64,
  uri: withAnyLength(testOf(fullFormats.uri)),
  "uri-reference": withAnyLength(testOf(fullFormats["uri-reference"])),
  // With a space at its end, the path would be read again for each "@".
  url: limited((text: string) => !/\s/.test(text) && URL_PATTERN.test(text)),
};

/** Those of strings are functions, since Ajv would copy a pattern into each validator. */
export const FORMATS: Record<string, Format> = Object.fromEntries(
  Object.entries(fullFormats).map(([name, format]) => {
    const { validate, type } = format as { validate?: unknown; type?: string };
    return [name, type === "number" || UNCHECKED.includes(name) ? format : (OWN[name] ?? limited(validate ?? format))];
  }),
);
