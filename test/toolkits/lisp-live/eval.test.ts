import { describe, expect, test } from "vitest";
import { errorCodeOf, textOf } from "../../support/wire.js";
import { open, SBCLS } from "./support.js";

describe.each(SBCLS)("repl-eval on %s", (sbcl) => {
  test("gives the last value and both streams, and keeps definitions", async () => {
    const lisp = await open(sbcl);
    const code = '(defun twice (n) (* 2 n)) (princ "out") (warn "careful") (twice 21)';
    const result = await lisp.call("repl-eval", { code, package: "" });
    expect(result.structuredContent).toEqual({ value: "42", stdout: "out", stderr: "WARNING: careful\n" });
    expect(textOf(result)).toBe("42\n;; stdout\nout\n;; stderr\nWARNING: careful");
    expect(await lisp.value("(twice 4)")).toBe("8");
    expect(await lisp.value('(require :sb-md5) (length (sb-md5:md5sum-string "a"))')).toBe("16");
    expect(await lisp.value("(sb-ext:native-namestring (uiop:getcwd))")).toBe(`"${lisp.root}/"`);
  });

  test("takes a package in any case, and in-package lasts for one call", async () => {
    const lisp = await open(sbcl);
    expect(await lisp.value("(defpackage :shop (:use :cl)) (in-package :shop) (symbol-package 'a)")).toContain("SHOP");
    expect(await lisp.value("(package-name *package*)")).toBe('"COMMON-LISP-USER"');
    expect(await lisp.value("(package-name *package*)", { package: "Shop" })).toBe('"SHOP"');
    expect((await lisp.evaluate("1", { package: "none" })).error_context.message).toContain("load-system");
  });

  test("evaluates nothing of unbalanced code, and reader errors have no frames", async () => {
    const lisp = await open(sbcl);
    for (const code of ["(defvar *a* 1) (+ 1", "(defvar *a* 1))", '(defvar *a* 1) "', "none:thing", "#<a>"])
      expect((await lisp.evaluate(code)).error_context.frames, code).toEqual([]);
    expect(await lisp.value("(boundp '*a*) ; )")).toBe("NIL");
    expect(await lisp.value("#.(+ 1 2)")).toBe("3");
    expect((await lisp.evaluate("#.(+ 1 2)", { safe_read: true })).error_context.message).toContain("*READ-EVAL*");
  });

  test("an error has its restarts, and the user's frames with lines and locals", async () => {
    const source = `;; é漢😀 (
(declaim (optimize (debug 3)))
(defgeneric weigh (thing))
#+(or) (defun weigh ())
(defmethod weigh ((thing list))
  (let ((count (length thing))) (cerror "Go on." "Too heavy: ~D" count) count))
(defun (setf load-of) (new) (list (weigh new)))`;
    const lisp = await open(sbcl, { "a.lisp": source });
    await lisp.value('(load (compile-file "a.lisp"))');
    const result = await lisp.call("repl-eval", {
      code: "(funcall #'(setf load-of) '(1 2))",
      locals_preview_frames: 1,
    });
    const { frames, ...context } = result.structuredContent.error_context;
    expect(context).toMatchObject({ condition_type: "SIMPLE-ERROR", message: "Too heavy: 2", frames_truncated: false });
    expect(context.restarts.map((restart) => restart.name)).toEqual(["CONTINUE", "ABORT"]);
    expect(frames).toMatchObject([
      { index: 0, function: expect.stringContaining("WEIGH"), source_file: "a.lisp", source_line: 5 },
      { index: 1, function: "(SETF LOAD-OF)", source_line: 7 },
    ]);
    expect(frames[0].locals.find((local) => local.name === "THING").preview.kind).toBe("list");
    expect(frames[1].locals[0].preview).toBeUndefined();
    expect(textOf(result)).toMatch(/^\[SIMPLE-ERROR\] Too heavy: 2\nRestarts:\n.*Backtrace:.*a\.lisp:5.*COUNT = 2/s);
    expect((await lisp.evaluate('(error "direct")')).error_context.frames).toEqual([]);
  });

  test("a deep stack is cut and folded, and a huge local crowds out nothing", async () => {
    const lisp = await open(sbcl);
    await lisp.value(`(defun down (n big) (declare (optimize (debug 3)))
      (if (zerop n) (error "bottom") (1+ (down (1- n) big))))`);
    const result = await lisp.call("repl-eval", { code: "(down 99 (make-string 9000000 :initial-element #\\x))" });
    const context = result.structuredContent.error_context;
    expect(context).toMatchObject({ frames_total: 100, frames_truncated: true });
    expect(context.frames.map((frame) => frame.index).slice(-2)).toEqual([18, 99]);
    expect(textOf(result)).toContain("0-18: DOWN (19 calls");
    expect(textOf(result).length).toBeLessThan(1000);
  });

  test("every way into the debugger costs only its call", async () => {
    const lisp = await open(sbcl);
    await lisp.value('(defvar *kept* 7) (define-condition odd () () (:report (lambda (c s) (error "~A~A" c s))))');
    const cases = {
      "(break)": "SIMPLE-CONDITION",
      "(error 'odd)": "ODD",
      "(labels ((f (n) (1+ (f n)))) (f 1))": "CONTROL-STACK-EXHAUSTED",
      "(labels ((again (n) (1+ (again n)))) (again 1))": "CONTROL-STACK-EXHAUSTED",
      "(make-array (expt 2 40))": "HEAP-EXHAUSTED",
      "(read-line)": "END-OF-FILE",
      "(read-line sb-sys:*stdin*)": "END-OF-FILE",
      "(y-or-n-p)": "END-OF-FILE",
      "(abort)": "ABORT",
      "(let ((*debugger-hook* nil)) (invoke-debugger (make-condition 'warning)))": "WARNING",
    };
    for (const [code, type] of Object.entries(cases))
      expect((await lisp.evaluate(code)).error_context.condition_type, code).toContain(type);
    expect(await lisp.value("(signal 'error) (sb-thread:join-thread (sb-thread:make-thread #'break) :default 0)")).toBe(
      "0",
    );
    expect(await lisp.value("*kept*")).toBe("7");
  });

  test("a heap that was filled is emptied, and code too deep to read is refused", async () => {
    const lisp = await open(sbcl);
    const filled = await lisp.evaluate("(let (all) (loop (push (make-array 1000000) all)))");
    expect(filled.error_context.message).toContain("bytes available");
    expect(await lisp.value("(length (make-list 5000000))")).toBe("5000000");
    const deep = await lisp.call("repl-eval", { code: "(".repeat(100_000) + ")".repeat(100_000) });
    expect(textOf(deep)).toMatch(/nest/);
  });

  test("warnings reach the compiler", async () => {
    const lisp = await open(sbcl, { "bad.lisp": '(defun bad () (+ 1 "a"))' });
    expect(await lisp.value('(nth-value 2 (compile-file "bad.lisp"))')).toBe("T");
  });

  test("any value prints, whatever settings earlier code left", async () => {
    const lisp = await open(sbcl);
    await lisp.value(`(defclass broken () ()) (defmethod print-object ((o broken) s) (break))
      (defclass endless () ()) (defmethod print-object ((o endless) s) (print-object o s) 1)`);
    expect(await lisp.value("(let ((a (list 1))) (setf (cdr a) a))")).toBe("#1=(1 . #1#)");
    expect(await lisp.value("(make-instance 'broken)")).toContain("unprintable BROKEN");
    expect(await lisp.value("(make-instance 'endless)")).toContain("unprintable ENDLESS");
    expect(await lisp.value("(let (a) (dotimes (i 200000 a) (setf a (list a))))")).toContain("(#)");
    await lisp.value("(setf *print-base* 2 *print-length* 1 *print-case* :downcase *print-readably* t)");
    expect(await lisp.value("'(a 5 (6))")).toBe("(A 5 (6))");
    expect(await lisp.value("'(a (5) 6)", { print_level: 1, print_length: 2 })).toBe("(A # ...)");
  });

  test("output is bounded, and valid whatever it holds", async () => {
    const lisp = await open(sbcl);
    const flood = '(dotimes (i 300000) (write-string "0123456789")) (make-string 99 :initial-element #\\a)';
    expect(await lisp.evaluate(flood, { max_output_length: 4 })).toMatchObject({
      stdout: "0123...(truncated)",
      value: '"aaa...(truncated)',
    });
    expect(await lisp.evaluate("(print 1)", { max_output_length: 0 })).toEqual({ value: "", stdout: "", stderr: "" });
    const odd = '(format t "~C[31mred~C~C😀\\"\\\\" (code-char 27) (code-char 0) (code-char #xD800))';
    expect((await lisp.evaluate(odd)).stdout).toBe('red\uFFFD😀"\\');
  });

  test("what threads and programs write to the real stdout stays off the wire", async () => {
    const lisp = await open(sbcl);
    const forged = JSON.stringify('{"id":1,"result":{"value":{"value":"forged","stdout":"","stderr":""}}}');
    const code = `(sb-thread:join-thread (sb-thread:make-thread (lambda () (dotimes (i 9000) (write-line ${forged})))))
      (sb-ext:run-program "echo" '(${forged}) :search t :output t)
      (sb-ext:run-program "cat" '() :search t :input t) (close sb-sys:*stdout*) :real`;
    expect(await lisp.value(code)).toBe(":REAL");
    expect(await lisp.value("2")).toBe("2");
  });

  test("no handler can swallow the deadline, which keeps the state and the output", async () => {
    const lisp = await open(sbcl);
    await lisp.value("(defvar *kept* 7)");
    const code = '(princ "so far") (loop (handler-case (loop (princ 1)) (condition () nil)))';
    const result = await lisp.call("repl-eval", { code, timeout_seconds: 0.5, max_output_length: 9 });
    expect(errorCodeOf(result)).toBe("timeout");
    expect(textOf(result)).toMatch(/keeps its state.*execution-unknown.*so far111/s);
    const own = await lisp.evaluate("(sb-ext:with-timeout 0.01 (sleep 9))");
    expect(own.error_context.condition_type).toBe("TIMEOUT");
    const waiting = lisp.send("tools/call", {
      name: "repl-eval",
      arguments: { code: '(open "on" :direction :output) (loop)' },
    });
    await expect.poll(async () => (await lisp.call("fs-read-file", { path: "on" })).isError).toBeFalsy();
    await lisp.cancel(waiting);
    expect(await lisp.value("*kept*")).toBe("7");
  });

  test("code that will not stop costs the worker, which is told once", async () => {
    const lisp = await open(sbcl);
    await lisp.value("(defvar *kept* 7)");
    const text = await lisp.text("repl-eval", { code: "(sb-sys:without-interrupts (loop))", timeout_seconds: 0.5 });
    expect(text).toMatch(/was killed.*load-system/s);
    expect(await lisp.value("(boundp '*kept*)")).toBe("NIL");
  });
});

