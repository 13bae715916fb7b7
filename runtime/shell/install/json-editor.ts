import type { Node, ParseError } from "jsonc-parser";
import { isObject } from "../../contract/json.js";
import type { Editor } from "./editor.js";

/** For JSON with comments and trailing commas. */
export async function jsonEditor(): Promise<Editor> {
  const jsonc = await import("jsonc-parser");
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const nodeAt = (text: string, path: string[]): Node | undefined => {
    const root = jsonc.parseTree(text, [], options);
    return root && jsonc.findNodeAtLocation(root, path);
  };

  /** The library's own removal takes the comments around a member with it. */
  const without = (text: string, path: string[]): string => {
    const member = nodeAt(text, path)!.parent!;
    const commaFrom = (offset: number): number | undefined => {
      const scanner = jsonc.createScanner(text, true);
      scanner.setPosition(offset);
      scanner.scan();
      return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
    };
    const siblings = member.parent!.children!;
    const before = siblings[siblings.indexOf(member) - 1];
    const end = member.offset + member.length;
    const comma = commaFrom(end) ?? (before && commaFrom(before.offset + before.length));
    const start =
      member.offset - /(\r?\n)?[ \t]*$/.exec(text.slice(Math.max(0, member.offset - 200), member.offset))![0].length;
    // A line comment before the member must not swallow what follows it.
    const isAlone = /^,?[ \t]*\r?\n/.test(text.slice(end));
    const from = isAlone ? start : member.offset;
    const edits = [
      { offset: from, length: end - from, content: "" },
      ...(comma === undefined ? [] : [{ offset: comma, length: 1, content: "" }]),
    ];
    return jsonc.applyEdits(text, edits);
  };

  /** An object that is there already gets its new keys one by one, and so keeps its comments. */
  const changes = (text: string, path: string[], value: unknown): { path: string[]; value: unknown }[] =>
    isObject(value) && nodeAt(text, path)?.type === "object"
      ? Object.entries(value).flatMap(([key, member]) =>
          nodeAt(text, [...path, key]) ? [] : { path: [...path, key], value: member },
        )
      : [{ path, value }];

  return {
    parse(text) {
      const errors: ParseError[] = [];
      const value: unknown = jsonc.parse(text, errors, options) ?? {};
      const [fault] = errors;
      if (fault)
        throw new Error(
          `${jsonc.printParseErrorCode(fault.error)} at line ${text.slice(0, fault.offset).split("\n").length}`,
        );
      if (!isObject(value)) throw new Error("it holds no object");
      return value;
    },
    set(text, key, name, members) {
      const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
      const formattingOptions = {
        insertSpaces: indent[0] === " ",
        tabSize: indent[0] === " " ? indent.length : 4,
        eol: text.includes("\r\n") ? "\r\n" : "\n",
      };
      const start = nodeAt(text, []) ? text : `${text}${/[^\n]$/.test(text) ? "\n" : ""}{}\n`;
      // Put first, a member cannot come between another and the comment at the end of that one's line.
      const how = { formattingOptions, getInsertionIndex: () => 0 };
      const edits = nodeAt(start, [key, name])
        ? Object.entries(members).flatMap(([member, value]) => changes(start, [key, name, member], value))
        : [{ path: [key, name], value: members }];
      return edits.reduce(
        (edited, { path, value }) => jsonc.applyEdits(edited, jsonc.modify(edited, path, value, how)),
        start,
      );
    },
    remove(text, key, name) {
      const edited = without(text, [key, name]);
      const holder = nodeAt(edited, [key])!;
      const isEmpty = /^\{\s*\}$/.test(edited.slice(holder.offset, holder.offset + holder.length));
      const rest = isEmpty ? without(edited, [key]) : edited;
      return /^\s*\{\s*\}\s*$/.test(rest) ? "" : rest;
    },
  };
}
