// From a form_type and form_name to a form, and back.
import { type Node, parse } from "toolwright/parsers/lisp";
import { ToolError } from "toolwright/runtime";
import { joinLines } from "../wording.js";
import { DefinitionIndex } from "./definition-index.js";
import { type Definition, definitionsOf, featureText, fullName, layersOf } from "./definitions.js";
import { matchMethods } from "./methods.js";
import { keyOf } from "./names.js";
import { isCutShort } from "./regions.js";
import type { Source } from "./source-file.js";
import { clip, oneLine } from "./text.js";

const MOST_LISTED = 40;
/** A form under more feature text than this is addressed by its index. */
const LONGEST_FEATURES = 300;

const featureKeys = new WeakMap<Node, string>();
const BY_FEATURE = new DefinitionIndex(({ features }) => features.map(featureKey));
const BY_SPELLING = new DefinitionIndex(fullName);

export interface Address {
  form_type: string;
  form_name: string;
}

export class Addresses {
  readonly definitions: readonly Definition[];
  readonly #byName = new Map<string, Definition[]>();
  readonly #matched = new Map<string, Definition[]>();
  readonly #chosen = new WeakMap<Definition[], Definition[]>();
  readonly #hasBracketedName: boolean;

  constructor(private readonly source: Source) {
    this.definitions = definitionsOf(source.tree);
    this.#hasBracketedName = this.definitions.some(({ keys }) => keys.some((key) => key.endsWith("]")));
    for (const definition of this.definitions) {
      for (const key of definition.keys.map((each) => `${definition.type} ${each}`)) {
        if (!this.#byName.get(key)?.push(definition)) this.#byName.set(key, [definition]);
      }
    }
  }

  /** The one form at an address. Otherwise it throws, and lists the addresses that would work. */
  find({ form_type, form_name }: Address): Definition {
    const type = typeKey(form_type);
    const name = form_name.trim() || type;
    const found = this.#resolve(type, name);
    if (found.length === 1) return found[0]!;
    const wanted = `${type} ${clip(name, 200)}`;
    const { path } = this.source.origin;
    if (found.length > 1) {
      const lead = `Multiple matches for ${wanted} in "${path}". Use one of these as form_name:`;
      throw new ToolError(joinLines(lead, this.#list(this.#match(type, name))), { code: "ambiguous-form" });
    }
    const want = name.slice(0, 200).toLowerCase();
    const likeliestFirst = this.definitions.toSorted((a, b) => likeness(b, type, want) - likeness(a, type, want));
    const has =
      likeliestFirst.length > 0 ? `It has:\n${this.#list(likeliestFirst)}` : "It has no forms. Use fs-write-file.";
    throw new ToolError(`Form ${wanted} not found in "${path}". ${has}`, { code: "form-not-found" });
  }

  /** The plainest address that `find` takes to this very form. */
  of(definition: Definition): Address {
    const { type, features } = definition;
    const name = fullName(definition);
    const leadsHere = (spelling: string): boolean => {
      const found = this.#resolve(type, spelling);
      return found.length === 1 && found[0] === definition;
    };
    if (leadsHere(name)) return { form_type: type, form_name: name };
    const featureLength = features.reduce((sum, { start, forms }) => sum + forms[0]!.end - start, 0);
    const guarded = featureLength <= LONGEST_FEATURES && [...features.map(featureText), name].join(" ");
    if (guarded && leadsHere(guarded)) return { form_type: type, form_name: guarded };
    const index = `[${placeAmong(this.#match(type, name), definition)}]`;
    // Another symbol may have such brackets in its own name.
    const isTaken = this.#hasBracketedName && !leadsHere(name + index);
    return { form_type: type, form_name: isTaken ? `${name} ${index}` : name + index };
  }

  /** Every definition of the same thing, this one included. */
  variantsOf(definition: Definition): readonly Definition[] {
    return this.#match(definition.type, fullName(definition));
  }

  #resolve(type: string, name: string): Definition[] {
    const matches = this.#match(type, name);
    if (matches.length > 0) {
      if (!this.#chosen.has(matches)) {
        const active = prefer(matches, (each) => !each.isInactive);
        this.#chosen.set(
          matches,
          prefer(active, (each) => !each.wrapper),
        );
      }
      return this.#chosen.get(matches)!;
    }
    const suffix = /\[(\d+)\]$/.exec(name);
    const picked = suffix && this.#match(type, name.slice(0, suffix.index).trim())[Number(suffix[1])];
    return picked ? [picked] : [];
  }

  /** What a name with no index may mean, in the order of the text. Kept, since many forms may share a name. */
  #match(type: string, name: string): Definition[] {
    const key = `${type} ${name}`;
    if (!this.#matched.has(key)) this.#matched.set(key, this.#search(type, name));
    return this.#matched.get(key)!;
  }

  #search(type: string, name: string): Definition[] {
    const tree = parse(name);
    if (isCutShort(tree)) return [];
    const { forms } = tree;
    const [first, ...rest] = forms;
    const layers = first ? layersOf(first) : [];
    const bare = layers.findIndex((layer) => layer.kind !== "feature" || layer.forms.length === 0);
    const features = bare < 0 ? layers : layers.slice(0, bare);
    if (features.length > 0) {
      const unguarded = this.#match(type, name.slice(features.at(-1)!.forms[0]!.end).trim());
      return features.reduce((found, feature) => BY_FEATURE.pick(found, featureKey(feature)), unguarded);
    }
    const named = (key: string): Definition[] | undefined => this.#byName.get(`${type} ${key}`);
    const byFirst = first && named(keyOf(first));
    const matches =
      type === "defmethod" && rest.length > 0
        ? matchMethods(byFirst ?? [], rest)
        : ((rest.length === 0 ? byFirst : undefined) ?? named(name.toUpperCase()) ?? []);
    // Packages and escapes are ignored, unless they tell two forms apart.
    if (!/\w:|[|\\]/.test(name)) return matches;
    const exact = BY_SPELLING.pick(matches, forms.map(oneLine).join(" "));
    return exact.length > 0 ? exact : matches;
  }

