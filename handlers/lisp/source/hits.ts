// Gathers the matching lines of one file under the forms that hold them.
import type { Node } from "toolwright/parsers/lisp";
import type { ClgrepSearchOutput } from "../../../generated/types.js";
import { Addresses } from "./addresses.js";
import { type Definition, packageAt } from "./definitions.js";
import type { Source } from "./source-file.js";
import { glimpse, signatureOf } from "./summary.js";
import { clip } from "./text.js";

const LONGEST_FORM = 2000;
const LONGEST_LINE = 400;
const CONTEXT_LINES = 5;

export type Match = ClgrepSearchOutput["matches"][number];

export interface Enclosure {
  node: Node;
  definition: Definition | undefined;
}

export class FileHits {
  readonly #addresses: Addresses;
  readonly #definitionOf: Map<Node, Definition>;
  readonly #hits = new Map<Node, number[]>();
  #nextForm = 0;
  #nextDefinition = 0;

  constructor(readonly source: Source) {
    this.#addresses = new Addresses(source);
    this.#definitionOf = new Map(this.#addresses.definitions.map((each) => [each.whole, each]));
  }

  /** The form that a match lies in, or the definition inside a wrapper. Matches must be given in order. */
  enclosing(start: number, end: number): Enclosure | undefined {
    const { forms } = this.source.tree;
    const overlaps = (node: Node): boolean => node.end > start && node.start < Math.max(end, start + 1);
    while ((forms[this.#nextForm]?.end ?? Infinity) <= start) this.#nextForm++;
    const form = forms[this.#nextForm];
    if (!form || !overlaps(form)) return undefined;
    const definition = this.#definitionOf.get(form);
    const { definitions } = this.#addresses;
    const isPassed = (each?: Definition): boolean => each !== undefined && (!each.wrapper || each.whole.end <= start);
    while (isPassed(definitions[this.#nextDefinition])) this.#nextDefinition++;
    const inner = definitions[this.#nextDefinition];
    return inner && inner.wrapper === definition && overlaps(inner.whole)
      ? { node: inner.whole, definition: inner }
      : { node: form, definition };
  }

  add({ node }: Enclosure, start: number): void {
    const line = this.source.lines.lineAt(start);
    if (!this.#hits.get(node)?.push(line)) this.#hits.set(node, [line]);
  }

  matches(includeForm: boolean): Match[] {
    const { lines, tree, origin } = this.source;
    return Array.from(this.#hits, ([node, hitLines]) => {
      const definition = this.#definitionOf.get(node);
      const address = definition && this.#addresses.of(definition);
      const match_lines = hitLines.map((line) => ({ line, match: clip(lines.textOf(line).trim(), LONGEST_LINE) }));
      const isOpen = tree.problems.some(
        ({ kind, offset }) => kind.startsWith("unclosed") && offset >= node.start && offset < node.end,
      );
      return {
        file: origin.path,
        ...match_lines[0]!,
        match_lines,
        package: packageAt(this.#addresses.definitions, node.start) ?? "UNKNOWN",
        "form-type": address?.form_type ?? null,
        "form-name": address?.form_name ?? null,
        signature: definition ? signatureOf(definition) : glimpse(node),
        "form-start-line": lines.lineAt(node.start),
        "form-end-line": lines.lineAt(node.end - 1),
        "form-start-byte": lines.positionAt(node.start).offset,
        "form-end-byte": lines.positionAt(node.end).offset,
        form: includeForm ? this.#excerpt(node, hitLines) : undefined,
        unterminated: isOpen || undefined,
      };
    });
  }

  #excerpt(node: Node, hitLines: readonly number[]): string {
    if (node.end - node.start <= LONGEST_FORM) return node.text;
    const first = this.source.lines.lineAt(node.start);
    const all = node.text.split(/\r?\n/);
    const kept = new Set([0, all.length - 1]);
    for (const line of hitLines)
      for (let step = -CONTEXT_LINES; step <= CONTEXT_LINES; step++) kept.add(line - first + step);
    const rows = all.flatMap((line, index) => {
      if (kept.has(index)) return [clip(line, LONGEST_LINE)];
      return kept.has(index - 1)
        ? [`[... left out from line ${first + index}. lisp-read-file shows the whole form.]`]
        : [];
    });
    return rows.join("\n");
  }
}
