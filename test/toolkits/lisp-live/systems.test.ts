import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { makeFolder, writeFiles } from "../../support/project.js";
import { errorCodeOf, textOf } from "../../support/wire.js";
import { open, SBCLS, system } from "./support.js";

const load = (lisp, name, more) => lisp.data("load-system", { system: name, ...more });

/** Edits a source, and gives it the very date of its compiled file. */
async function editWithinSecond(lisp, name, component, file, text) {
  const fasl = `(first (asdf:output-files 'asdf:compile-op (asdf:find-component "${name}" "${component}")))`;
  const { mtime } = fs.statSync(JSON.parse(await lisp.value(`(sb-ext:native-namestring ${fasl})`)));
  writeFiles(lisp.root, { [file]: text });
  fs.utimesSync(path.join(lisp.root, file), mtime, mtime);
}

describe.each(SBCLS)("load-system on %s", (sbcl) => {
  test("finds a system under a root with brackets, and sees an edit made in the second of the compile", async () => {
    const files = Object.entries(system("shop", { a: "(defun price () 1)" })).map(([name, text]) => [
      `sub/${name}`,
      text,
    ]);
    const lisp = await open(sbcl, {}, { root: makeFolder(Object.fromEntries(files), "é [1]-") });
    expect(await load(lisp, "SHOP")).toMatchObject({
      status: "loaded",
      warnings: 0,
      auto_discovered_asd: "sub/shop.asd",
    });
    await editWithinSecond(lisp, "shop", "a", "sub/a.lisp", "(defun price () 2)");
    expect(await load(lisp, "shop", { force: false })).toMatchObject({ warnings: 0, same_second_fasls_deleted: 1 });
    expect(await lisp.value("(price)")).toBe("2");
    expect(await lisp.data("code-find", { symbol: "price" })).toEqual({ path: "sub/a.lisp", line: 1 });
  });

  test("force loads again, and clear_fasls reaches the subsystems of a package-inferred system", async () => {
    const lisp = await open(sbcl, {
      "app.asd": '(defsystem "app" :class :package-inferred-system :depends-on ("app/main"))',
      "main.lisp": "(defpackage :app/main (:use :cl :app/part))",
      "part.lisp": "(defpackage :app/part (:use :cl)) (incf (get :app :loads 0))",
    });
    for (const file of fs.readdirSync(lisp.root)) fs.utimesSync(path.join(lisp.root, file), 1e9, 1e9);
    await load(lisp, "app");
    await load(lisp, "app", { force: false });
    expect(await lisp.value("(get :app :loads)")).toBe("1");
    await load(lisp, "app");
    expect(await lisp.value("(get :app :loads)")).toBe("2");
    expect(await load(lisp, "app/main", { clear_fasls: true })).toMatchObject({
      fasls_deleted: 2,
      fasls_cleared_from: "app",
    });
  });

  test("the root's definition outranks one that is loaded, and other systems' sources are readable only", async () => {
    const elsewhere = makeFolder({ ...system("shop", { a: "(defun origin () :far)" }), ...system("lib", { b: "" }) });
    const lisp = await open(sbcl, system("shop", { a: "(defun origin () :root)" }));
    const file = path.join(elsewhere, "a.lisp");
    expect(errorCodeOf(await lisp.call("fs-read-file", { path: file }))).toBe("outside-workspace");
    await lisp.value(
      `(asdf:load-asd "${elsewhere}/lib.asd") (asdf:load-asd "${elsewhere}/shop.asd") (asdf:load-system "shop")`,
    );
    expect((await lisp.data("fs-read-file", { path: file })).text).toContain(":far");
    expect(errorCodeOf(await lisp.call("fs-write-file", { path: `${elsewhere}/new`, content: "" }))).toBe(
      "outside-workspace",
    );
    await load(lisp, "shop");
    expect(await lisp.value("(origin)")).toBe(":ROOT");
    writeFiles(elsewhere, { "lib.asd": "(defsystem" });
    expect((await load(lisp, "lib")).status).toBe("error");
    writeFiles(elsewhere, system("lib", { b: "" }));
    expect((await load(lisp, "lib")).status).toBe("loaded");
  });

  test("what one image compiled is not used by the next", async () => {
    const lisp = await open(sbcl, system("shop", { a: "(defun price () (helper))" }));
    fs.utimesSync(path.join(lisp.root, "a.lisp"), 1e9, 1e9);
    await lisp.value("(defmacro helper () 1)");
    expect((await load(lisp, "shop")).warnings).toBe(0);
    await lisp.data("pool-kill-worker");
    expect((await load(lisp, "shop")).warning_details).toContain("undefined function");
  });

  test("a full warning fails the load and has its place, and style warnings are grouped", async () => {
    const unused = [1, 2, 3, 4].map((n) => `(defun f${n} (x${n}) 1)`).join("\n");
    const lisp = await open(
      sbcl,
      system("shop", { a: unused, b: ';; é漢😀\n(defun ok ())\n;; 漢\n(defun bad ()\n (+ 1 "a"))' }),
    );
    const result = await lisp.call("load-system", { system: "shop" });
    const { status, warnings, warning_records: records } = result.structuredContent;
    expect([status, warnings]).toEqual(["error", 5]);
    expect(records.map((record) => record.kind)).toEqual([1, 1, 1, 1, 2]);
    expect(records[4]).toMatchObject({
      severity: "warning",
      fails_compile: true,
      in_project: true,
      file: "b.lisp",
      line: 4,
    });
    expect(textOf(result)).toMatch(
      /WARNING at b\.lisp:4 in \(DEFUN BAD\).*4 style-warnings.*Fix b\.lisp:4, and load again\.$/s,
    );
    writeFiles(lisp.root, { "b.lisp": "(defun bad () 1)" });
    expect((await load(lisp, "shop")).status).toBe("loaded");
  });

  test("advice fits the cause of a failure", async () => {
    const lisp = await open(sbcl, {
      ...system("needy", {}, ["absent"]),
      ...system("fixed", { a: "(defconstant +a+ (list 1))" }),
      ...system("torn", { b: "(defun a ())\n(defun b (" }),
      ...system("varied", { c: "(defpackage :varied (:export :a :b))" }),
      "other.asd": '(defsystem "other") (asdf:defsystem #:hidden)',
    });
    const failure = async (name) => (await load(lisp, name)).message;
    expect(await failure("nothing")).toContain("Check the name");
    expect(await failure("needy")).toMatch(/absent.*not installed/s);
    expect(await failure("fixed")).toContain("defparameter");
    expect(await failure("torn")).toContain("Fix b.lisp");
    expect(await failure("hidden")).toBeUndefined();
    expect(await failure("varied")).toBeUndefined();
    writeFiles(lisp.root, { "c.lisp": "(defpackage :varied (:export :a))" });
    expect(await failure("varied")).toContain("pool-kill-worker");
  });

  test("the advice for a changed structure works, and an edit is seen whatever its date", async () => {
    const files = system("shop", { a: "(defstruct item a) (defmacro rate () 1)", b: "(defun price () (rate))" });
    const lisp = await open(sbcl, files);
    const edit = (text) => {
      writeFiles(lisp.root, { "a.lisp": text });
      for (const file of Object.keys(files)) fs.utimesSync(path.join(lisp.root, file), 1e9, 1e9);
      return load(lisp, "shop");
    };
    await edit(files["a.lisp"]);
    expect((await edit("(defstruct item a) (defmacro rate () 2) (defun idle (x))")).compiler_output).toContain("X");
    expect(await lisp.value("(price)")).toBe("2");
    expect((await edit("(defstruct item a b) (defmacro rate () 2)")).message).toMatch(/structure.*pool-kill-worker/);
    await lisp.data("pool-kill-worker");
    expect((await load(lisp, "shop")).status).toBe("loaded");
    const changed = "(defstruct item a b c)";
    const { message } = (await lisp.evaluate(changed)).error_context;
    await lisp.value(/\(handler-bind.*\)\)\)/.exec(message)[0].replace("(defstruct ...)", changed));
    expect(await lisp.value("(item-c (make-item :c 3))")).toBe("3");
  });

  test("a load that takes too long is a result, and the next one works, whatever the REPL's readtable", async () => {
    const lisp = await open(sbcl, { ...system("slow", { a: "(loop)" }), ...system("quick", { b: "(defun b ())" }) });
    expect(await load(lisp, "slow", { timeout_seconds: 1 })).toMatchObject({
      status: "timeout",
      message: expect.stringContaining("keeps its state"),
    });
    await lisp.value("(setf *readtable* (copy-readtable) (readtable-case *readtable*) :preserve)");
    expect((await load(lisp, "quick")).status).toBe("loaded");
  });
});

