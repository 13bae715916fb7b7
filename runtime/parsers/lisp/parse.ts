import { Lexer, Token } from "./lexer.js";
import { FINDINGS, type Finding, type Problem } from "./problems.js";
import { findSyntaxChange } from "./readtable.js";
import { Tape } from "./tape.js";
import { type Node, nodesBetween } from "./tree.js";

/** The most lists and prefixes that may be open at once. */
export const MAX_NESTING = 500;
/** This bounds the memory of a whole walk. Ordinary code of 16 MiB has fewer. */
const MAX_TOKENS = 4_000_000;
/** Past this many faults of delimiters the text is no Lisp. Of other faults, only so many are kept. */
const MAX_FAULTS = 10_000;

const LIMITS = {
  nesting: { kind: "too-deep", message: `forms are nested more than ${MAX_NESTING} deep` },
  tokens: { kind: "too-large", message: `the text passes ${MAX_TOKENS} tokens` },
  faults: { kind: "too-large", message: `reading stops after ${MAX_FAULTS} misplaced delimiters` },
} satisfies Record<string, Finding>;

export interface ParseOptions {
  /** The text is for a readtable that is not the standard one, though no form in it says so. */
  customSyntax?: boolean;
}

export interface Tree {
  readonly text: string;
  /** The top level, with spaces and comments. Together they cover the text. */
  readonly children: readonly Node[];
  readonly forms: readonly Node[];
  /** Empty if the text reads. Faults of delimiters come first, since they cause others. */
  readonly problems: readonly Problem[];
  /** The first top-level form that changes the readtable, such as `in-readtable`. */
  readonly syntaxChange: Node | undefined;
}

/** Parses any text, and evaluates nothing. Text that does not read still gives a whole tree, with `problems`. */
export function parse(text: string, { customSyntax = false }: ParseOptions = {}): Tree {
  const parser = new Parser(text);
  parser.run();
  const children = nodesBetween(parser.tape, 0, parser.tape.length);
  const forms = children.filter((node) => node.isForm);
  const syntaxChange = findSyntaxChange(text, forms);
  const standardUntil = customSyntax ? 0 : (syntaxChange?.end ?? Infinity);
  const problems = parser.findings
    .filter(({ finding, offset }) => !finding.isStandardOnly || offset < standardUntil)
    .toSorted((a, b) => rank(a.finding) - rank(b.finding) || a.offset - b.offset)
    .map(({ finding: { kind, message }, offset }) => ({ kind, offset, message }));
  return { text, children, forms, problems, syntaxChange };
}

function rank(finding: Finding): number {
  return finding.kind === "too-deep" || finding.kind === "too-large" ? 0 : finding.isStandardOnly ? 2 : 1;
}

const UNTIL_CLOSED = -1;

/** A form that has begun and not ended. */
interface Frame {
  entry: number;
  /** How many more forms a prefix takes. */
  wanted: number;
  /** Backquotes around it, less commas. */
  backquotes: number;
  /** The reader may skip it, or hand it to an unknown macro, so only its delimiters can be judged. */
  isOpaque: boolean;
  count: number;
  /** The offset of a list's dot, and how many elements came before it. */
  dot: number;
  countAtDot: number;
  hasFeature: boolean;
}

class Parser {
  readonly tape: Tape;
  readonly findings: { finding: Finding; offset: number }[] = [];
  /** Kept by hand, so that no text can overflow the call stack. */
  readonly #open: Frame[] = [];
  #top: Frame | undefined;
  #faults = 0;
  #oddities = 0;

  constructor(private readonly text: string) {
    this.tape = new Tape(text);
  }

  run(): void {
    const { text, tape } = this;
    const lexer = new Lexer(text);
    let isCutShort = false;
    while (lexer.end < text.length) {
      const start = lexer.end;
      const token = lexer.next();
      const limit = this.#limitAt(token);
      if (limit) {
        tape.add(Token.unread, start);
        this.#report(limit, start);
        isCutShort = true;
        break;
      }
      if (lexer.flaw) {
        this.#report(FINDINGS[lexer.flaw], start);
        isCutShort = lexer.flaw.startsWith("open-");
        lexer.flaw = undefined;
      }
      if (token === Token.close) this.#close(start);
      else if (token >= Token.list) this.#begin(token, start);
      else {
        tape.add(token, start);
        if (token === Token.atom && lexer.end === start + 1 && text[start] === ".") this.#dot(start);
        else if (token >= Token.atom) this.#finishForm();
      }
    }
    this.#endOpenForms(isCutShort);
  }

