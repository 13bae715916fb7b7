// The words after a command's name, as its arguments.
import fs from "node:fs";
import { text } from "node:stream/consumers";
import { errorMessage, UsageError } from "../../contract/errors.js";
import { isObject, type JsonObject } from "../../contract/json.js";
import { readJson } from "../../contract/numerals.js";
import { didYouMean } from "../../contract/suggest.js";
import { readText } from "../../contract/schema/repair.js";
import type { Shape, Slot } from "../../contract/schema/shape.js";
import { ALIASES_KEYWORD } from "../../contract/schema/types.js";
import type { Field } from "./commands.js";

/** They may follow the command too, unless it has a field of the same name. */
export const SHELL_SWITCHES = ["json", "yaml", "yes", "help"];

export interface Parsed {
  given: JsonObject;
  switches: Set<string>;
  inputFile?: string;
}

/** `show_hidden` and `showHidden` are both `--show-hidden`. The name itself works too. */
export function flagOf({ name }: Pick<Field, "name">): string {
  return `--${name
    .replace(/([a-z\d])([A-Z])/g, "$1-$2")
    .replaceAll("_", "-")
    .toLowerCase()}`;
}

export function fieldFor(fields: readonly Field[], flag: string): Field | undefined {
  const wasCalledSo = ({ slot }: Field): boolean =>
    slot.shapes
      .flatMap((shape) => (shape.keyword(ALIASES_KEYWORD) ?? []) as string[])
      .some((name) => `--${name}` === flag || flagOf({ name }) === flag);
  return (
    fields.find((field) => `--${field.name}` === flag) ??
    fields.find((field) => flagOf(field) === flag) ??
    fields.find(wasCalledSo)
  );
}

export function isSwitch({ slot }: Field): boolean {
  return slot.admits(true) && !slot.admits("") && !slot.admits(1);
}

export function listShape(slot: Slot): Shape | undefined {
  return slot.shapes.find((shape) => shape.types?.includes("array"));
}

/** `positions` names the fields that bare words go to. A last one that is a list takes all that remain. */
export function parseArguments(
  fields: readonly Field[],
  positions: readonly string[],
  words: readonly string[],
): Parsed {
  const texts = new Map<Field, string[]>();
  const add = (field: Field, value: string): unknown => texts.set(field, [...(texts.get(field) ?? []), value]);
  const parsed: Parsed = { given: {}, switches: new Set() };
  const bare: string[] = [];
  for (let i = 0; i < words.length; i++) {
    const word = words[i]!;
    if (word === "--") {
      bare.push(...words.slice(i + 1));
      break;
    }
    if (word === "-h") parsed.switches.add("help");
    else if (!/^--|^-[a-z]/i.test(word)) bare.push(word);
    else {
      const [, flag = word, inline] = /^([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
      const value = (): string => {
        const next = inline ?? words[++i];
        if (next !== undefined && (inline !== undefined || !/^--[a-z]/i.test(next))) return next;
        throw new UsageError(`${flag} needs a value. For one that starts with --, write ${flag}=VALUE.`);
      };
      const field = fieldFor(fields, flag);
      const negated = flag.startsWith("--no-") ? fieldFor(fields, `--${flag.slice(5)}`) : undefined;
      if (field)
        add(
          field,
          isSwitch(field) && inline === undefined && !/^(true|false)$/.test(words[i + 1] ?? "") ? "true" : value(),
        );
      else if (negated && isSwitch(negated) && inline === undefined) add(negated, "false");
      else if (flag === "--input") parsed.inputFile = value();
      else if (SHELL_SWITCHES.includes(flag.slice(2)) && inline === undefined) parsed.switches.add(flag.slice(2));
      else {
        const known = [...fields.map(flagOf), ...[...SHELL_SWITCHES, "input"].map((name) => `--${name}`)];
        throw new UsageError(
          `Unknown flag ${flag}.${didYouMean(flag, known) || " The server's own flags go before the command."}`,
        );
      }
    }
  }
  if (parsed.switches.has("help")) return parsed;
  const open = positions
    .map((name) => fields.find((field) => field.name === name)!)
    .filter((field) => !texts.has(field));
  for (const [index, word] of bare.entries()) {
    const last = open.at(-1);
    const field = open[index] ?? (last && listShape(last.slot) ? last : undefined);
    if (!field)
      throw new UsageError(
        `"${word}" is one word too many. Name its field, as in --field VALUE, and quote text with spaces.`,
      );
    add(field, word);
  }
  parsed.given = Object.fromEntries(Array.from(texts, ([field, all]) => [field.name, readValues(field, all)]));
  return parsed;
}

export function readValues(field: Field, texts: readonly string[]): unknown {
  const [first = ""] = texts;
  const list = listShape(field.slot);
  const whole = readOne(field.slot, first);
  if (texts.length === 1 && (!list || field.slot.admits(whole))) return whole;
  if (!list && isSwitch(field)) return readOne(field.slot, texts.at(-1)!);
  if (!list) throw new UsageError(`${flagOf(field)} is given ${texts.length} times, and takes one value.`);
  return texts.map((each, index) => readOne(list.element(index), each));
}

function readOne(slot: Slot, word: string): unknown {
  const takesAnything = slot.shapes.some((shape) => !shape.types && !shape.values);
  try {
    if (takesAnything && /^[[{]/.test(word)) return readJson(word);
  } catch {
    // Then it is text.
  }
  return readText(slot, word);
}

/** All arguments: those in `--input`, overridden by those on the line. */
export async function withInputFile({ given, inputFile }: Parsed): Promise<JsonObject> {
  if (inputFile === undefined) return given;
  let all: unknown;
  try {
    const json = inputFile === "-" ? await text(process.stdin) : fs.readFileSync(inputFile, "utf8");
    all = readJson(json.replace(/^\ufeff/, ""));
  } catch (error) {
    throw new UsageError(`--input ${inputFile} cannot be read as JSON: ${errorMessage(error)}`);
  }
  if (!isObject(all)) throw new UsageError(`--input ${inputFile} must hold a JSON object of arguments.`);
  return { ...all, ...given };
}
