// Lisp text for tests: generated forms, and SBCL's own source.
import fs from "node:fs";
import fc from "fast-check";
import { isAvailable } from "./programs.js";

export const SBCL_SOURCE = process.env.SBCL_SOURCE ?? "/usr/share/sbcl-source";

export function hasSbclSource() {
  return isAvailable(fs.existsSync(SBCL_SOURCE), "SBCL's source", "Install sbcl-source, or set SBCL_SOURCE to a copy.");
}

const inner = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((parts) => parts.join(""));

export const gap = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom(" ", "\n", "\n  ", "\t", "\n\n") },
  inner("(", ")", '"', "|", "#|", "é", " ").map((text) => ` ;${text}\n`),
  inner("(", ")", '"', ";", "\n", " #| ) |# ", "\\ ").map((text) => ` #| ${text} |# `),
);

const leaf = fc.oneof(
  fc.constantFrom("a", "1+", "-1.5e3", "2/3", ":key", "cl:car", "cl-user::x", "#:g", "a#b", "a[0]", "{", "é", "a.b"),
  fc.constantFrom("#x1F", "#b101", "#3r12", "#*101", '#p"a/b"', "#c(1 2)", "#2a((1) (2))", "#.(+ 1 2)", "#'car"),
  fc.constantFrom(..."()\";|\\#'`,a ".split(""), "Space", "Newline", "U+41", "é").map((name) => `#\\${name}`),
  inner("(", ")", ";", "#|", '\\"', "\\\\", "\n(", "é", "|").map((text) => `"${text}"`),
  inner("(", ")", ";", '"', "\\|", " ", ":").map((text) => `x|${text}|y`),
  inner("\\(", "\\)", "\\ ", "\\;", '\\"', "\\:").map((text) => `s${text}`),
);

/** Text that SBCL reads as exactly one object. */
export const { form } = fc.letrec((tie) => {
  const any = tie("form").map(String);
  const items = fc.array(fc.tuple(any, gap), { maxLength: 4 }).map((pairs) => pairs.flat().join(""));
  const prefix = fc.constantFrom("'", "' ", "#'", "#+sbcl ", "#-(or) ", "#+(and sbcl (not ecl))\n", "cl-user::");
  return {
    form: fc.oneof(
      { maxDepth: 4 },
      leaf,
      items.map((text) => `(${text})`),
      items.map((text) => `#(${text})`),
      fc.tuple(any, any).map(([car, cdr]) => `(${car} . ${cdr} )`),
      fc.tuple(prefix, items).map(([before, text]) => `${before}(${text})`),
      fc.tuple(any, any).map(([one, many]) => `\`(,(f ${one} ) ,@(g ${many} ))`),
      fc.tuple(any, any).map(([skipped, kept]) => `(#+(or) ${skipped} ${kept} )`),
    ),
  };
});
