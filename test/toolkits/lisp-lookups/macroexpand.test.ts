import { describe, expect, test } from "vitest";
import { errorCodeOf, textOf } from "../../support/wire.js";
import { open, SBCLS, system } from "../lisp-live/support.js";
import { openLoaded } from "./support.js";

const MAIN = `(defpackage :app (:use :cl))
(in-package :app)
(defmacro twice (x) \`(list ,x ,x))
(defmacro outer (x) \`(twice (twice ,x)))
(defmacro endless () '(endless))
(defmacro ring () (let ((list (list 1))) (list 'quote (nconc list list))))
(defmacro here () (package-name *package*))
(defmacro define-thing (name) \`(defvar ,name 1))
(define-thing *thing*)
(defun user (a)
  (let ((twice 1))
    (list twice '(twice 0) (twice (1+ a)) (flet ((twice (x) x)) (twice 2)))))
`;
const FILES = system("app", { main: MAIN });
const USER = { path: "main.lisp", form_type: "defun", form_name: "user" };
const expand = async (lisp, code, more) =>
  (await lisp.data("lisp-macroexpand", { code, package: "app", ...more })).expansions[0];

describe.each(SBCLS)("lisp-macroexpand on %s", (sbcl) => {
  test("expands once, fully and throughout, and stops what has no end", async () => {
    const lisp = await openLoaded(sbcl, FILES);
    const blanks = { path: "", form_type: "", form_name: "", sub_form: "", readtable: "", level: "" };
    expect(await expand(lisp, "(outer 1) ; why", blanks)).toMatchObject({ printed: "(twice (twice 1))", steps: 1 });
    expect(await expand(lisp, "(outer 1)", { level: "full" })).toMatchObject({ printed: "(list (twice 1) (twice 1))" });
    expect(await expand(lisp, "(defun f (a) (outer a))", { level: "all" })).toMatchObject({
      printed: "(defun f (a) (list (list a a) (list a a)))",
    });
    expect(await expand(lisp, "(endless)", { level: "full" })).toMatchObject({ steps: 100, steps_capped: true });
    expect(await expand(lisp, "(endless)", { level: "all" })).toMatchObject({ steps: 1000, steps_capped: true });
    expect((await expand(lisp, "(ring)")).printed).toBe("'#1=(1 . #1#)");
    expect((await expand(lisp, "(here)")).printed).toBe('"APP"');
    expect(await expand(lisp, "(outer 1)", { max_output_length: 5 })).toMatchObject({ truncated: true });
    expect(await lisp.text("lisp-macroexpand", { code: "(car x)" })).toContain("NOT EXPANDED");
  });

  test("takes a form, or the calls inside it, from its file and in its package", async () => {
    const lisp = await openLoaded(sbcl, FILES);
    const thing = { path: "main.lisp", form_type: "define-thing", form_name: "*thing*", code: "", package: "" };
    expect(await lisp.data("lisp-macroexpand", thing)).toMatchObject({
      package: "APP",
      expansions: [{ printed: "(defvar *thing* 1)" }],
    });
    expect((await lisp.data("lisp-macroexpand", { ...USER, sub_form: "app::twice" })).expansions).toMatchObject([
      { label: "app::twice (main.lisp:12:28)", printed: "(list (1+ a) (1+ a))" },
      { label: expect.stringContaining("shadowed by flet") },
    ]);
  });

  test("reads with the readtable that the file names", async () => {
    const lisp = await open(sbcl, { "a.lisp": "(in-readtable :bang)\n(when ready !)" });
    const form = { path: "a.lisp", form_type: "when", form_name: "ready" };
    expect(errorCodeOf(await lisp.call("lisp-macroexpand", form))).toBe("no-readtable");
    // A stand-in, since Debian's named-readtables does not work on a current SBCL.
    await lisp.value(`(defpackage :named-readtables (:use :cl))
      (defun named-readtables::find-readtable (name)
        (when (eq name :bang)
          (let ((table (copy-readtable nil))) (set-macro-character #\\! (constantly 42) nil table) table)))`);
    expect((await lisp.data("lisp-macroexpand", form)).expansions[0].printed).toMatch(/ready\s+42/);
  });

  test("names the cause of each failure", async () => {
    const lisp = await openLoaded(sbcl, FILES);
    for (const [input, code, words] of [
      [{}, "invalid-arguments", "Give code"],
      [{ ...USER, code: "1" }, "invalid-arguments", "one or the other"],
      [{ ...USER, form_name: "nobody" }, "form-not-found", "defun user"],
      [{ ...USER, sub_form: "outer" }, "form-not-found", "no call of outer"],
      [{ ...USER, sub_form: "twice", readtable: "x" }, "invalid-arguments", "standard readtable"],
      [{ code: "(a)", package: "nowhere" }, "no-package", "load-system"],
      [{ code: "(app::twice)" }, "expansion-failed", "TWICE"],
      [{ code: "(when a" }, "expansion-failed", "ends before"],
      [{ code: "(a) (b)" }, "expansion-failed", "more than one form"],
    ]) {
      const failed = await lisp.call("lisp-macroexpand", input);
      expect([errorCodeOf(failed), textOf(failed)]).toEqual([code, expect.stringContaining(words)]);
    }
  });
});
