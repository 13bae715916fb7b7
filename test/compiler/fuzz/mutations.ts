// Damage to real documents, as text and as data.
import { setOwn } from "toolwright/internal/compiler";

const SYNTAX = [
  `: - ? , [ ] { } # & * ! | > ' " % @ \` \\ ~ $ < ( )`.split(" "),
  ["\n", "\t", " ", "\r", "\0", "\u0085", "\u2028", "\ufeff", "😀", "\n---\n", "\n...\n", "%YAML 1.1\n", "? [a]\n"],
  ["&a ", "*a", "<<: *a\n", "<<: ", "!!binary ", "!!set ", "!!str ", "!!int ", "!x ", "|+\n", ">2-\n"],
  ['"\\ud800"', '"\\0"', "null", "1e999", "-0", ".nan", "0x1F", "99999999999999999999"],
  ["__proto__", "constructor", "[]", "{}", "{a}"],
].flat();

export const ODD_TEXTS = [
  ["", " ", "a", "0", "-1", "é", "😀", "\ud800", "a\0b", "a\nb", "a\u2028b"],
  ["*/", "`${a}`", "$&", "\\", '"', "'", "%", "%zz"],
  ["__proto__", "constructor", "toString", "hasOwnProperty", "then", "default", "length", "session", "outputFile"],
  ["#", "#/", "#/$defs/a", "~", "a/b", "a.b", "a?", "?", "{a}", "{{a}}", "{config.a}", "(", "[", "a#b"],
  "x".repeat(300),
].flat();

const ODD_VALUES = [
  [null, true, false, 0, -1, 0.5, 1e21, 2 ** 53, 1e-300, [], {}, [[]], [null], [{}], { a: null }, { literal: {} }],
  [{ $ref: "#" }, { type: [] }, ["a", "a"], "string", "object", "array", "any[]"],
].flat();

export function mutateText(chance, original) {
  let text = original;
  for (let count = 1 + chance.below(3); count > 0; count--) {
    const at = chance.below(text.length);
    const lines = text.split("\n");
    const line = chance.below(lines.length);
    const splice = (length, added) => text.slice(0, at) + added + text.slice(at + length);
    const withLines = (length, ...added) => lines.toSpliced(line, length, ...added).join("\n");
    text = chance.either(
      () => splice(chance.below(3), chance.pick(SYNTAX)),
      () => splice(0, chance.pick(SYNTAX).repeat(chance.pick([2, 150, 5000]))),
      () => splice(chance.below(20), ""),
      () => text.slice(0, at),
      () => withLines(1),
      () => withLines(chance.below(2), chance.pick(lines)),
      () => withLines(1, lines[line].replace(/^ ? ?/, chance.pick(["", "    "]))),
      () =>
        withLines(
          1,
          lines[line].replace(/: .*/, () => `: ${chance.pick(SYNTAX)}`),
        ),
      () => withLines(1, lines[line].replace(/:( |$)/, chance.pick([": &a ", ": *a #"]))),
    );
  }
  return text;
}

/** `keys` are those that mean something in this kind of document. */
export function mutateData(chance, original, keys) {
  const root = { document: structuredClone(original) };
  for (let count = 1 + chance.below(3); count > 0; count--) {
    const places = placesIn(root);
    const [holder, key] = chance.pick(places);
    const [otherHolder, otherKey] = chance.pick(places);
    const other = structuredClone(otherHolder[otherKey]);
    const odd = () => structuredClone(chance.pick(chance.pick([ODD_VALUES, ODD_TEXTS])));
    const put = (name, value) => (Array.isArray(holder) ? holder.push(value) : setOwn(holder, name, value));
    const take = () => {
      const value = holder[key];
      if (Array.isArray(holder)) holder.splice(Number(key), 1);
      else if (holder !== root) delete holder[key];
      return value;
    };
    chance.either(
      take,
      () => setOwn(holder, key, odd()),
      () => setOwn(holder, key, other),
      () => setOwn(holder, key, chance.pick([[holder[key]], otherKey])),
      () => put(chance.pick(chance.pick([keys, ODD_TEXTS])), take()),
      () => put(chance.pick(keys), odd()),
      () => put(otherKey, other),
    );
  }
  return root.document;
}

function placesIn(holder) {
  if (typeof holder !== "object" || holder === null) return [];
  return Object.keys(holder).flatMap((key) => [[holder, key], ...placesIn(holder[key])]);
}

/** Every key of the mappings in some data. */
export function keysIn(data) {
  return [...new Set(placesIn(data).flatMap(([holder, key]) => (Array.isArray(holder) ? [] : key)))];
}
