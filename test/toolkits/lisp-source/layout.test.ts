import fc from "fast-check";
import { expect, test } from "vitest";
import { applyEdit } from "../../../handlers/lisp/source/edit.js";
import { applyPatch } from "../../../handlers/lisp/source/patch.js";
import { findEditable } from "../../../handlers/lisp/source/trouble.js";
import { form, gap } from "../../support/lisp-text.js";
import { sourceOf } from "./project.js";

function edit(text, operation, form_name, content, more) {
  const source = sourceOf(text);
  return applyEdit(source, findEditable(source, { form_type: "def", form_name }), { operation, content, ...more }).after
    .text;
}

test.each([
  [";; on a\n(def a) ; too\n", "insert_before", "(def x)\n\n;; on a\n(def a) ; too\n"],
  [";; on a\n(def a) ; too\n", "insert_after", ";; on a\n(def a) ; too\n\n(def x)\n"],
  [";; on a\n(def a) ; too\n", "replace", ";; on a\n(def x) ; too\n"],
  [";; on a\n(def a) ; too\n\n(def b)\n", "delete", ";; on a\n\n(def b)\n"],
  [";;; title\n\n(def a)\n(def b)\n", "delete", ";;; title\n\n(def b)\n"],
  ["(def b)\n\n#+sbcl\n(def a)\n\n(def c)\n", "delete", "(def b)\n\n(def c)\n"],
  ["#+sbcl\n(def a)", "insert_before", "(def x)\n\n#+sbcl\n(def a)"],
  ["#!/bin/sh\n(def a)", "insert_before", "#!/bin/sh\n(def x)\n\n(def a)"],
  ["\ufeff(def a)", "insert_before", "\ufeff(def x)\n\n(def a)"],
  ["(progn\n  (def a))", "insert_after", "(progn\n  (def a)\n\n  (def x))"],
  ["(progn\n  (def b)\n  (def a))", "delete", "(progn\n  (def b))"],
  ["(progn (def b) ; b\n\n  (def a))", "delete", "(progn (def b) ; b\n\n  )"],
  ["(def a) (def b)", "delete", "(def b)"],
])("%j after %s", (text, operation, expected) => {
  expect(edit(text, operation, "a", "\n(def x)\n")).toBe(expected);
});

test("a comment that ends the content swallows nothing", () => {
  expect(edit("(progn (def a))", "replace", "a", "(def x) ; new")).toBe("(progn (def x) ; new\n)");
});

test("content does not run into a symbol beside it", () => {
  expect(edit("(progn(def a)b)", "replace", "a", "#+sbcl x")).toBe("(progn #+sbcl x b)");
  expect(edit("(progn(def a)b)", "replace", "a", "(def x)")).toBe("(progn(def x)b)");
});

test("new line breaks follow the file", () => {
  const content = '(def x\n "a\nb")';
  expect(edit("(def a)\r\n", "replace", "a", content)).toBe('(def x\r\n "a\r\nb")\r\n');
  expect(edit("\r\n\r\n(def a)\n", "replace", "a", content)).toBe('\r\n\r\n(def x\r\n "a\nb")\n');
  expect(edit("(def a)\n", "replace", "a", "(def\r\n x)")).toBe("(def\n x)\n");
});

test("blank lines are evened out only on request, and only beside the edit", () => {
  const text = "(def z)\n(def b)\n;; on a\n(def a)\n\n\n\n(def c)\n\n\n";
  const even = { normalize_blank_lines: true };
  expect(edit(text, "replace", "a", "(def x)", even)).toBe("(def z)\n(def b)\n\n;; on a\n(def x)\n\n(def c)\n\n\n");
  expect(edit(text, "delete", "c", "", even)).toBe("(def z)\n(def b)\n;; on a\n(def a)\n");
});

test("an edit and its reverse restore the bytes", () => {
  const entry = fc.record({
    body: form,
    gaps: fc.array(gap, { maxLength: 3 }),
    feature: fc.constantFrom("", "#+sbcl ", "#-sbcl\n"),
    isWrapped: fc.boolean(),
  });
  const file = fc.tuple(gap, fc.array(entry, { minLength: 1, maxLength: 4 }), fc.constantFrom("\n", "\r\n"));
  fc.assert(
    fc.property(file, fc.nat(), form, ([lead, entries, lineBreak], pick, newBody) => {
      const parts = entries.map(({ body, gaps, feature, isWrapped }, index) => {
        const own = `${feature}(def n${index} ${body} )`;
        return isWrapped ? `(progn ${gaps.join("")}${own}${gaps.join("")})` : own + gaps.join("");
      });
      const text = `(in-package :p)\n${lead}${parts.join("")}`.replaceAll("\n", lineBreak);
      const name = `n${pick % entries.length}`;
      const content = `(def new ${newBody} )`;
      for (const operation of ["insert_before", "insert_after"])
        expect(edit(edit(text, operation, name, content), "delete", "new")).toBe(text);

      const original = findEditable(sourceOf(text), { form_type: "def", form_name: name }).form.text;
      const replaced = edit(text, "replace", name, content);
      expect(replaced).not.toContain(name);
      expect(edit(replaced, "replace", "new", original)).toBe(text);

      const patch = (source, old_text, new_text) =>
        applyPatch(source, { form_type: "def", form_name: name, old_text, new_text }).after;
      const longer = `${name} ${newBody} `;
      expect(patch(patch(sourceOf(text), name, longer), longer, name).text).toBe(text);
    }),
    { seed: 3, numRuns: 1000 },
  );
});
