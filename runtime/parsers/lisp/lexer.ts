// Splits text into tokens by the standard syntax. Every character belongs to exactly one token.

export const Token = {
  space: 0,
  comment: 1,
  blockComment: 2,
  close: 3,
  unread: 4,
  atom: 5,
  string: 6,
  character: 7,
  list: 8,
  vector: 9,
  prefix: 10,
  feature: 11,
  dispatch: 12,
} as const;
export type Token = (typeof Token)[keyof typeof Token];

/** What is wrong with a token taken by itself. */
export type Flaw = "open-string" | "open-comment" | "open-bar" | "open-escape" | "unreadable" | "lone-sharp";

const code = (character: string): number => character.charCodeAt(0);
const OPEN = code("(");
const CLOSE = code(")");
const QUOTE = code("'");
const BACKQUOTE = code("`");
const COMMA = code(",");
const SEMICOLON = code(";");
const DOUBLE_QUOTE = code('"');
const SHARP = code("#");
const BAR = code("|");
const BACKSLASH = code("\\");
const COLON = code(":");
const BYTE_ORDER_MARK = 0xfeff;

const [CONSTITUENT, SPACE, TERMINATOR, ESCAPE] = [0, 1, 2, 3];
const CLASSES = new Uint8Array(0x10000);
for (const character of " \t\n\r\f") CLASSES[code(character)] = SPACE;
for (const character of "()'`,;\"") CLASSES[code(character)] = TERMINATOR;
for (const character of "|\\") CLASSES[code(character)] = ESCAPE;

export class Lexer {
  /** Where the last token ends and the next one starts. */
  end = 0;
  /** Set by a faulty token, and cleared by whoever reports it. */
  flaw: Flaw | undefined;

  constructor(private readonly text: string) {}

  next(): Token {
    const { text } = this;
    const start = this.end++;
    const first = text.charCodeAt(start);
    if (CLASSES[first] === SPACE || (first === BYTE_ORDER_MARK && start === 0)) {
      let at = start + 1;
      while (at < text.length && CLASSES[text.charCodeAt(at)] === SPACE) at++;
      this.end = at;
      return Token.space;
    }
    switch (first) {
      case OPEN:
        return Token.list;
      case CLOSE:
        return Token.close;
      case QUOTE:
      case BACKQUOTE:
        return Token.prefix;
      case COMMA:
        if (text[this.end] === "@" || text[this.end] === ".") this.end++;
        return Token.prefix;
      case SEMICOLON:
        return this.#lineComment();
      case DOUBLE_QUOTE:
        this.end = this.#past(DOUBLE_QUOTE, this.end, "open-string");
        return Token.string;
      case SHARP:
        return this.#sharp(start);
      default:
        this.end = this.#tokenEnd(start);
        return this.#isPackagePrefix(start) ? Token.prefix : Token.atom;
    }
  }

  #lineComment(): Token {
    const lineFeed = this.text.indexOf("\n", this.end);
    this.end = lineFeed < 0 ? this.text.length : lineFeed - (this.text[lineFeed - 1] === "\r" ? 1 : 0);
    return Token.comment;
  }

  #blockComment(): Token {
    const { text } = this;
    let [at, depth] = [this.end, 1];
    while (depth > 0 && at < text.length) {
      const here = text.charCodeAt(at++);
      if ((here === BAR && text[at] === "#") || (here === SHARP && text[at] === "|")) {
        depth += here === BAR ? -1 : 1;
        at++;
      }
    }
    if (depth > 0) this.flaw = "open-comment";
    this.end = at;
    return Token.blockComment;
  }

  /** The offset after the next `delimiter` that no backslash escapes. */
  #past(delimiter: number, from: number, flaw: Flaw): number {
    const { text } = this;
    for (let at = from; at < text.length; at++) {
      const here = text.charCodeAt(at);
      if (here === delimiter) return at + 1;
      if (here === BACKSLASH) at++;
    }
    this.flaw = flaw;
    return text.length;
  }

  #tokenEnd(from: number): number {
    const { text } = this;
    let at = from;
    while (at < text.length) {
      const here = text.charCodeAt(at);
      const role = CLASSES[here];
      if (role === CONSTITUENT) at++;
      else if (role !== ESCAPE) return at;
      else at = here === BAR ? this.#past(BAR, at + 1, "open-bar") : at + 2;
    }
    if (at > text.length) this.flaw = "open-escape";
    return text.length;
  }

  /** SBCL reads the form after `name::` in that package. */
  #isPackagePrefix(start: number): boolean {
    const { text, end } = this;
    return text.charCodeAt(end - 1) === COLON && end - start > 2 && text[end - 2] === ":" && text[end - 3] !== "\\";
  }

  #sharp(start: number): Token {
    const { text } = this;
    let at = start + 1;
    while (text.charAt(at) >= "0" && text.charAt(at) <= "9") at++;
    this.end = at;
    if (!this.#startsForm(at)) {
      this.flaw = "lone-sharp";
      return Token.atom;
    }
    const subCharacter = text[at]!;
    if (subCharacter === '"') return Token.dispatch;
    this.end = at + (text.codePointAt(at)! > 0xffff ? 2 : 1);
    if (subCharacter === "!" && start === 0) return this.#lineComment();
    switch (subCharacter.toLowerCase()) {
      case "(":
        return Token.vector;
      case "|":
        return this.#blockComment();
      case "+":
      case "-":
        return Token.feature;
      case "#":
        return Token.atom;
      case "\\":
        // The backslash is an ordinary escape, so a name may follow the first character.
        this.end = this.#tokenEnd(at);
        return Token.character;
      case "<":
        this.flaw = "unreadable";
        return this.#atomToTokenEnd();
      case ":":
      case "*":
        return this.#atomToTokenEnd();
      case "b":
      case "o":
      case "x":
      case "r":
        return CLASSES[text.charCodeAt(this.end)] === CONSTITUENT ? this.#atomToTokenEnd() : Token.prefix;
      case "'":
      case ".":
      case "=":
      case "a":
      case "c":
      case "p":
      case "s":
        return Token.prefix;
      default:
        // Nearly every home-made dispatch macro reads the one form that touches it.
        return this.#startsForm(this.end) && text[this.end] !== ";" ? Token.dispatch : Token.atom;
    }
  }

  #atomToTokenEnd(): Token {
    this.end = this.#tokenEnd(this.end);
    return Token.atom;
  }

  #startsForm(at: number): boolean {
    return at < this.text.length && this.text[at] !== ")" && CLASSES[this.text.charCodeAt(at)] !== SPACE;
  }
}
