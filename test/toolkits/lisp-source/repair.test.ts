import { expect, test } from "vitest";
import { prepareContent } from "../../../handlers/lisp/source/content.js";

const prepare = (text) => prepareContent(text, false);

test.each([
  ["(defun f (x)\n  (g x", "(defun f (x)\n  (g x))"],
  ["(defun f (x)\n  (g x))))", "(defun f (x)\n  (g x))"],
  ["(defun f (x\n  (g x))", "(defun f (x)\n  (g x))"],
  ["(defun f ()\n  (let ((a 1) ; one\n    a))", "(defun f ()\n  (let ((a 1)) ; one\n    a))"],
  ['(defun f ()\n  "a (\nb"\n  (g #\\( |(| #| ( |#', '(defun f ()\n  "a (\nb"\n  (g #\\( |(|)) #| ( |#'],
  ["#+sbcl (defun f ()\n  (g)", "#+sbcl (defun f ()\n  (g))"],
  ["(defun f ()\n\t(g)\n\t(h)", "(defun f ()\n\t(g)\n\t(h))"],
  ["(defun f ()\n  (g\n   )", "(defun f ()\n  (g\n   ))"],
  ["(defun f ()\r\n  (g)\r\n(defun h ()\r\n(odd))", "(defun f ()\r\n  (g))\r\n(defun h ()\r\n(odd))"],
  ["(defmacro m (x)\n  `(a))\n    ,x))", "(defmacro m (x)\n  `(a\n    ,x))"],
])("repairs %j", (broken, mended) => {
  expect(prepare(broken)).toMatchObject({ text: mended, repairs: expect.stringContaining("line ") });
});

test("leaves text that parses alone, however it is indented", () => {
  expect(prepare("(a (b\nc)\n      d)")).toMatchObject({ text: "(a (b\nc)\n      d)", repairs: undefined });
});

test("shows each changed line, and each form that changes its parent", () => {
  const { repairs } = prepare("(defun f ()\n  (when a\n    (b)\n  (c))");
  expect(repairs).toContain('line 3: add 1 ")"\n  -     (b)\n  +     (b))');
  expect(repairs).toMatch(/line 4 in the list from line 2, column 3\..* from line 1, column 1/);
});

test.each([
  ['(defun f ()\n  "a)', "a string is never closed"],
  ["(defun f ()\n  (g #<x>)", "Correct it"],
  ["(defun f ()\n  (g x]", "bracket"],
  ["(defun f (x)\n(g x)", "top level"],
  ["(defun f (x)) (g x))", "top level"],
  ["(defun f ()\n  (flet ((g ()))\n  (g))", "malformed flet"],
  ["(defun f (x (g x))", "malformed defun"],
  ["(defun f ()\n  (let ((a 1) (g a b)))", "malformed let"],
  ["(defun f (x)\n  (if (a x (b) (c)))", "malformed if"],
  ["(defun f ()\n  (map (lambda (x)\n    (g x)) y)", "contradicts"],
  ["(defun f ()\n  (a (b))\n     (c)\n  (d (e", "contradicts"],
  ["(defun f ()\n  #?/(/)", "reader macro"],
  ["(".repeat(501), "nested more than 500"],
])("refuses %j", (broken, reason) => {
  expect(() => prepare(broken)).toThrow(reason);
});
