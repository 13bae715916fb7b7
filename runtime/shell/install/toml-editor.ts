import { getOwn, isObject, type JsonObject } from "../../contract/json.js";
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

  /** `key = value` for each. The library would give an object a header, which would end the entry's own table. */
  const pairsOf = (values: JsonObject): string[] =>
    Object.entries(values).map(
      ([key, value]) => `${/^[\w-]+$/.test(key) ? key : JSON.stringify(key)} = ${inline(value)}`,
    );
  const inline = (value: unknown): string => {
    if (Array.isArray(value)) return `[ ${value.map(inline).join(", ")} ]`;
    return isObject(value)
      ? `{ ${pairsOf(value).join(", ")} }`
      : toml.stringify({ value }).slice("value = ".length).trim();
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
      const statements = statementsOf(text);
      const under =
        (table: JsonObject) =>
        ({ header }: (typeof statements)[number]): boolean =>
          JSON.stringify(header) === JSON.stringify({ [key]: { [name]: table } });
      const linesOf = (values: JsonObject): string =>
        pairsOf(values)
          .map((pair) => pair + eol)
          .join("");
      // A member such as `env` may be a table with a header of its own.
      const tables = Object.keys(members).filter((member) => statements.some(under({ [member]: {} })));
      const direct = Object.fromEntries(Object.entries(members).filter(([member]) => !tables.includes(member)));
      const edited = statements.map((statement) => {
        const followedBy = (values: JsonObject): string => statement.text.replace(/(\r?\n)?$/, eol) + linesOf(values);
        const table = statement.isHeader && tables.find((member) => under({ [member]: {} })(statement));
        if (table) {
          const has = getOwn(getOwn(parse(text)[key], name), table);
          return followedBy(
            Object.fromEntries(
              Object.entries(members[table] as JsonObject).filter(([each]) => getOwn(has, each) === undefined),
            ),
          );
        }
        if (!under({})(statement)) return statement.text;
        if (statement.isHeader) return followedBy(direct);
        return Object.keys(statement.data).some((member) => member in direct) ? "" : statement.text;
      });
      if (!statements.some(under({})))
        edited.push(
          `${/[^\n]$/.test(text) ? eol : ""}${text === "" ? "" : eol}[${key}.${name}]${eol}${linesOf(direct)}`,
        );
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