  #list(definitions: readonly Definition[]): string {
    const rows = definitions.slice(0, MOST_LISTED).map((definition) => {
      const { form_type, form_name } = this.of(definition);
      const line = this.source.lines.lineAt(definition.form.start);
      return `  line ${line}${definition.isInactive ? " (inactive)" : ""}: ${form_type} ${form_name}`;
    });
    const more = definitions.length - rows.length;
    return joinLines(...rows, more > 0 && `  and ${more} more, which lisp-read-file lists.`);
  }
}

export function typeKey(formType: string): string {
  return formType
    .slice(formType.lastIndexOf(":") + 1)
    .trim()
    .toLowerCase();
}

/** Kept, since every definition in a wrapper shares the wrapper's features. */
function featureKey(feature: Node): string {
  if (!featureKeys.has(feature)) featureKeys.set(feature, feature.token + keyOf(feature.forms[0]!));
  return featureKeys.get(feature)!;
}

function prefer(definitions: Definition[], isBetter: (definition: Definition) => boolean): Definition[] {
  const better = definitions.filter(isBetter);
  return better.length > 0 ? better : definitions;
}

/** A binary search, as a table of data may be thousands of forms with one name. */
function placeAmong(inOrder: readonly Definition[], { whole }: Definition): number {
  let [low, high] = [0, inOrder.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (inOrder[middle]!.whole.start < whole.start) low = middle + 1;
    else high = middle;
  }
  return low;
}

function likeness(definition: Definition, type: string, want: string): number {
  const have = definition.name.toLowerCase();
  return (want.includes(have) || have.includes(want) ? 2 : 0) + (definition.type === type ? 1 : 0);
}
