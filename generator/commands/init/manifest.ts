// A package.json, which is added to without a change to any other byte.
import fs from "node:fs";
import path from "node:path";
import { type Node, parseTree } from "jsonc-parser";
import { errorMessage, isObject, type JsonObject } from "toolwright/internal/compiler";

export interface Manifest {
  text: string;
  data: JsonObject;
}

export function readManifest(folder: string): Manifest | undefined {
  const file = path.join(folder, "package.json");
  if (!fs.existsSync(file)) return undefined;
  const text = fs.readFileSync(file, "utf8");
  try {
    const data: unknown = JSON.parse(text.trimStart());
    if (!isObject(data)) throw new Error("it holds no object");
    return { text, data };
  } catch (error) {
    throw new Error(`${file} cannot be read, so nothing was written: ${errorMessage(error)}`, { cause: error });
  }
}

/** Sets one entry of a section, such as a script. jsonc-parser's own `modify` would lay the lines around it out anew. */
export function withEntry(text: string, section: string, name: string, value: string): string {
  const root = parseTree(text.replace(/^\uFEFF/, " "))!;
  const holder = memberOf(root, section);
  if (!holder) return withEntry(append(text, root, 1, section, "{}"), section, name, value);
  if (holder.type !== "object") throw new Error(`"${section}" in package.json is no object, so nothing was written.`);
  const old = memberOf(holder, name);
  if (!old) return append(text, holder, 2, name, JSON.stringify(value));
  return text.slice(0, old.offset) + JSON.stringify(value) + text.slice(old.offset + old.length);
}

/** Of two with one name, the last counts. */
function memberOf(object: Node, name: string): Node | undefined {
  return object.children!.findLast(({ children }) => children![0]!.value === name)?.children![1];
}

function append(text: string, object: Node, depth: number, name: string, json: string): string {
  const [, lineEnd = "", indent = ""] = /^\s*\{\s*?(\r?\n)([ \t]*)"/.exec(text) ?? [];
  const member = `${JSON.stringify(name)}: ${json}`;
  const last = object.children!.at(-1);
  if (last) {
    const end = last.offset + last.length;
    const gap = text.slice(text.slice(0, last.offset).trimEnd().length, last.offset);
    return `${text.slice(0, end)},${gap}${member}${text.slice(end)}`;
  }
  const inside = lineEnd + indent.repeat(depth) + member + lineEnd + indent.repeat(depth - 1);
  return text.slice(0, object.offset + 1) + inside + text.slice(object.offset + object.length - 1);
}
