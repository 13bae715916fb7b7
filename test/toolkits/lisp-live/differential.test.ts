import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { makeFolder, writeFiles } from "../../support/project.js";
import { open, SBCLS, system } from "./support.js";

const IS_FULL = process.env.STRESS === "full";
const SEED = Number(process.env.SEED ?? 1);

/** For each definition: its file, a text that passes, and mutants, some of which pass too. */
const PARTS = {
  function: ["plain", "(defun plain (x) (+ x 1))", "(defun plain (x) (+ x 2))", "", "(defun plain (x) (1+ x))"],
  macro: ["base", "(defmacro twice (x) `(* 2 ,x))", "(defmacro twice (x) `(* 3 ,x))", "", "(defun twice (x) (* 2 x))"],
  inlined: [
    "base",
    "(declaim (inline half)) (defun half (x) (/ x 2))",
    "(declaim (inline half)) (defun half (x) (/ x 4))",
    "(declaim (inline half)) (defun half (x y) (/ x y))",
  ],
  constant: ["base", "(defconstant +rate+ 5)", "(defconstant +rate+ 6)", "(defconstant +rate+ (list 5))"],
  structure: [
    "shapes",
    "(defstruct box (width 1) (height 2))",
    "(defstruct box (height 2) (depth 0) (width 1))",
    "(defstruct box (width 2) (height 1))",
    "(defstruct box (width 1))",
  ],
  variable: ["plain", "(defvar *limit* 9)", "(defvar *limit* 8)"],
  // Its user declares no dependency on it, and only happens to come later.
  undeclared: ["loose", "(defmacro loose () 7)", "(defmacro loose () 8)"],
};

const inPackage = (text) => `(in-package :shop)\n${text}\n`;
const FIXED = {
  "shop.asd": `(defsystem "shop/base" :serial t :components ((:file "package") (:file "base") (:file "shapes")))
(defsystem "shop" :depends-on ("shop/base") :components ((:file "loose") (:file "plain") (:file "uses"))
  :in-order-to ((test-op (test-op "shop-tests"))))`,
  "shop-tests.asd": `(defsystem "shop-tests" :depends-on ("shop" "fiveam") :components ((:file "checks") (:file "more"))
  :perform (test-op (o c) (unless (symbol-call :5am :run! :shop) (uiop:quit 20))))`,
  "package.lisp": "(defpackage :shop (:use :cl))",
  "uses.lisp": inPackage(`(defun all (box)
  (list (plain 1) (twice 2) (half 6) +rate+ (box-width box) (box-height box) *limit* (loose)))`),
  "checks.lisp": inPackage(
    "(5am:def-suite* :shop) (5am:test all (5am:is (equal '(2 4 3 5 1 2 9 7) (all (make-box)))))",
  ),
  "more.lisp": inPackage("(5am:test (more :suite :shop) (5am:is (= 8 (twice (half 8)))))"),
};

function filesOf(choices) {
  const files = { ...FIXED };
  for (const [name, [file, ...texts]] of Object.entries(PARTS))
    files[`${file}.lisp`] = `${files[`${file}.lisp`] ?? inPackage("")}${texts[choices[name] ?? 0]}\n`;
  return files;
}

/** Only the libraries' compiled files are kept from run to run, since the project is in a new folder each time. */
function freshVerdict(sbcl, files) {
  const root = makeFolder(files);
  const forms = [
    "(require :asdf)",
    "(push (uiop:getcwd) asdf:*central-registry*)",
    '(asdf:load-system "shop-tests")',
    '(asdf:test-system "shop")',
  ];
  const args = ["--no-userinit", "--non-interactive", ...forms.flatMap((form) => ["--eval", form])];
  return new Promise((resolve) =>
    execFile(sbcl, args, { cwd: root }, (error) =>
      resolve(error ? { 1: "load-failed", 20: "fail" }[error.code] : "pass"),
    ),
  );
}

function randomFrom(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return (state >>> 16) % below;
  };
}

/** Each definition is mutated in turn, and mended either in a step of its own or with the next mutation. */
function* steps(random) {
  for (let round = 0; round < (IS_FULL ? 8 : 1); round++) {
    const names = Object.keys(PARTS);
    while (names.length > 0) {
      const [name] = names.splice(random(names.length), 1);
      yield { [name]: 1 + random(PARTS[name].length - 2) };
      if (random(3) === 0) yield {};
    }
  }
}

