// A large schema to the depth that some bytes allow. A summary accepts every value that its schema does.
import { jsonBytes, shortened } from "../bytes.js";
import { isObject, type JsonObject } from "../json.js";
import { resolveReference } from "./shape.js";
import { mapSubschemas, NESTING } from "./subschemas.js";
import type { SchemaObject } from "./types.js";

/** Ends the description of a part that is not spelled out. */
export const SUMMARISED = "(summarised)";

/** These hold whatever is left out beside them, which `not`, `if` and `unevaluatedProperties` do not. */
const KEPT =
  /^(type|const|enum|format|pattern|(exclusiveM|m)(in|ax)imum|(min|max)(Length|Items|Properties)|multipleOf|uniqueItems|required|default|deprecated|nullable|content(Encoding|MediaType)|x-mcp-header|(patternP|additionalP|p)roperties|propertyNames|items|prefixItems|allOf|anyOf)$/;
/** Their schemas are for parts that have names. A list's items count as the list. */
const DESCENDS = /roperties$/;
/** What may be too long to show at once. */
const LISTS = { properties: "fields", enum: "values", anyOf: "alternatives" };
/** Smaller than this, a part is spelled out at once. */
const SMALL_BYTES = 80;
const BRIEF_BYTES = 120;

interface Part {
  /** Its place in the summary, which is filled in as room allows. */
  readonly shown: JsonObject;
  readonly schema: SchemaObject;
  readonly depth: number;
  /** The schemas that it lies within. */
  readonly within: readonly SchemaObject[];
  isSpelledOut: boolean;
  description: string;
}

/** Makes a part say more. `cost` is in bytes. */
interface Step {
  cost(): number;
  take(): void;
}

export interface Excerpt {
  /** The schema that references start from, if only a part of it is wanted. */
  root?: SchemaObject;
  /** How many of its first fields, values or alternatives to leave out. */
  offset?: number;
}

export function summarise(schema: SchemaObject, room: number, { root = schema, offset = 0 }: Excerpt = {}): JsonObject {
  const isWhole = offset === 0 && jsonBytes(schema) <= room;
  if (isWhole && (root === schema || !JSON.stringify(schema).includes('"$ref":'))) return schema;
  return new Summary(root, room - jsonBytes({ description: SUMMARISED })).of(schema, offset);
}

class Summary {
  /** By rank. The lowest are taken first. */
  readonly #steps: (Step[] | undefined)[] = [];

  constructor(
    private readonly root: SchemaObject,
    private readonly room: number,
  ) {}

  of(schema: SchemaObject, offset: number): JsonObject {
    const top = this.#part(schema, 0, [schema]);
    const description = typeof top.schema.description === "string" ? top.schema.description : "";
    const shown = this.#top(top, shortened(description, this.room >> 2), offset);
    let [left, isCut] = [this.room - jsonBytes(shown), false];
    for (let steps; (steps = this.#steps.find((each) => each?.length)?.splice(0)); ) {
      // The cheapest first, so that one huge part does not take the room of all its neighbours.
      const priced = steps.map((step) => ({ step, cost: step.cost() })).toSorted((a, b) => a.cost - b.cost);
      for (const { step, cost } of priced) {
        isCut ||= cost > left;
        if (cost > left) break;
        left -= cost;
        step.take();
      }
    }
    return isCut ? described(shown, (shown.description as string | undefined) ?? "", SUMMARISED) : shown;
  }

  /** The top is always spelled out, if need be with only some of its longest list. */
  #top(top: Part, description: string, offset: number): JsonObject {
    const whole = keptOf(top.schema);
    const lengthOf = (keyword: string): number => Object.keys(whole[keyword] ?? {}).length;
    const [keyword, noun] = Object.entries(LISTS).reduce((a, b) => (lengthOf(b[0]) > lengthOf(a[0]) ? b : a));
    const total = lengthOf(keyword);
    for (let count = Math.max(0, total - offset); ; count = Math.floor(count * 0.8)) {
      const isAll = count === total;
      const note = !isAll && `Of its ${total} ${noun}, ${count} are shown, from offset ${offset}.`;
      const { schema, parts } = this.#spell(top, isAll ? whole : sliceOf(whole, keyword, offset, count));
      const shown = described(schema, description, note);
      // Half is left for what they are.
      if (jsonBytes(shown) <= (isAll ? this.room : this.room / 2) || (count === 1 && jsonBytes(shown) <= this.room)) {
        for (const part of parts) this.#plan(part);
        return shown;
      }
      if (count === 0) return described(outlineOf(whole), description, SUMMARISED);
    }
  }

