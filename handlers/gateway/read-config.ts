// A host's list of servers as data, in whichever syntax it is written.
import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import iconv from "iconv-lite";
import { badConfig } from "./values.js";

export type Syntax = "json" | "toml" | "yaml" | "edn";

export async function readConfig(file: string): Promise<{ syntax: Syntax; data: unknown }> {
  const text = readText(file);
  const extension = path.extname(file).toLowerCase();
  const syntax = ({ ".toml": "toml", ".yaml": "yaml", ".yml": "yaml", ".edn": "edn" } as const)[extension] ?? "json";
  try {
    return { syntax, data: text.trim() ? await PARSERS[syntax](text) : undefined };
  } catch (error) {
    throw unreadable(file, error);
  }
}

export function readText(file: string): string {
  try {
    const bytes = fs.readFileSync(file);
    // The library never fails, and a token with a replaced character would be wrong unseen.
    if (!isUtf8(bytes) && !bytes.includes(0)) throw new Error("it is neither UTF-8 nor UTF-16. Save it as UTF-8.");
    // Any encoding may be the default, though the types list only two.
    return iconv.decode(bytes, "utf-16", { defaultEncoding: "utf-8" as never });
  } catch (error) {
    throw unreadable(file, error);
  }
}

function unreadable(file: string, error: unknown): Error {
  return badConfig(`${file} cannot be read: ${(error as Error).message}`);
}

/** The line itself is never quoted, since it may hold a secret. */
function faultAt(text: string, offset: number, cause: string): Error {
  const lines = text.slice(0, offset).split("\n");
  return new Error(`line ${lines.length}, column ${lines.at(-1)!.length + 1}: ${cause}`);
}

const PARSERS: Record<Syntax, (text: string) => Promise<unknown>> = {
  async json(text) {
    const { parse, printParseErrorCode } = await import("jsonc-parser/lib/esm/main.js");
    const errors: Parameters<typeof parse>[1] = [];
    const data: unknown = parse(text, errors, { allowTrailingComma: true });
    if (errors[0]) throw faultAt(text, errors[0].offset, printParseErrorCode(errors[0].error));
    return data;
  },
  async toml(text) {
    const { parse, TomlError } = await import("smol-toml");
    try {
      return parse(text, { integersAsBigInt: "asNeeded" });
    } catch (error) {
      throw error instanceof TomlError
        ? new Error(`line ${error.line}, column ${error.column}: ${error.message.split("\n")[0]}`)
        : error;
    }
  },
  async yaml(text) {
    // Every value is text, so that an argument such as 1.10 or 0755 stays as it is written.
    const document = (await import("yaml")).parseDocument(text, {
      schema: "failsafe",
      merge: true,
      prettyErrors: false,
    });
    const [fault] = document.errors;
    if (fault) throw faultAt(text, fault.pos[0], fault.message);
    return document.toJS();
  },
  async edn(text) {
    checkBrackets(text);
    return (await import("edn-data")).parseEDNString(text, {
      mapAs: "object",
      keywordAs: "string",
      listAs: "array",
      setAs: "array",
    });
  },
};

/** The EDN library reads unbalanced text without complaint. */
function checkBrackets(text: string): void {
  const open: RegExpExecArray[] = [];
  for (const token of text.matchAll(/"(?:\\.|[^"\\])*"|;.*|\\.|[()[\]{}"]/g)) {
    const [mark] = token;
    if (mark === '"') throw faultAt(text, token.index, "this string is not closed");
    if ("([{".includes(mark)) open.push(token);
    else if (")]}".includes(mark) && open.pop()?.[0] !== "([{"[")]}".indexOf(mark)])
      throw faultAt(text, token.index, `"${mark}" closes nothing`);
  }
  if (open.length > 0) throw faultAt(text, open.at(-1)!.index, `"${open.at(-1)![0]}" is not closed`);
}
