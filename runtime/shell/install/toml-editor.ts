import { getOwn, type JsonObject } from "../../contract/json.js";
import type { Editor } from "./editor.js";

/** Works on whole statements, and lets the parser say where each ends, so that comments and layout stay. */
export async function tomlEditor(): Promise<Editor> {
  const toml = await import("smol-toml");
  const parse = (text: string): JsonObject => toml.parse(text, { integersAsBigInt: "asNeeded" });

  /** Each statement's lines, with what they mean by themselves and the header that they stand under. */
  const statementsOf = (text: string): { text: string; data: JsonObject; header: JsonObject; isHeader: boolean }[] => {
    const statements = [];
    let [held, header] = ["", {} as JsonObject];
    for (const line of text.split(/(?<=\n)/)) {
      held += line;
      try {
        const data = parse(held);
        const isHeader = held.trimStart().startsWith("[");
        if (isHeader) header = data;
        statements.push({ text: held, data, header, isHeader });
        held = "";
      } catch {
        // The statement goes on in the next line.
      }
    }
    return statements;
  };

  return {
    parse(text) {
      try {
        return parse(text);
      } catch (cause) {
        if (!(cause instanceof toml.TomlError)) throw cause;
        throw new Error(`${cause.message.split("\n")[0]} at line ${cause.line}`, { cause });
      }
    },
    set(text, key, name, members) {
      const eol = text.includes("\r\n") ? "\r\n" : "\n";
      const lines = toml.stringify(members).trim().replaceAll("\n", eol) + eol;
      const statements = statementsOf(text);
      const isOwn = ({ header }: (typeof statements)[number]): boolean =>
        JSON.stringify(header) === JSON.stringify({ [key]: { [name]: {} } });
      if (!statements.some(isOwn))
        return `${text}${/[^\n]$/.test(text) ? eol : ""}${text === "" ? "" : eol}[${key}.${name}]${eol}${lines}`;
      const edited = statements.map((statement) => {
        if (!isOwn(statement)) return statement.text;
        if (statement.isHeader) return statement.text.replace(/(\r?\n)?$/, eol) + lines;
        return Object.keys(statement.data).some((member) => member in members) ? "" : statement.text;
      });
      return edited.join("");
    },
    remove(text, key, name) {
      const kept: string[] = [];
      for (const statement of statementsOf(text)) {
        const isOwn =
          getOwn(getOwn(statement.header, key), name) !== undefined && Object.keys(statement.data).length > 0;
        if (!isOwn) kept.push(statement.text);
        else if (statement.isHeader && kept.at(-1)?.trim() === "") kept.pop();
      }
      return kept.join("");
    },
  };
}
