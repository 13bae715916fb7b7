import { spawnSync } from "node:child_process";
import path from "node:path";
import fc from "fast-check";
import { headOf, Lines, MAX_NESTING, parse, print, symbolName } from "toolwright/parsers/lisp";
import { describe, expect, test } from "vitest";
import { form, gap } from "../support/lisp-text.js";
import { hasProgram } from "../support/programs.js";
import { makeFolder } from "../support/project.js";

const textsOf = (tree) => tree.forms.map((node) => node.text);
const problemsOf = (text, options) => parse(text, options).problems.map(({ kind, offset }) => `${kind}@${offset}`);

describe("reads as one form", () => {
  test.each([
    String.raw`(a #\( #\) #\" #\; #\| #\\ #\' #\Space #\LATIN_SMALL_LETTER_A)`,
    String.raw`(|a ) b| a\)b |x\|)| "\")")`,
    "(a #| ) #| ) |# ) |# ; )\n b)",
    "#(1 #3(2) #*10 a[0] {b)",
    "#+(or sbcl ecl) ; why\n (defun f ())",
    "#+a #-b (f)",
    "#.(error no-such-package::symbol)",
    "#1=(a . #1#)",
    "`(a ,b ,@c ,.d `(,,e))",
    "sb-impl::(a b)",
    "#S(point :x 1)",
    '#?"a ${b}"',
    "#L(list ,a)",
    "(a #@ b #_NSLog #!)",
    "(a . #+x b #-x c)",
  ])("%s", (text) => {
    const tree = parse(`${text}\n(next)`);
    expect(tree.problems).toEqual([]);
    expect(textsOf(tree)).toEqual([text, "(next)"]);
  });
});

test("a script's first line and a byte order mark are no forms", () => {
  expect(textsOf(parse("#!/bin/sh (\n(a)"))).toEqual(["(a)"]);
  expect(textsOf(parse("\ufeff(a)"))).toEqual(["(a)"]);
});

test.each([
  ["(a (b", "unclosed@3"],
  ["(a))", "extra-close@3"],
  ['(a "b)', "unclosed-string@3"],
  ["(a #| #| |# )", "unclosed-block-comment@3"],
  ["(a |b)", "reader-error@3"],
  ["a\\", "reader-error@0"],
  ["(a ')", "reader-error@3"],
  ["(a #+b)", "reader-error@3"],
  ["#+b", "reader-error@0"],
  ["(a #<b>)", "reader-error@3"],
  ["(a ,b)", "reader-error@3"],
  ["(a . b c)", "reader-error@3"],
  ["(. a)", "reader-error@1"],
])("finds the one problem of %s", (text, problem) => {
  expect(problemsOf(text)).toEqual([problem]);
});

test("under another readtable only delimiters are judged", () => {
  expect(problemsOf("{a, b}", { customSyntax: true })).toEqual([]);
  expect(problemsOf(",a (named-readtables:in-readtable :x) {a, b} (")).toEqual(["unclosed@45", "reader-error@0"]);
});

test("an unclosed form does not hide those after it", () => {
  const tree = parse("(a\n  (b\n\n;; c\n(c)\n(d\n#+e\n(e)\n");
  expect(textsOf(tree)).toEqual(["(a\n  (b", "(c)", "(d", "#+e\n(e)"]);
  expect(tree.problems.map((problem) => problem.offset)).toEqual([5, 18]);
});

test.each([
  ["(", ")"],
  ["'", ""],
  ["#'", ""],
  ["#+a ", ""],
  ["#(", ")"],
])("nesting of %s is refused past the limit", (open, close) => {
  const nested = (depth) => `${open.repeat(depth)}x${close.repeat(depth)}`;
  expect(problemsOf(nested(MAX_NESTING))).toEqual([]);
  for (const text of [nested(MAX_NESTING + 1), nested(200_000)]) {
    expect(problemsOf(text)).toEqual([`too-deep@${MAX_NESTING * open.length}`]);
    expect(print(parse(text))).toBe(text);
  }
});

test("names symbols as the reader does", () => {
  expect(parse(String.raw`foo a::b #:c :d |e:F|g h\:i "s"`).forms.map(symbolName)).toEqual([
    "FOO",
    "B",
    "C",
    "D",
    "e:FG",
    "H:I",
    undefined,
  ]);
  expect(headOf(parse("( ; c\n cl:defun f)").forms[0])).toBe("DEFUN");
});

test("positions count characters", () => {
  const lines = new Lines("😀\r\né😀x\n");
  expect(lines.positionAt(7)).toEqual({ offset: 5, line: 2, column: 3 });
  expect([lines.count, lines.textOf(1)]).toEqual([2, "😀"]);
});

test("printing the tree of any text gives the text", () => {
  const syntax = fc.constantFrom(..."()#|\\\"';`,@.:+-=1a \n\r😀".split(""), "\n(", "#|", "|#", "#+", "::");
  const anyText = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: syntax, maxLength: 60, size: "max" }));
  fc.assert(
    fc.property(anyText, (text) => {
      const tree = parse(text);
      expect(print(tree)).toBe(text);
      expect(tree.children.map((node) => node.text).join("")).toBe(text);
      for (const { offset } of tree.problems) expect(offset).toBeLessThan(text.length);
    }),
    { seed: 1, numRuns: 10_000 },
  );
});

// Prints where each form starts and ends. Comments are skipped by the reader's own macro functions.
const REPORT_EXTENTS = `
(let* ((text (with-open-file (in (second sb-ext:*posix-argv*) :external-format :utf-8)
               (let ((buffer (make-string (file-length in)))) (subseq buffer 0 (read-sequence buffer in)))))
       (in (make-string-input-stream text)))
  (loop while (peek-char t in nil)
        do (let ((start (file-position in)))
             (cond ((char= (char text start) #\\;) (funcall (get-macro-character #\\;) in (read-char in)))
                   ((string= "#|" text :start2 start :end2 (+ start 2))
                    (read-char in)
                    (funcall (get-dispatch-macro-character #\\# #\\|) in (read-char in) nil))
                   (t (read-preserving-whitespace in)
                      (format t "~d-~d~%" start (file-position in)))))))`;

test.runIf(hasProgram("sbcl", "Install sbcl."))("SBCL's reader agrees on where generated forms begin and end", () => {
  const text = `${fc.sample(fc.tuple(form, gap), { seed: 2, numRuns: 3000 }).flat().join("")}#1=(a . #1#) `;
  const folder = makeFolder({ "forms.lisp": text, "report.lisp": REPORT_EXTENTS });
  const files = ["report.lisp", "forms.lisp"].map((name) => path.join(folder, name));
  const { stdout, stderr } = spawnSync("sbcl", ["--script", ...files], { encoding: "utf8" });
  const tree = parse(text);
  expect(tree.problems).toEqual([]);
  expect(tree.forms).toHaveLength(3001);
  expect(
    tree.forms.map(({ start, end }) => `${start}-${end}`),
    stderr,
  ).toEqual(stdout.trim().split(/\s+/));
});