describe.each(IS_FULL ? SBCLS : SBCLS.slice(0, 1))("run-tests against a fresh %s", (sbcl) => {
  test(`gives the same verdict after each mutation, with seed ${SEED}`, async () => {
    const random = randomFrom(SEED);
    const lisp = await open(sbcl, filesOf({}));
    expect((await lisp.data("run-tests", { system: "shop" })).verdict).toBe("pass");
    const seen = [];
    for (const choices of steps(random)) {
      const files = filesOf(choices);
      for (const [name, text] of Object.entries(files)) {
        const file = path.join(lisp.root, name);
        const { mtime } = fs.statSync(file);
        if (fs.readFileSync(file, "utf8") === text) continue;
        fs.writeFileSync(file, text);
        // As after a quick edit, or a copy that keeps dates.
        if (random(2) === 0) fs.utimesSync(file, mtime, mtime);
      }
      if (random(3) === 0) await lisp.data("load-system", { system: "shop" });
      const [report, expected] = await Promise.all([
        lisp.data("run-tests", { system: "shop" }),
        freshVerdict(sbcl, files),
      ]);
      expect(report.verdict, `${JSON.stringify(choices)}\n${report.summary}`).toBe(expected);
      seen.push(expected);
    }
    expect(seen).toEqual(expect.arrayContaining(["pass", "fail"]));
  }, 600_000);

  test("compiles a changed file and those that it can affect, and the image follows", async () => {
    const files = filesOf({});
    const lisp = await open(sbcl, files);
    const after = (changes) => {
      writeFiles(lisp.root, changes);
      return lisp.data("run-tests", { system: "shop" });
    };
    expect((await after({})).recompiled).toHaveLength(8);
    expect(await after(files)).toMatchObject({ verdict: "pass", recompiled: [] });
    const checks = files["checks.lisp"].replace("(2 4", "(3 4");
    expect(await after({ "checks.lisp": checks })).toMatchObject({ verdict: "fail", recompiled: ["checks.lisp"] });
    expect(await after({ "plain.lisp": filesOf({ function: 1 })["plain.lisp"] })).toMatchObject({
      verdict: "pass",
      recompiled: ["plain.lisp", "uses.lisp", "checks.lisp", "more.lisp"],
    });
    expect(await lisp.value("(shop::plain 1)")).toBe("3");
    expect(await after({ "shapes.lisp": filesOf({ structure: 1 })["shapes.lisp"] })).toMatchObject({
      verdict: "pass",
      notices: [expect.stringMatching(/image could not load.*pool-kill-worker/s)],
    });
  });

  test("sees a change in a macro of a library that only the image was told of", async () => {
    const library = makeFolder(system("rates", { a: "(defmacro cl-user::rate () 1)" }));
    const lisp = await open(sbcl, system("shop", { a: "(5am:test it (5am:is (= 1 (rate))))" }, ["rates", "fiveam"]));
    await lisp.value(`(asdf:load-asd ${JSON.stringify(path.join(library, "rates.asd"))})`);
    expect((await lisp.data("run-tests", { system: "shop" })).verdict).toBe("pass");
    writeFiles(library, { "a.lisp": "(defmacro cl-user::rate () 2)" });
    expect((await lisp.data("run-tests", { system: "shop" })).verdict).toBe("fail");
  });

  test("does not reuse a file that reads data, or acts, only while it is compiled", async () => {
    const loose = '(defmacro loose () #.(uiop:read-file-form (merge-pathnames "seven.sexp" *compile-file-truename*)))';
    const early = "(eval-when (:compile-toplevel) (defun early () 9)) (defun plain (x) (1+ x))";
    const files = filesOf({});
    const lisp = await open(sbcl, {
      ...files,
      "seven.sexp": "7",
      "loose.lisp": inPackage(loose),
      "plain.lisp": inPackage(early),
      "uses.lisp": files["uses.lisp"].replace("*limit*", "#.(early)"),
    });
    expect((await lisp.data("run-tests", { system: "shop" })).verdict).toBe("pass");
    writeFiles(lisp.root, { "seven.sexp": "8" });
    expect((await lisp.data("run-tests", { system: "shop" })).verdict).toBe("fail");
  });
});
