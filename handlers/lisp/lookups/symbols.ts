// What the image knows of a requested symbol, and of spellings found in source.
import type { ClosDescribeOutput } from "../../../generated/types.js";
import { askImage, type LispContext } from "../live/image.js";

export type Lookup = Pick<
  ClosDescribeOutput,
  "symbol_status" | "resolved_symbol" | "symbol_kind" | "lookup_package" | "lookup_name"
> & {
  /** Symbols of that name in other packages, if it was not found. */
  namesakes: string[];
};

export interface Spelling {
  text: string;
  package: string;
}

export interface Meaning {
  /** Equal for spellings of the same object. Null if the image has no such object. */
  key: string | null;
  missing_package?: string;
}

/** Asks once for all the spellings, and gives a function that answers for any of them. */
export async function learnMeanings(
  ctx: LispContext,
  spellings: readonly Spelling[],
): Promise<(spelling: Spelling) => Meaning> {
  const idOf = (spelling: Spelling): string => `${spelling.package}\0${spelling.text}`;
  const distinct = new Map(spellings.map((each) => [idOf(each), { text: each.text, package: each.package }]));
  const meanings =
    distinct.size > 0 ? await askImage<Meaning[]>(ctx, "meanings", { spellings: [...distinct.values()] }) : [];
  const byId = new Map([...distinct.keys()].map((id, index) => [id, meanings[index]!]));
  return (spelling) => byId.get(idOf(spelling))!;
}

export function whyNotFound(lookup: Omit<Lookup, "namesakes">, namesakes: readonly string[]): string[] {
  const { symbol_status, lookup_name, lookup_package } = lookup;
  if (symbol_status === "found") return [];
  const cause =
    symbol_status === "not_found"
      ? `There is no symbol ${lookup_name} in ${lookup_package}.`
      : `There is no package named ${lookup_package}.`;
  const advice = namesakes.length > 0 ? `Try ${namesakes.join(" or ")}.` : "Call load-system for what defines it.";
  return [`${cause} ${advice}`];
}
