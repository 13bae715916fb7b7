import { describe, expect, test } from "vitest";
import { SBCLS, system } from "../lisp-live/support.js";
import { editorLine, openLoaded, rewrite } from "./support.js";

const MAIN = `(defpackage :app (:use :cl))
(in-package :app)
(defvar *made* 0) ; é😀
(defclass shape () ((id :initform (incf *made*) :reader id :type integer :documentation "Unique."))
  (:default-initargs :size 1))
(defclass circle (shape) ((size :initarg :size :accessor size) (id :initarg :id)) (:documentation "Round."))
(defclass orphan (missing) ((a)))
(defgeneric area (thing) (:documentation "How large.")
  (:method ((thing shape)) 0))
(defmethod area :after ((thing circle)))
(defmethod area ((thing circle)) 3)
(defmethod area :around (thing) (call-next-method))
(progn (defmethod area ((thing (eql :dot))) 0)
       (defmethod area ((thing (eql 'line))) 0))
(defmethod area ((thing (eql #\\a))) 0)
(defmethod area ((thing (eql 1/2))) 0)
(defmethod area ((thing (eql (+ 1 2)))) 0)
(defmethod (setf area) (new (thing circle)) new)
(define-condition trouble (error) ((cause :initarg :cause :reader cause)) (:default-initargs :cause 7))
(defstruct (point (:copier nil)) (x 0 :type fixnum))
(defmacro define-area (class) \`(defmethod area ((thing ,class)) 1))
(define-area string)
(defgeneric weights (thing) (:method-combination +))
`;
const FILES = system("app", { main: MAIN });
const look = (lisp, symbol, more) => lisp.data("clos-describe", { symbol, package: "app", ...more });

describe.each(SBCLS)("clos-describe on %s", (sbcl) => {
  test("lists methods in order, with addresses and guards that the editor takes", async () => {
    const lisp = await openLoaded(sbcl, FILES);
    const [area, setter] = (await look(lisp, "area")).generic_functions;
    expect(area).toMatchObject({ documentation: "How large.", method_combination: "STANDARD", form_name: "area" });
    expect(area.methods.map((each) => `${each.line} ${each.identity} ${each.source_match}`)).toEqual([
      "12 APP::AREA :AROUND (T) matched",
      "8 APP::AREA (APP::SHAPE) matched",
      "11 APP::AREA (APP::CIRCLE) matched",
      "13 APP::AREA ((EQL :DOT)) matched",
      "14 APP::AREA ((EQL APP::LINE)) matched",
      "15 APP::AREA ((EQL #\\a)) matched",
      "16 APP::AREA ((EQL 1/2)) matched",
      "17 APP::AREA ((EQL 3)) unverified",
      "22 APP::AREA (STRING) unverified",
      "10 APP::AREA :AFTER (APP::CIRCLE) matched",
    ]);
    expect(area.methods[1].edit_unit).toBe("defgeneric");
    expect(setter).toMatchObject({ form_name: null, methods: [{ line: 18, source_match: "matched" }] });
    for (const each of [area, ...area.methods, ...setter.methods].filter(({ edit_guard }) => edit_guard))
      expect(await editorLine(lisp, each)).toBe(each.line);
    expect((await look(lisp, "weights")).generic_functions[0].method_combination).toMatch(/^\+/);

    const text = await lisp.text("clos-describe", { symbol: "app::area", package: "", limit: 1 });
    expect(text).toContain("10 methods, 1 shown. Pass limit: 10");
    const [, form_name, guard_token] = /defmethod (.*) \[guard: (.*)\]/.exec(text);
    const edit = { file_path: "main.lisp", form_type: "defmethod", form_name, guard_token, operation: "delete" };
    expect(await lisp.data("lisp-edit-form", edit)).toMatchObject({ line: 12 });
  });

  test("shows a class without finalising it, running an initform or interning", async () => {
    const lisp = await openLoaded(sbcl, FILES);
    await lisp.value("(defclass app::ring (app::circle) ())");
    expect((await look(lisp, "ring")).class).toMatchObject({
      finalized: false,
      path: null,
      precedence_list: expect.arrayContaining(["APP::RING", "APP::SHAPE", "T"]),
      default_initargs: [{ initarg: ":SIZE", form: "1", from: "APP::SHAPE" }],
    });
    const circle = (await look(lisp, "circle")).class;
    expect(circle).toMatchObject({ documentation: "Round.", direct_subclasses: ["APP::RING"], form_name: "circle" });
    expect(circle.effective_slots).toMatchObject([
      { name: "APP::ID", initargs: [":ID"], initform: "(INCF APP::*MADE*)", type: "INTEGER", documentation: "Unique." },
      { name: "APP::SIZE", initform: null, writers: ["(SETF APP::SIZE)"] },
    ]);
    expect(circle.omitted_classes).toContain("STANDARD-OBJECT");
    expect(circle.methods.filter(({ slot }) => slot)).toMatchObject([
      { kind: "reader", form_name: "circle", edit_unit: "defclass" },
      { kind: "writer", form_name: "circle" },
      { kind: "reader", form_name: "shape", via: "APP::SHAPE" },
    ]);
    expect((await look(lisp, "orphan")).class).toMatchObject({
      precedence_list: null,
      undefined_superclasses: ["APP::MISSING"],
    });
    expect(await look(lisp, "novel")).toMatchObject({ symbol_status: "not_found", class: null });
    expect((await look(lisp, "*made*")).notes.join()).toContain("code-describe");
    const state = `(list app::*made* (sb-mop:class-finalized-p (find-class 'app::ring)) (find-symbol "NOVEL" :app))`;
    expect(await lisp.value(state)).toBe("(0 NIL NIL)");
  });

  test("covers conditions, structures and SBCL's own classes", async () => {
    const lisp = await openLoaded(sbcl, FILES);
    expect((await look(lisp, "trouble")).class).toMatchObject({
      form_type: "define-condition",
      default_initargs: [{ initarg: ":CAUSE" }],
      methods: [{ kind: "reader", slot: "APP::CAUSE", edit_unit: "define-condition" }],
    });
    expect((await look(lisp, "point")).class).toMatchObject({
      form_type: "defstruct",
      direct_slots: [{ name: "APP::X", type: "FIXNUM", initform: "0" }],
    });
    expect((await look(lisp, "missing")).class).toMatchObject({ direct_subclasses: ["APP::ORPHAN"] });
    expect((await look(lisp, "t", { limit: 2 })).class).toMatchObject({ truncated: true, form_name: null });
    expect((await look(lisp, "print-object", { limit: 2 })).generic_functions[0].methods).toHaveLength(2);
  });

  test("gives no address once the file has changed", async () => {
    const lisp = await openLoaded(sbcl, FILES);
    const method = async () => (await look(lisp, "area")).generic_functions[0].methods[2];
    rewrite(lisp, "main.lisp", (text) => text.replace("((thing circle)) 3", "((thing orphan)) 3"), { keepDate: true });
    expect(await method()).toMatchObject({ source_match: "mismatched", form_name: null });
    rewrite(lisp, "main.lisp", () => MAIN);
    expect(await method()).toMatchObject({ source_match: "unverified", stale: true, form_name: null });
  });
});
