import { expect, test } from "vitest";
import { openProject } from "./project.js";

const READ = "lisp-read-file";
const SHAPES = `;;; Shapes
(in-package #:shapes)

(defvar *unit* :metre "The unit.")
(defun area (shape &key
             exact)
  "The area.
More."
  (nowhere:measure shape #.(boom))) ; why
(defclass circle (shape) () (:documentation "Round."))
(defmethod draw :after ((c circle)) (flush))
(define-widget button (:flat t))
#+ecl
(defun area (shape) 0)
(eval-when (:execute)
  (defmacro twice (x)
    \`(progn ,x ,x)))
(register 'area)
`;

test("collapses a file to one line for each form", async () => {
  const project = await openProject(SHAPES);
  const { content, structuredContent } = await project.call(READ, {
    path: "a.lisp",
    name_pattern: "",
    content_pattern: "",
  });
  expect(content[0].text.split("\n")).toEqual([
    "2: (in-package #:shapes)",
    "4: (defvar *unit* :metre ...) ; The unit.",
    "5: (defun area (shape &key exact) ...) ; The area.",
    "10: (defclass circle (shape) ...) ; Round.",
    "11: (defmethod draw :after ((c circle)) ...)",
    "12: (define-widget button ...)",
    "14: #+ecl (defun area (shape) ...) [unread by SBCL] [form_name: #+ecl area]",
    "15: (eval-when ...)",
    "16:   (defmacro twice (x) ...)",
    "18: (register ...)",
  ]);
  expect(structuredContent).toEqual({
    text: content[0].text,
    path: "a.lisp",
    mode: "lisp-collapsed",
    meta: { total_forms: 9, expanded_forms: 0, comment_lines: 1, blank_lines: 1, source_lines: 18 },
  });
});

test("shows the forms that match exactly as they are written", async () => {
  const project = await openProject(SHAPES);
  const { text, meta } = await project.data(READ, { path: "a.lisp", name_pattern: "^area$", content_pattern: "progn" });
  expect(text).toContain("5: (defun area (shape &key\n6:              exact)\n");
  expect(text).toContain(
    "13: #+ecl\n14: (defun area (shape) 0)\n15: (eval-when ...)\n16:   (defmacro twice (x)\n17:     `(progn",
  );
  expect(meta).toMatchObject({ expanded_forms: 3, name_matches: 2 });
  expect(await project.text(READ, { path: "a.lisp", name_pattern: "none" })).toMatch(/^NOTE: /);
  await project.refusal(READ, { path: "a.lisp", name_pattern: "(" }, "bad-pattern");
});

test("lists a broken file as far as it can", async () => {
  const project = await openProject("(defun a ())\n(defun b ()\n  (c)\n(defun d ())\n");
  const { text, meta } = await project.data(READ, { path: "a.lisp" });
  expect(text).toMatch(/^NOTE: .*line 2[^]*4: \(defun d \(\)\)$/);
  expect(meta).toMatchObject({ unparseable: true, unparseable_from_line: 2, forms_read_past: 1 });
});

test("pages by lines, and says how to go on", async () => {
  const project = await openProject({
    "a.lisp": "é\r\n😀\r\nc",
    "big.lisp": "(a)\n".repeat(300_000),
    binary: Buffer.of(1, 0),
  });
  const pageAt = (offset) => project.data(READ, { path: "a.lisp", collapsed: false, offset, limit: 2 });
  expect(await pageAt(0)).toMatchObject({
    text: "é\r\n😀\r\n[Showing lines 1-2 of 3. Use offset=2 to read more.]",
    mode: "raw",
    meta: { total_lines: 3, truncated: true },
  });
  expect(await pageAt(2)).toMatchObject({ text: "c", meta: { truncated: false } });
  expect((await pageAt(3)).text).toContain("past the end");
  expect(await project.data(READ, { path: "big.lisp" })).toMatchObject({
    mode: "lisp-snippet",
    meta: { truncated: true },
  });
  await project.refusal(READ, { path: "binary" }, "not-text");
});

test("shows the lines around each match in other files", async () => {
  const project = await openProject({
    "n.txt": Array.from({ length: 40 }, (_, index) => `row ${index + 1}`).join("\n"),
  });
  const filter = (more) => project.data(READ, { path: "n.txt", content_pattern: " (2|30)$", ...more });
  const { text, mode } = await filter();
  expect(mode).toBe("text-filtered");
  expect(text).toMatch(/^1: row 1\n[^]*\n7: row 7\n\.\.\.\n25: row 25\n[^]*35: row 35$/);
  expect((await filter({ limit: 7 })).text).toMatch(/7: row 7\n.*offset=24/);
  expect((await filter({ offset: 24 })).text).toMatch(/^25: /);
  expect((await project.data(READ, { path: "n.txt" })).mode).toBe("text-snippet");
});

test("stops a runaway pattern", async () => {
  const project = await openProject(`(${"a".repeat(60)})`);
  expect(await project.refusal(READ, { path: "a.lisp", content_pattern: "(a+)+b" }, "pattern-timeout")).toContain(
    "stopped",
  );
});