  #part(written: SchemaObject, depth: number, within: readonly SchemaObject[]): Part {
    let schema = written;
    const followed: SchemaObject[] = [];
    for (;;) {
      const { $ref, ...beside } = schema;
      const target = resolveReference($ref, this.root);
      if (!isObject(target) || followed.includes(target)) break;
      // Merged, its own fields would be refused by the target's `additionalProperties`.
      if (hasParts(keptOf(beside))) schema = { ...beside, allOf: [{ $ref }, ...listOf(beside.allOf)] };
      else {
        followed.push(target);
        schema = { ...target, ...beside };
      }
    }
    const kept = keptOf(schema);
    const isSpelledOut = !hasParts(kept) && jsonBytes(kept) <= SMALL_BYTES;
    const shown = isSpelledOut ? kept : described(outlineOf(kept), SUMMARISED);
    const isRecurring = followed.some((target) => within.includes(target));
    return {
      shown,
      schema: isRecurring ? { description: schema.description } : schema,
      depth,
      within: [...within, ...followed],
      isSpelledOut,
      description: "",
    };
  }

  /** One level of a part, with an outline of each part in it. */
  #spell({ depth, within }: Part, kept: SchemaObject): { schema: SchemaObject; parts: Part[] } {
    const parts: Part[] = [];
    const schema = mapSubschemas(kept, (inner, keyword) => {
      parts.push(this.#part(inner, depth + Number(DESCENDS.test(keyword)), within));
      return parts.at(-1)!.shown;
    });
    return { schema, parts };
  }

  /** Fields count for more than words, but for the words of the top's own fields. */
  #plan(part: Part): void {
    const { shown, schema, depth } = part;
    const add = (rank: number, step: Step): void => void (this.#steps[rank] ??= []).push(step);
    const wordsFor = (text: string, isSpelledOut: boolean): unknown =>
      described({}, text, !isSpelledOut && SUMMARISED).description;
    const describe = (): void => void (shown.description = wordsFor(part.description, part.isSpelledOut));
    const growth = (description: unknown): number =>
      jsonBytes({ description }) - jsonBytes({ description: shown.description }) + 1;
    const say = (rank: number, text: string): void =>
      add(rank, {
        cost: () => growth(wordsFor(text, part.isSpelledOut)),
        take() {
          part.description = text;
          describe();
        },
      });
    if (typeof schema.description === "string" && schema.description !== "") {
      const brief = shortened(schema.description, BRIEF_BYTES);
      say(depth <= 1 ? 1 : 4 * depth - 1, brief);
      if (brief !== schema.description) say(depth <= 1 ? 3 : 4 * depth + 7, schema.description);
    }
    const kept = keptOf(schema);
    if (part.isSpelledOut || Object.keys(kept).length === 0) return;
    let spelled: { schema: SchemaObject; parts: Part[] };
    add(2 * depth, {
      cost: () => {
        spelled = this.#spell(part, kept);
        return jsonBytes(spelled.schema) - jsonBytes(outlineOf(kept)) + growth(wordsFor(part.description, true));
      },
      take: () => {
        for (const keyword of Object.keys(shown)) delete shown[keyword];
        Object.assign(shown, spelled.schema);
        part.isSpelledOut = true;
        describe();
        for (const inner of spelled.parts) this.#plan(inner);
      },
    });
  }
}

function keptOf(schema: SchemaObject): JsonObject {
  // Once they are summarised, a value may fit several of the alternatives.
  const { oneOf, ...rest } = schema;
  const entries = Object.entries({ anyOf: oneOf, ...rest });
  return Object.fromEntries(
    entries.filter(
      ([keyword, value]) => value !== undefined && KEPT.test(keyword) && !(keyword === "items" && Array.isArray(value)),
    ),
  );
}

function hasParts(schema: SchemaObject): boolean {
  return Object.keys(schema).some((keyword) => NESTING.has(keyword));
}

/** Some hosts refuse an array with no `items`. */
function outlineOf({ type, "x-mcp-header": header }: SchemaObject): JsonObject {
  return { type, items: [type].flat().includes("array") ? {} : undefined, "x-mcp-header": header };
}

/** Some of a list, in a schema that still accepts what the others stand for. */
function sliceOf(schema: JsonObject, keyword: string, offset: number, count: number): JsonObject {
  const { [keyword]: list, additionalProperties: _closing, ...rest } = schema;
  const entries = Object.entries((list ?? {}) as JsonObject).slice(offset, offset + count);
  const members = entries.map(([, member]) => member);
  if (keyword === "enum") return { ...rest, examples: members };
  if (keyword === "anyOf") return { ...rest, anyOf: [...members, {}] };
  const properties = Object.fromEntries(entries);
  const required = listOf(schema.required).filter((name) => Object.hasOwn(properties, name as string));
  return { ...rest, properties, required: required.length > 0 ? required : undefined };
}

function described(schema: SchemaObject, ...sentences: (string | false)[]): JsonObject {
  return { ...schema, description: sentences.filter(Boolean).join(" ") || undefined };
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
