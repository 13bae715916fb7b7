// Checks that a definition in the image is still the form in its file, and only then gives an address for it.
import type { LispMethod } from "../../../generated/types.js";
import { placeOf, type Definition as Recorded } from "../live/definition.js";
import type { LispContext } from "../live/image.js";
import type { Definition } from "../source/definitions.js";
import { guardOf } from "../source/guard.js";
import { type LispFile, LispFiles } from "./files.js";
import { type Definer, type Part, signaturesOf } from "./signatures.js";
import { learnMeanings } from "./symbols.js";

export interface Origin {
  definer: Definer;
  /** Null for a part that no source text is sure to equal. */
  keys: (string | null)[];
  definition?: Recorded;
}

type Verdict = Pick<LispMethod, "source_match" | "source_match_reason" | "form_type" | "form_name" | "edit_guard">;
export type Located = Verdict & Pick<LispMethod, "path" | "line" | "stale" | "identity" | "note" | "edit_unit">;

export class Locator {
  readonly #files: LispFiles;

  constructor(private readonly ctx: LispContext) {
    this.#files = new LispFiles(ctx.workspace);
  }

  async locate(origin: Origin, identity: string): Promise<Located> {
    const { path, line, stale = false, note = null } = await placeOf(origin.definition, this.ctx.workspace);
    return { path, line, stale, note, identity, ...(await this.#verify(origin)) };
  }

  async #verify({ definer, keys, definition: recorded }: Origin): Promise<Verdict & { line?: number }> {
    if (!recorded?.path) return doubt("it has no source file");
    if (recorded.stale) return doubt("the file has changed since it was loaded");
    const file = await this.#files.open(recorded.path);
    if (!file) return doubt("its file cannot be read from this workspace");
    if (keys.includes(null)) return doubt("a specializer or name cannot be compared with source text");

    const there = file.definitionsOn(recorded.line);
    const candidates = there.flatMap((form) => signaturesOf(form, definer).map((parts) => ({ form, parts })));
    const keyOf = await this.#keysOf(
      file,
      candidates.flatMap(({ parts }) => parts),
    );
    const same = candidates.filter(
      ({ parts }) => parts.length === keys.length && parts.every((part, at) => keyOf(part) === keys[at]),
    );
    if (same.length === 1) return addressed(file, same[0]!.form);
    if (same.length > 1) return doubt("several forms there define it");
    if (candidates.length === 0) return doubt("no plain definition is there, so a macro may have made it");
    if (candidates.some(({ parts }) => parts.includes(null))) return doubt("the form there has a computed specializer");
    return { ...doubt("another definition is there now"), source_match: "mismatched" };
  }

  async #keysOf(file: LispFile, parts: Part[]): Promise<(part: Part) => string | null> {
    const spellings = parts.flatMap((part) => (part && typeof part === "object" ? file.spellingOf(part) : []));
    const meaningOf = await learnMeanings(this.ctx, spellings);
    return (part) => (part && typeof part === "object" ? meaningOf(file.spellingOf(part)).key : part);
  }
}

function addressed(file: LispFile, form: Definition): Verdict & { line?: number } {
  const address = file.addressOf(form);
  if (!address) return doubt("its file does not parse");
  const edit_guard = guardOf(file.source, form);
  return { source_match: "matched", source_match_reason: null, ...address, edit_guard, line: file.lineOf(form) };
}

function doubt(reason: string): Verdict {
  return { source_match: "unverified", source_match_reason: reason, form_type: null, form_name: null };
}
