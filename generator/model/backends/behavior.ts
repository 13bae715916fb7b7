// What a backend does, as catalog.json records it for `diff`. A spec's text may hold a credential, and a catalog is
// passed around, so only what names the target is spelled out.
import path from "node:path";
import { isObject, type Placeholder, toPosix } from "toolwright/internal/compiler";
import { contentHash } from "../../shared/files.js";
import type { Scope } from "../scope.js";

/** Each part is text, under the words that a message calls it by. */
export type Parts = Record<string, string | undefined>;

export interface Behavior {
  /** The operation that the tool's hints vouch for. */
  target: Parts;
  details: Parts;
}

/** Not even a digest is kept of these, since a weak password can be guessed from one. */
const CREDENTIAL_NAME = /auth(?!or(?!iz))|token|secret|passw|key$|cookie|credential/i;
const SUBCOMMAND = /^[a-z][a-z-]{0,19}$/;

/** A digest of a part of a plan, and then its placeholders, so that a renamed argument can be told from other changes. */
export function digestOf(part: unknown): string | undefined {
  if (part === undefined) return undefined;
  const placeholders: string[] = [];
  const text = JSON.stringify(part, (key, value: unknown) => {
    // A `value` is the spec's own data, whatever it looks like.
    if (key === "value" && isObject(value) && !isTemplate(value)) return JSON.stringify(value);
    if (isPlaceholder(value)) return void placeholders.push(spell(value));
    // A member of a body.
    const isCredential = key === "members" && Array.isArray(value);
    return isCredential ? (value as [string, unknown][]).map(([name, each]) => [name, guarded(name, each)]) : value;
  });
  return [`#${contentHash(text ?? "").slice(0, 8)}`, ...placeholders].join(" ");
}

/** A part for each header, variable or parameter. */
export function namedParts(noun: string, entries: Iterable<readonly [string, unknown]> = []): Parts {
  return Object.fromEntries(
    Array.from(entries, ([name, value]) => [`${noun} ${name}`, digestOf(guarded(name, value))]),
  );
}

export function placeholdersIn(part: unknown): Placeholder[] {
  if (isPlaceholder(part)) return [part];
  return typeof part === "object" && part !== null ? Object.values(part).flatMap(placeholdersIn) : [];
}

/** Without a user, a password or a query. A long code in it, as a webhook has, gives way to its digest. */
export function addressOf(url: unknown): string {
  return textOf(url)
    .replace(/[?#].*/s, "")
    .replace(/(?<=^|\/\/)[^/]*@/, "")
    .replace(/[\w-]{20,}/g, (run) => (/\d/.test(run) ? `#${contentHash(run).slice(0, 8)}` : run));
}

/** A command line, whose files lie in `folder`. Its fixed words say what is run, and the others with what. */
export function commandLineOf(scope: Scope, folder: string, written: readonly unknown[] = []): Behavior {
  const words = written.map((word) => (isFile(word) ? { file: fileIn(scope, folder, word.file) } : word));
  const isNaming = (word: unknown, index: number): boolean =>
    index === 0 || isFile(word) || (typeof word === "string" && SUBCOMMAND.test(word));
  const end = [...words, undefined].findIndex((word, index) => index === words.length || !isNaming(word, index));
  const rest = words.slice(end).map((word, index, all) => {
    const option = /^(-[\w-]+)=/.exec(textOf(word))?.[1];
    if (typeof word === "string" && option && CREDENTIAL_NAME.test(option)) return option;
    const before = textOf(all[index - 1]);
    return typeof word === "string" && /^-[\w-]+$/.test(before) && CREDENTIAL_NAME.test(before) && !word.startsWith("-")
      ? ""
      : word;
  });
  const isFixed = (word: unknown): boolean => typeof word === "string" || isFile(word);
  return {
    target: {
      program: words.slice(0, end).map(textOf).join(" ") || undefined,
      "fixed arguments": rest.some(isFixed) ? digestOf(rest.filter(isFixed)) : undefined,
    },
    details: { arguments: rest.every(isFixed) ? undefined : digestOf(rest.map((word) => (isFixed(word) ? 0 : word))) },
  };
}

/** From the root of its package, so that moving the spec changes nothing. */
export function fileIn({ specs }: Scope, folder: string, file: string): string {
  return toPosix(path.relative(specs.root, path.resolve(folder, file)));
}

export function isFile(word: unknown): word is { file: string } {
  return isObject(word) && typeof word.file === "string";
}

function guarded(name: string, value: unknown): unknown {
  return CREDENTIAL_NAME.test(name) ? placeholdersIn(value) : value;
}

function textOf(text: unknown): string {
  if (typeof text === "string") return text;
  if (Array.isArray(text)) return text.map(textOf).join("");
  if (isPlaceholder(text)) return spell(text);
  return isFile(text) ? text.file : isObject(text) ? textOf(text.text) : "";
}

function isTemplate(value: object): boolean {
  return /^(value|text|items|members)$/.test(Object.keys(value).join());
}

function isPlaceholder(value: unknown): value is Placeholder {
  return isObject(value) && typeof (value.field ?? value.setting ?? value.principal) === "string";
}

function spell(part: Placeholder): string {
  if ("field" in part) return `{${"keepsSlashes" in part ? "+" : ""}${part.field}}`;
  return "setting" in part ? `{config.${part.setting}}` : `{principal.${part.principal}}`;
}