  #limitAt(token: Token): Finding | undefined {
    if (token >= Token.list && this.#open.length === MAX_NESTING) return LIMITS.nesting;
    if (this.tape.length === MAX_TOKENS) return LIMITS.tokens;
    return this.#faults >= MAX_FAULTS ? LIMITS.faults : undefined;
  }

  #report(finding: Finding, offset: number): void {
    if (!finding.isStandardOnly) this.#faults++;
    else if (++this.#oddities > MAX_FAULTS) return;
    this.findings.push({ finding, offset });
  }

  #begin(token: Token, start: number): void {
    const parent = this.#top;
    const isOpaque = token >= Token.feature || (parent?.isOpaque ?? false);
    let backquotes = parent?.backquotes ?? 0;
    if (token === Token.prefix) {
      if (this.text[start] === "`") backquotes++;
      else if (this.text[start] === "," && --backquotes < 0 && !isOpaque) this.#report(FINDINGS["loose-comma"], start);
    } else if (token === Token.feature && parent) parent.hasFeature = true;
    const wanted = token <= Token.vector ? UNTIL_CLOSED : token === Token.feature ? 2 : 1;
    const entry = this.tape.add(token, start);
    this.#top = { entry, wanted, backquotes, isOpaque, count: 0, dot: -1, countAtDot: 0, hasFeature: false };
    this.#open.push(this.#top);
  }

  #end(): void {
    this.tape.afters[this.#open.pop()!.entry] = this.tape.length;
    this.#top = this.#open.at(-1);
  }

  /** A whole form ends each prefix that was waiting only for it. */
  #finishForm(): void {
    while (this.#top) {
      this.#top.count++;
      if (this.#top.wanted === UNTIL_CLOSED || --this.#top.wanted > 0) return;
      this.#end();
    }
  }

  #dot(start: number): void {
    const list = this.#top;
    if (list && this.tape.tokens[list.entry] === Token.list && list.count > 0 && list.dot < 0) {
      list.dot = start;
      list.countAtDot = list.count;
    } else if (!list?.isOpaque && !list?.hasFeature) this.#report(FINDINGS["loose-dot"], start);
    this.#finishForm();
  }

  #close(start: number): void {
    if (this.#top && this.#top.wanted !== UNTIL_CLOSED) {
      this.#report(FINDINGS["no-operand"], this.tape.startOf(this.#top.entry));
      while (this.#top && this.#top.wanted !== UNTIL_CLOSED) this.#end();
    }
    this.tape.add(Token.close, start);
    const list = this.#top;
    if (!list) return this.#report(FINDINGS["extra-close"], start);
    if (list.dot >= 0 && list.count !== list.countAtDot + 2 && !list.isOpaque && !list.hasFeature)
      this.#report(FINDINGS["loose-dot"], list.dot);
    this.#end();
    this.#finishForm();
  }

  /**
   * Ends each form that is still open before the next form in the first column, which is most likely meant to be at top
   * level. So one missing parenthesis does not hide the rest of a file.
   */
  #endOpenForms(isCutShort: boolean): void {
    const { tape } = this;
    let group: Frame[] = [];
    for (const [depth, frame] of this.#open.entries()) {
      group.push(frame);
      const inner = this.#open[depth + 1];
      const next = frame.wanted === UNTIL_CLOSED ? this.#firstAtMargin(frame, inner) : undefined;
      if (next === undefined && inner) continue;
      let after = next ?? tape.length;
      while (tape.tokens[after - 1]! < Token.close) after--;
      for (const { entry } of group) tape.afters[entry] = after;
      // An open string or comment has swallowed the closing parentheses, and is reported already.
      if (next !== undefined || !isCutShort) {
        const finding = FINDINGS[frame.wanted === UNTIL_CLOSED ? "open-list" : "no-operand"];
        this.#report(finding, tape.startOf(frame.entry));
      }
      group = [];
    }
  }

  #firstAtMargin(list: Frame, inner: Frame | undefined): number | undefined {
    const { tape, text } = this;
    const last = inner?.entry ?? tape.length - 1;
    for (let entry = list.entry + 1; entry <= last; entry = tape.afters[entry]!) {
      const token = tape.tokens[entry];
      if ((token === Token.list || token === Token.feature) && text[tape.startOf(entry) - 1] === "\n") return entry;
    }
    return undefined;
  }
}