const SHAPES = `(defpackage :shapes (:use :cl)) ; é漢😀 (
(in-package :shapes)
#| a #| nested |# comment 漢漢漢漢漢漢漢漢漢漢漢漢 |#
#-sbcl (defun area (x) #\\( x)
#+sbcl
(defun area (side &optional (scale 1)) "The area." (* side side scale))
(defclass shape (later) ((name :initform (error "never")) size) (:documentation "Any shape."))
(define-condition bent (error) (angle))
(defstruct corner x y)
(defvar *unit* 1 "The unit.")
(defgeneric draw (shape))
(defmethod draw ((shape list)) shape)
(defmacro with-shape ((name) &body body) (list* name body))
(defun (setf area) (new) new)
(defun |odd name| ())`;

describe.each(SBCLS)("code-find and code-describe on %s", (sbcl) => {
  const openShapes = async () => {
    const lisp = await open(sbcl, system("shapes", { shapes: SHAPES }));
    await load(lisp, "shapes");
    return lisp;
  };

  test("give the line of each kind of definition, past comments, excluded forms and wide characters", async () => {
    const lisp = await openShapes();
    const expected = {
      area: 6,
      shape: 7,
      bent: 8,
      corner: 9,
      "*unit*": 10,
      draw: 11,
      "with-shape": 13,
      "(setf area)": 14,
      "|odd name|": 15,
    };
    for (const [symbol, line] of Object.entries(expected))
      expect(await lisp.data("code-find", { symbol, package: "Shapes" }), symbol).toMatchObject({
        path: "shapes.lisp",
        line,
      });
    expect((await lisp.data("code-find", { symbol: "shapes:draw", package: "" })).others).toMatchObject([
      { kind: "method", line: 12 },
    ]);
  });

  test("describe each kind, and change nothing", async () => {
    const lisp = await openShapes();
    const about = (name) => lisp.data("code-describe", { symbol: `shapes::${name}` });
    expect(await about("area")).toEqual({
      name: "SHAPES::AREA",
      type: "function",
      arglist: "(SIDE &OPTIONAL (SCALE 1))",
      documentation: "The area.",
      path: "shapes.lisp",
      line: 6,
    });
    expect(await about("shape")).toMatchObject({ type: "class", arglist: "(NAME SIZE)", documentation: "Any shape." });
    expect(await about("bent")).toMatchObject({ type: "condition", arglist: "(ANGLE)" });
    expect(await about("corner")).toMatchObject({ type: "structure", arglist: "(X Y)" });
    expect(await about("*unit*")).toMatchObject({ type: "variable", arglist: null, documentation: "The unit." });
    expect(await about("with-shape")).toMatchObject({ type: "macro", arglist: "((NAME) &BODY BODY)" });
    expect(await lisp.text("code-describe", { symbol: "shapes::draw" })).toMatch(/generic-function.*clos-describe/s);
    expect((await lisp.data("code-describe", { symbol: "mapcar" })).type).toBe("function");
    const codeFor = async (symbol) => errorCodeOf(await lisp.call("code-describe", { symbol }));
    expect(await Promise.all(["shapes::novel", "none:a", "shapes::side"].map(codeFor))).toEqual([
      "no-symbol",
      "no-package",
      "not-defined",
    ]);
    expect(await lisp.text("code-find", { symbol: "corner" })).toContain("Try SHAPES::CORNER");
    expect(await lisp.value('(find-symbol "NOVEL" :shapes)')).toBe("NIL");
  });

  test("say when the file has changed, is gone, or never was", async () => {
    const lisp = await openShapes();
    const file = path.join(lisp.root, "shapes.lisp");
    fs.utimesSync(file, 4e9, 4e9);
    for (const symbol of ["shapes::area", "shapes::shape"])
      expect((await lisp.data("code-find", { symbol })).stale, symbol).toBe(true);
    fs.rmSync(file);
    expect(await lisp.text("code-find", { symbol: "shapes::area" })).toContain("not on disk");
    await lisp.value("(defun typed ())");
    expect(await lisp.data("code-find", { symbol: "typed" })).toMatchObject({ path: null, line: null });
  });
});