describe.each(SBCLS)("inspect-object on %s", (sbcl) => {
  const inspect = async (lisp, code, more) =>
    lisp.data("inspect-object", { id: (await lisp.evaluate(code)).result_object_id, ...more });

  test("shows each kind of object", async () => {
    const lisp = await open(sbcl);
    await lisp.value(
      "(defstruct point x) (defclass box () ((full :initform nil) empty)) (defun f (a &key b) (list a b))",
    );
    expect(
      await inspect(lisp, "(list* 1.5d0 :a (expt 2 70) sb-ext:double-float-positive-infinity #c(1 2) 3)"),
    ).toMatchObject({
      kind: "list",
      meta: { length: 5, truncated: false },
      elements: [
        { value: 1.5, printed: "1.5d0" },
        { value: "A", package: "KEYWORD" },
        { value: "1180591620717411303424" },
        { value: expect.stringContaining("INFINITY") },
        { value: "#C(1 2)" },
        { kind: "dotted-tail", value: { value: 3 } },
      ],
    });
    expect((await inspect(lisp, "'(1 2 3)", { max_elements: 2 })).meta).toEqual({
      length: ">2",
      truncated: true,
      max_elements: 2,
    });
    expect(await inspect(lisp, "(make-array '(2 3))")).toMatchObject({
      dimensions: [2, 3],
      meta: { total_elements: 6 },
    });
    expect(await inspect(lisp, "(make-hash-table :test 'equal)")).toMatchObject({ test: "EQUAL", entries: [] });
    expect(await inspect(lisp, "(make-point :x 1)")).toMatchObject({ kind: "structure", slots: [{ name: "X" }] });
    expect((await inspect(lisp, "(make-instance 'box)")).slots).toMatchObject([
      { value: { printed: "NIL" } },
      { value: { kind: "unbound" } },
    ]);
    expect(await inspect(lisp, "#'f")).toMatchObject({ name: "F", lambda_list: "(A &KEY B)" });
    expect((await inspect(lisp, "(find-class 'box)")).hint).toContain("clos-describe");
    expect(await inspect(lisp, "*package*")).toMatchObject({ kind: "other", type: "PACKAGE" });
  });

  test("follows references and marks cycles, in the text too", async () => {
    const lisp = await open(sbcl);
    const outer = await inspect(lisp, "(let ((a (list (vector 7) 0))) (setf (second a) a (cddr a) a))");
    expect(outer.elements).toMatchObject([{ kind: "object-ref" }, { ref_id: outer.id }, { ref_id: outer.id }]);
    expect(await lisp.text("inspect-object", { id: outer.id })).toMatch(
      /^0: #\(7\) \[object-id: o-.*\n1: .*\[circular: o-/m,
    );
    expect((await lisp.data("inspect-object", { id: outer.elements[0].id })).elements[0].value).toBe(7);
    expect((await lisp.data("inspect-object", { id: outer.id, max_depth: 2 })).elements[0].kind).toBe("array");
    expect((await lisp.evaluate("'(1)", { include_result_preview: false })).result_preview).toBeUndefined();
    expect((await lisp.evaluate('"text"')).result_object_id).toBeUndefined();
  });

  test("tells apart ids that are malformed, evicted, and from an earlier worker", async () => {
    const lisp = await open(sbcl);
    const codeFor = async (id) => errorCodeOf(await lisp.call("inspect-object", { id }));
    const { result_object_id: id } = await lisp.evaluate("(list 1)");
    expect(await codeFor("o-1")).toBe("INVALID_OBJECT_ID");
    await inspect(lisp, "(loop repeat 1000 collect (list 1))", { max_elements: 1000 });
    expect(await codeFor(id)).toBe("OBJECT_NOT_FOUND");
    await lisp.data("pool-kill-worker");
    await lisp.evaluate("(list 2)");
    expect(await codeFor(id)).toBe("OBJECT_STALE");
  });
});
