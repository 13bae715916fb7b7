// A Lisp file with one line for each form, and the forms that were asked for in full.
import type { Node } from "toolwright/parsers/lisp";
import type { LispReadFileOutput } from "../../../generated/types.js";
import { joinLines } from "../wording.js";
import { Addresses } from "./addresses.js";
import { type Definition, fullName } from "./definitions.js";
import type { Matcher } from "./matcher.js";
import { troubledRegions } from "./regions.js";
import type { Source } from "./source-file.js";
import { glimpse, summarize } from "./summary.js";
import { describeTrouble, HOW_TO_MEND } from "./trouble.js";

const WIDEST_INDENTATION = 1000;

export interface Patterns {
  name: RegExp | undefined;
  content: RegExp | undefined;
}

export type View = Pick<LispReadFileOutput, "text" | "meta">;

export async function outline(source: Source, patterns: Patterns, matcher: Matcher): Promise<View> {
  const { tree, lines } = source;
  const addresses = new Addresses(source);
  const definitionOf = new Map(addresses.definitions.map((each) => [each.whole, each]));
  const named = await matchNames(addresses.definitions, patterns.name, matcher);
  const nodes = tree.forms.flatMap((form) => [
    form,
    ...(definitionOf.get(form)?.wrapped ?? []).map(({ whole }) => whole),
  ]);
  const texts = (): string[] => nodes.map((node) => node.text.replaceAll("\r\n", "\n"));
  const found = new Set(
    patterns.content && (await matcher.matching(patterns.content, texts())).map((index) => nodes[index]),
  );

  const rows: string[] = [];
  let expanded = 0;
  const list = (node: Node, indentation: string): void => {
    const definition = definitionOf.get(node);
    const wrapped = definition?.wrapped ?? [];
    // Of a wrapper, only the definitions that match are shown, if any do.
    if (named.has(node) || (found.has(node) && !wrapped.some(({ whole }) => found.has(whole)))) {
      expanded++;
      rows.push(numbered(source, node));
      return;
    }
    const summary = definition ? summarize(definition) + remarks(definition, addresses) : glimpse(node);
    rows.push(`${lines.lineAt((definition?.form ?? node).start)}: ${indentation}${summary}`);
    for (const { whole } of wrapped) list(whole, "  ");
  };
  for (const form of tree.forms) list(form, "");

  const [trouble] = troubledRegions(tree);
  const text = joinLines(
    trouble && `NOTE: ${describeTrouble(source)} The listing is a guess from there on. ${HOW_TO_MEND}`,
    patterns.name && named.size === 0 && "NOTE: No form's name matches name_pattern.",
    rows.join("\n") || "NOTE: The file has no forms. Use collapsed=false to see its text.",
  );
  const meta = {
    total_forms: tree.forms.length,
    expanded_forms: expanded,
    name_matches: patterns.name && named.size,
    ...countLines(source),
    ...(trouble && {
      unparseable: true,
      unparseable_from_line: lines.lineAt(trouble.start),
      forms_read_past: tree.forms.filter((form) => form.start >= trouble.end).length,
    }),
  };
  return { text, meta };
}

async function matchNames(
  definitions: readonly Definition[],
  pattern: RegExp | undefined,
  matcher: Matcher,
): Promise<Set<Node>> {
  if (!pattern) return new Set();
  const spellings = definitions
    .filter((definition) => definition.wrapped.length === 0)
    .flatMap(({ name, keys, whole }) =>
      [name, ...keys.filter((key) => !key.startsWith("("))].map((text) => ({ text, whole })),
    );
  const indexes = await matcher.matching(
    pattern,
    spellings.map(({ text }) => text),
  );
  return new Set(indexes.map((index) => spellings[index]!.whole));
}

/** What the summary does not tell: that SBCL skips the form, or that its plain name would not find it. */
function remarks(definition: Definition, addresses: Addresses): string {
  const { form_name } = addresses.of(definition);
  const address = form_name === fullName(definition) ? "" : ` [form_name: ${form_name}]`;
  return (definition.isInactive ? " [unread by SBCL]" : "") + address;
}

function numbered({ text, lines }: Source, node: Node): string {
  const first = lines.lineAt(node.start);
  const lead = text.slice(lines.startOf(first), node.start);
  const shown = (lead.length <= WIDEST_INDENTATION && /^[ \t]*$/.test(lead) ? lead : "") + node.text;
  return shown
    .split(/\r?\n/)
    .map((line, index) => `${first + index}: ${line}`)
    .join("\n");
}

function countLines({ lines }: Source): View["meta"] {
  let [blank, comment] = [0, 0];
  for (let line = 1; line <= lines.count; line++) {
    const first = lines.textOf(line).trimStart()[0];
    if (first === undefined) blank++;
    else if (first === ";") comment++;
  }
  return { comment_lines: comment, blank_lines: blank, source_lines: lines.count };
}
