import type { Flaw } from "./lexer.js";

export interface Problem {
  kind:
    | "unclosed"
    | "extra-close"
    | "unclosed-string"
    | "unclosed-block-comment"
    | "reader-error"
    | "too-deep"
    | "too-large";
  /** An index into the text. For `unclosed`, the innermost parenthesis that stays open. */
  offset: number;
  /** A clause in lower case, with no position in it. */
  message: string;
}

export type Finding = Omit<Problem, "offset"> & {
  /** Another readtable may give this text a meaning, and its parentheses are not in doubt. */
  isStandardOnly?: true;
};

const oddity = (message: string): Finding => ({ kind: "reader-error", message, isStandardOnly: true });

export const FINDINGS = {
  "open-string": { kind: "unclosed-string", message: "a string is never closed" },
  "open-comment": { kind: "unclosed-block-comment", message: "a #| comment is never closed" },
  "open-bar": { kind: "reader-error", message: "a | in a symbol is never closed" },
  "open-escape": { kind: "reader-error", message: "the text ends after a backslash" },
  "open-list": { kind: "unclosed", message: "a parenthesis is never closed" },
  "extra-close": { kind: "extra-close", message: "a closing parenthesis has nothing to close" },
  "no-operand": { kind: "reader-error", message: "a prefix has no form after it" },
  unreadable: oddity("#< begins a printed object that cannot be read back"),
  "lone-sharp": oddity("a # has no macro character after it"),
  "loose-comma": oddity("a comma is outside any backquote"),
  "loose-dot": oddity("a dot must stand before the last element of a list, and after another"),
} satisfies Record<string, Finding> & Record<Flaw, Finding>;
