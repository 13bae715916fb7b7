// From a spec's list and a call's values to a program's argument list.
import path from "node:path";
import type { TextTemplate } from "../../contract/definition.js";
import { preview } from "../../contract/json.js";
import {
  asText,
  isAbsent,
  isFromCaller,
  MOST_REPEATED,
  nameOf,
  type Placeholder,
  refuseValue,
  type Values,
  valueOf,
} from "../../contract/placeholders.js";
import type { CommandElement } from "./plan.js";

/** What the system keeps for each word besides its text: a pointer and a terminator. */
const WORD_OVERHEAD = 9;

export class ArgumentList {
  readonly words: string[] = [];
  #areOptionsOver = false;
  #size = 0;

  constructor(
    private readonly folder: string,
    private readonly mayStartWithDash: readonly string[],
  ) {}

  add(elements: readonly CommandElement[], values: Values): this {
    for (const element of elements) {
      if (isPlain(element)) this.#addPlain(element);
      else if ("when" in element) {
        const value = valueOf(element.when, values);
        const holds = !isAbsent(value) && (element.is === undefined ? value !== false : asText(value) === element.is);
        this.#addTogether(holds ? element.use : (element.otherwise ?? []), values);
      } else this.#addTogether("text" in element ? [element] : element.together, values);
    }
    return this;
  }

  #addTogether(elements: readonly CommandElement[], values: Values): void {
    const parts = elements.flatMap((element) => (typeof element === "object" && "text" in element ? element.text : []));
    const placeholders = parts.filter((part) => typeof part !== "string");
    for (const each of repeats(placeholders, values)) {
      for (const element of elements) {
        if (typeof element === "object" && "text" in element) this.#addText(element.text, each);
        else this.add([element], each);
      }
    }
  }

  #addPlain(element: string | { file: string }): void {
    this.#areOptionsOver ||= element === "--";
    this.words.push(typeof element === "string" ? element : path.join(this.folder, element.file));
  }

  #addText(template: TextTemplate, values: Values): void {
    const pieces = template.map((part) => (typeof part === "string" ? part : asText(valueOf(part, values))));
    const word = pieces.join("");
    this.#size += word.length + WORD_OVERHEAD;
    if (this.#size > MOST_REPEATED)
      refuseValue(template, `would give the program more than ${MOST_REPEATED >> 20} MiB of arguments.`);
    // An empty value moves what follows it to the start.
    const leading = word.startsWith("-") ? template.slice(0, pieces.findIndex(Boolean) + 1) : [];
    for (const [index, part] of template.entries()) {
      if (!isFromCaller(part)) continue;
      if (pieces[index]!.includes("\0")) refuseValue([part], "holds a NUL character, which no program can be given.");
      if (leading.includes(part) && !this.#areOptionsOver && !this.mayStartWithDash.includes(nameOf(part)))
        refuseValue([part], `would give the program ${preview(word)}, which it would read as an option.`);
    }
    this.words.push(word);
  }
}

function isPlain(element: CommandElement): element is string | { file: string } {
  return typeof element === "string" || "file" in element;
}

/** The values for each repetition: none if one is absent, and one for each item of an array. */
function* repeats(placeholders: readonly Placeholder[], values: Values): Generator<Values> {
  const [placeholder, ...others] = placeholders;
  if (!placeholder) return yield values;
  const value = valueOf(placeholder, values);
  if (!Array.isArray(value)) return isAbsent(value) ? undefined : yield* repeats(others, values);
  for (const item of value as unknown[]) {
    if (isAbsent(item)) continue;
    yield* repeats(others, { ...values, items: { ...values.items, [nameOf(placeholder)]: item } });
  }
}
