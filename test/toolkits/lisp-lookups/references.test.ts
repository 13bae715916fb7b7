import { describe, expect, test } from "vitest";
import { open, SBCLS, system } from "../lisp-live/support.js";
import { editorLine, openLoaded, rewrite } from "./support.js";

const MAIN = `(defpackage :app (:use :cl) (:export #:price))
(in-package :app)
(defvar *rate* 1)
(defun price (item) (* item *rate*)) ; (price 0)
(defun total (items)
  "Calls (price item), é."
  #| (price 1) |# #+ecl (price 2)
  (list "😀" (price 3) (mapcar #'price items) (funcall 'price 4) '(price)))
(defmacro doubled (x) \`(* 2 (price ,x)))
(defun indirect () (doubled 1))
(defun local () (flet ((price (x) (price x))) (price 5)))
(defmethod cost ((item integer)) (price item))
(defmethod cost ((item string)) (length item))
(let ((n 1))
  (defun idle () n)
  (defun wrapped () (price n)))
(defun rates () (let ((*rate* 2)) (incf *rate*) (cond (*rate* 1))))
(defmacro hidden () (list (intern "PRICE" :app) 1))
(defun unseen () (hidden))
`;
const OTHER = `(defpackage :other (:use :cl) (:local-nicknames (:a :app)))
(in-package :other)
(defun price () :price)
(defun own () (price))
(defun foreign () (a:price 1))
`;
const CHECKS = `(in-package :app)
(5am:test price (5am:is (= 1 (price 1))))
(5am:test through-macro (5am:is (= 2 (doubled 1))))
(5am:test unrelated (5am:is (= 1 (idle))))
`;
const FILES = {
  ...system("app", { main: MAIN, other: OTHER, checks: CHECKS, ignored: "(defun built () (app:price 1))" }, ["fiveam"]),
  ".gitignore": "ignored.lisp",
  "later.lisp": "(in-package :later)\n(deftest waiting (price 1))",
};

const find = (lisp, symbol, more) => lisp.data("code-find-references", { symbol, ...more });
const refOf = ({ refs }, name) => refs.find(({ form_name }) => form_name === name);

describe.each(SBCLS)("code-find-references on %s", (sbcl) => {
  test("merges the image with the source, and every address works in the editor", async () => {
    const lisp = await openLoaded(sbcl, FILES);
    const found = await find(lisp, "price", { package: "app" });
    expect(found).toMatchObject({ resolved_symbol: "APP::PRICE", symbol_kind: "function", file_count: 3 });
    expect(found.refs.map((ref) => `${ref.path}:${ref.line} ${ref.form_name} ${ref.origin}`)).toEqual([
      "checks.lisp:2 price source",
      "checks.lisp:3 through-macro macro",
      "main.lisp:5 total xref+source",
      "main.lisp:9 doubled source",
      "main.lisp:10 indirect macro",
      "main.lisp:11 local xref+source",
      "main.lisp:12 cost ((item integer)) xref+source",
      "main.lisp:16 wrapped xref+source",
      "main.lisp:19 unseen xref",
      "other.lisp:5 foreign xref+source",
    ]);
    expect(refOf(found, "total").call_sites.map(({ line, column, kind }) => [line, column, kind])).toEqual([
      [8, 14, "call"],
      [8, 33, "function"],
      [8, 56, "function"],
      [8, 67, "quoted"],
    ]);
    expect(refOf(found, "local").call_sites.map((site) => site.shadowed_by)).toEqual([null, "flet"]);
    expect(found.via_macros).toEqual(["APP::DOUBLED"]);
    expect(found.tests).toEqual([
      { name: "price", path: "checks.lisp", line: 2 },
      { name: "through-macro", path: "checks.lisp", line: 3, may_reach: true },
    ]);
    expect(found.unresolved).toEqual([{ path: "later.lisp", package: "LATER", count: 1, tests: ["waiting"] }]);
    for (const ref of found.refs) expect(await editorLine(lisp, ref)).toBe(ref.line);

    const text = await lisp.text("code-find-references", { symbol: "app:price", package: "", limit: 3 });
    expect(text).toContain("main.lisp:5 defun total [call, function, quoted]\n  8:14 call:");
    expect(text).toContain("Pass limit: 10");
    expect(text).toContain("through-macro (checks.lisp:3, through a macro)");
    expect(refOf(await find(lisp, "app:price", { project_only: false }), "built")).toMatchObject({ origin: "xref" });
  });

  test("tells the uses of variables and macros apart", async () => {
    const lisp = await openLoaded(sbcl, FILES);
    const kinds = (ref) => ref.call_sites.map(({ kind }) => kind);
    expect(kinds(refOf(await find(lisp, "app:*rate*"), "rates"))).toEqual(["bind", "set", "reference"]);
    expect(refOf(await find(lisp, "app:doubled"), "indirect")).toMatchObject({
      types: ["macro"],
      origin: "xref+source",
    });
    expect((await find(lisp, "total")).notes.join()).toContain("APP::TOTAL");
    expect((await find(lisp, "app:cost")).refs.map(({ type }) => type)).toEqual(["method", "method"]);
  });

  test("follows a caller that moved since the load, and gives no address in a file that does not parse", async () => {
    const lisp = await openLoaded(sbcl, FILES);
    rewrite(lisp, "main.lisp", (text) => text.replace("(defvar", "(defun added ())\n(defvar"));
    rewrite(lisp, "other.lisp", (text) => `${text}(defun unclosed (`);
    const found = await find(lisp, "app:price");
    expect(found.count).toBe(10);
    expect(refOf(found, "total")).toMatchObject({ line: 6, stale: true, origin: "xref+source" });
    expect(found.refs.at(-1)).toMatchObject({ caller: "foreign", form_name: null });
    expect(found.notes.join()).toContain('"other.lisp" does not parse');
  });

  test("reports what is unknown without interning it, and finds callers from the REPL", async () => {
    const lisp = await open(sbcl, { "a.lisp": "(defun caller () (novel))" });
    expect(await find(lisp, "novel")).toMatchObject({ symbol_status: "not_found", refs: [], name_matches: 1 });
    expect(await lisp.value('(find-symbol "NOVEL")')).toBe("NIL");
    expect(await find(lisp, "nowhere:x")).toMatchObject({ symbol_status: "package_not_found" });
    await lisp.value("(defun base ()) (defun typed () (base))");
    expect((await find(lisp, "base")).refs).toMatchObject([{ path: null, caller: "TYPED", origin: "xref" }]);
  });
});
