import { describe, expect, test } from "vitest";
import { writeFiles } from "../../support/project.js";
import { errorCodeOf } from "../../support/wire.js";
import { open, SBCLS, system } from "./support.js";

const run = (lisp, more) => lisp.data("run-tests", { system: "checks", ...more });
const source = (framework, body) => `(defpackage :checks (:use :cl :${framework})) (in-package :checks)\n${body}`;

describe.each(SBCLS)("run-tests with FiveAM on %s", (sbcl) => {
  const openWith = (body) => open(sbcl, system("checks", { a: source("fiveam", body) }, ["fiveam"]));
  const runWith = (lisp, body, more) => {
    writeFiles(lisp.root, { "a.lisp": source("fiveam", body) });
    return run(lisp, more);
  };

  test("counts tests, and gives each failed form with its place", async () => {
    const lisp = await openWith(`(test adds (princ "hello") (princ "note" *debug-io*) (is (= 2 (+ 1 1))) (is (= 1 1)))
;; (test wrong)
(test wrong (is (= 3 (+ 1 1))) (is (evenp 1)))
(test (throws) (error "Bang"))
(test stops (break))
(test later (skip "Not yet"))`);
    const report = await run(lisp);
    expect(report).toMatchObject({
      verdict: "fail",
      framework: "fiveam",
      passed: 1,
      failed: 3,
      pending: 1,
      passed_tests: ["CHECKS::ADDS"],
      stdout: "hello",
      debug_output: "note",
    });
    expect(report.failed_tests).toMatchObject([
      { test_name: "CHECKS::WRONG", form: "(= 3 (+ 1 1))", source: { file: "a.lisp", line: 4 } },
      { test_name: "CHECKS::THROWS", reason: "Bang", signalled: "SIMPLE-ERROR", source: { line: 5 } },
      { test_name: "CHECKS::STOPS", reason: expect.stringContaining("debugger") },
      { test_name: "CHECKS::WRONG", form: "(EVENP 1)" },
    ]);
    expect(report.summary).toMatch(/^✗ FAIL\n1 passed, 3 failed, 1 pending.*CHECKS::WRONG at a\.lisp:4.*Not yet/s);
    expect((await lisp.data("inspect-object", { id: report.failures_index[0].object_id })).meta.length).toBe(2);
  });

  test("shows no pass when nothing ran, and forgets deleted tests", async () => {
    const lisp = await openWith("(test gone (fail)) (test kept (pass))");
    const verdictOf = async (body) => (await runWith(lisp, body)).verdict;
    expect((await run(lisp)).verdict).toBe("fail");
    expect(await runWith(lisp, "(test kept (pass))")).toMatchObject({ verdict: "pass", passed: 1, failed: 0 });
    expect(await run(lisp)).toMatchObject({ verdict: "pass", passed: 1 });
    expect(await lisp.value("(5am:get-test 'checks::gone)")).toBe("NIL");
    expect(await verdictOf("")).toBe("no-tests-ran");
    expect(await verdictOf("(test kept)")).toBe("no-tests-ran");
    expect(await verdictOf('(test kept (skip "no"))')).toBe("all-skipped");
    expect((await runWith(lisp, "(test kept (pass)) (test idle)")).summary).toMatch(
      /^⚠ PASS, BUT 1 test made no assertion/,
    );
    const orphaned =
      "(def-suite* :checks) (test kept (pass)) (def-suite* stray) (test lost (fail)) (test (next :depends-on lost) (pass))";
    expect(await runWith(lisp, orphaned)).toMatchObject({
      verdict: "fail",
      suites_outside_root: ["CHECKS::STRAY"],
      unreached_tests: ["CHECKS::NEXT"],
    });
  });

  test("runs chosen tests, and none if a name is wrong", async () => {
    const lisp = await openWith("(test one (incf (get :runs :count 0)) (pass)) (test two (fail))");
    const report = await run(lisp, { tests: ["checks::one", "checks::three"], in_image: true });
    expect(report).toMatchObject({ verdict: "unresolved", failed_tests: [{ test_name: "TEST-RESOLUTION" }] });
    expect(report.summary).toContain("CHECKS::ONE, CHECKS::TWO");
    expect(await lisp.value("(get :runs :count)")).toBe("NIL");
    expect(await run(lisp, { test: "checks::one", tests: [], framework: "" })).toMatchObject({
      verdict: "pass",
      passed: 1,
    });
    expect(errorCodeOf(await lisp.call("run-tests", { system: "checks", test: "a", tests: ["b"] }))).toBe(
      "invalid-arguments",
    );
  });

  test("follows test-op, counts all parts of an aggregate, and leaves out a library's tests", async () => {
    const lisp = await open(sbcl, {
      "shop.asd": `(defsystem "shop" :depends-on ("lib") :in-order-to ((test-op (test-op "shop/tests"))))
        (defsystem "shop/tests" :depends-on ("shop" "shop/unit" "checks" "more-tests"))
        (defsystem "shop/unit" :depends-on ("fiveam") :components ((:file "unit")))`,
      "t/more-tests.asd": '(defsystem "more-tests" :depends-on ("fiveam") :components ((:file "more")))',
      "t/more.lisp": "(5am:test more (5am:pass))",
      "unit.lisp": "(5am:test unit (5am:pass))",
      ...system("checks", { a: source("fiveam", "(test whole (pass))") }, ["fiveam"]),
      "vendor/lib.asd": '(defsystem "lib" :depends-on ("fiveam") :components ((:file "lib")))',
      "vendor/lib.lisp": "(5am:test theirs (5am:fail))",
    });
    for (const name of ["shop", "shop/tests", "shop"])
      expect(await run(lisp, { system: name }), name).toMatchObject({ verdict: "pass", passed: 3 });
  });

  test.runIf(sbcl === SBCLS[0])("runs what the test-op runs, however that ends, and a suite by its name", async () => {
    const definition = (ending) => ({
      "checks.asd": `(defsystem "checks" :depends-on ("fiveam") :components ((:file "a"))
        :perform (test-op (o c) ${ending}))`,
    });
    // The inner run is meant to fail, as in a framework's own tests.
    const body = `(def-suite* :quick) (test nests (is-false (results-status (run 'broken))))
(def-suite* :slow) (test broken (fail)) (def-suite* :deep :in :slow) (test fine (pass))`;
    const lisp = await open(sbcl, { "a.lisp": source("fiveam", body) });
    const runBy = (ending, more) => {
      writeFiles(lisp.root, definition(ending));
      return run(lisp, more);
    };
    const suite = (name) => `(symbol-call :5am :run! ${name})`;
    expect(await runBy(`(progn ${suite(":deep")} (uiop:quit 0))`)).toMatchObject({
      verdict: "pass",
      passed_tests: ["CHECKS::FINE"],
      tests_not_run: ["CHECKS::NESTS", "CHECKS::BROKEN"],
    });
    expect(await run(lisp, { test: ":slow" })).toMatchObject({ verdict: "fail", passed: 1, failed: 1 });
    expect(await runBy(`(or ${suite(":slow")} (error "Failed"))`)).toMatchObject({ verdict: "fail", failed: 1 });
    expect((await runBy(`(progn ${suite(":quick")} (uiop:quit 3))`)).summary).toMatch(/1 passed, 1 failed.*code 3/s);
    expect(await runBy(suite(":quick"))).toMatchObject({ verdict: "pass", passed: 1, pending: 0 });
    expect((await runBy(suite(":misspelt"))).verdict).toBe("no-tests-ran");
  });

  test.runIf(sbcl === SBCLS[0])(
    "the REPL's state counts only if asked, and a crash or a thread's error fails the run and spares the image",
    async () => {
      const lisp = await openWith("(test set (is (get :repl :set)))");
      await lisp.value("(setf (get :repl :set) t)");
      expect((await run(lisp)).verdict).toBe("fail");
      expect((await run(lisp, { in_image: true })).verdict).toBe("pass");
      const thread = '(sb-thread:join-thread (sb-thread:make-thread (lambda () (error "Aside"))) :default nil)';
      expect((await runWith(lisp, `(test aside ${thread} (pass))`)).summary).toMatch(/^✗ FAIL.*Aside/s);
      const crash =
        '(test dies (sb-alien:alien-funcall (sb-alien:extern-alien "_exit" (function sb-alien:void sb-alien:int)) 7))';
      expect((await runWith(lisp, crash)).summary).toMatch(/^✗ FAIL.*exit code 7/s);
      expect(await lisp.value("(get :repl :set)")).toBe("T");
    },
  );

  test("many or huge failures stay short, and all can be reached", async () => {
    const lisp = await openWith(`(test huge (dotimes (i 99) (is (equal "" (make-string 50000 :initial-element #\\x)))))
      (macrolet ((many () \`(progn ,@(loop for i below 39 collect \`(test ,(intern (format nil "T~D" i)) (fail)))))) (many))`);
    const report = await run(lisp);
    expect(report.failures_index_rest).toMatchObject({ tests: 10, failures: 10 });
    expect(report.summary).toMatch(/characters left out.*CHECKS::T8\n.*10 of 138 failures/s);
    expect(report.summary.length).toBeLessThan(6000);
  });

  test("a failed load and a deadline are verdicts", async () => {
    const lisp = await openWith('(defun bad () (+ 1 "a"))');
    expect(await run(lisp)).toMatchObject({
      verdict: "load-failed",
      framework: "load-error",
      failed_tests: [{ test_name: "SYSTEM-LOAD", reason: expect.stringContaining("a.lisp:2") }],
    });
    expect((await run(lisp, { system: "none" })).verdict).toBe("load-failed");
    const slow = "(test slow (princ (sb-unix:unix-getpid)) (loop (ignore-errors (sleep 9))))";
    let report;
    // On a busy machine, a short deadline can pass before the test has begun.
    for (let timeout_seconds = 1; !report?.stdout && timeout_seconds < 10; timeout_seconds *= 2)
      report = await runWith(lisp, slow, { timeout_seconds });
    expect(report).toMatchObject({ verdict: "timeout", failed_tests: [{ test_name: "TIMEOUT" }] });
    expect(() => process.kill(Number(report.stdout), 0)).toThrow("ESRCH");
    expect((await runWith(lisp, "(test quick (pass))", { timeout_seconds: 0 })).verdict).toBe("pass");
  });

  test("plain test-op is never a pass", async () => {
    const lisp = await open(sbcl, {
      "checks.asd": `(defsystem "checks" :perform (test-op (o c) (princ "all fine")))
        (defsystem "checks/bad" :perform (test-op (o c) (error "No good")))`,
    });
    const report = await run(lisp);
    expect(report).toMatchObject({ verdict: "result-unknown", counts_available: false, success: null });
    expect(report.summary).toMatch(/^⚠ RAN, RESULT UNKNOWN.*all fine/s);
    expect(await run(lisp, { system: "checks/bad", framework: "other" })).toMatchObject({
      verdict: "fail",
      success: false,
    });
    expect((await run(lisp, { framework: "rove" })).verdict).toBe("no-tests-ran");
  });
});

// Debian packages neither, so these need a folder that holds both, with all that they depend on.
const LIBRARIES = process.env.TOOLWRIGHT_LISP_LIBRARIES;
const env = { CL_SOURCE_REGISTRY: `${LIBRARIES}//:` };

describe.skipIf(!LIBRARIES).each(SBCLS)("run-tests with TOOLWRIGHT_LISP_LIBRARIES on %s", (sbcl) => {
  test("Rove", async () => {
    const body = `(defvar *ready* nil) (setup (setf *ready* t)) (defun bang () (error "Bang"))
(deftest good (testing "inner" (ok *ready*) (ok t)))
(deftest wrong
  (testing "inner" (ok (= 3 (+ 1 1)))))
(deftest throws (ok (bang)))
(deftest later (skip "Not yet"))`;
    const lisp = await open(sbcl, system("checks", { a: source("rove", body) }, ["rove"]), { env });
    const report = await run(lisp);
    expect(report).toMatchObject({ verdict: "fail", framework: "rove", passed: 1, failed: 2, pending: 1 });
    expect(report.failed_tests).toMatchObject([
      { test_name: "CHECKS::WRONG", form: "(= 3 (+ 1 1))", reason: "(+ 1 1) = 2", source: { file: "a.lisp", line: 5 } },
      { test_name: "CHECKS::THROWS", reason: "Bang", signalled: "SIMPLE-ERROR", error_frame: "BANG" },
    ]);
    expect(report.skipped_tests).toEqual([{ test_name: "CHECKS::LATER", status: "skipped", reasons: ["Not yet"] }]);
    expect(await run(lisp, { test: "checks::good" })).toMatchObject({ verdict: "pass", passed: 1 });
    expect(await run(lisp, { test: "checks" })).toMatchObject({ passed: 1, failed: 2 });
    expect(await lisp.value("(rove:run :checks :style :none)")).toBe("NIL");
    writeFiles(lisp.root, { "a.lisp": source("rove", '(setup (error "No database")) (deftest good (ok t))') });
    expect(await run(lisp)).toMatchObject({ verdict: "fail", failed_tests: [{ reason: "No database" }] });
    writeFiles(lisp.root, { "a.lisp": source("rove", "(deftest good (ok t))") });
    expect(await run(lisp)).toMatchObject({ verdict: "pass", passed: 1, failed: 0 });
  }, 180_000);

  test("Rove in a package-inferred system", async () => {
    const part = (name, result) =>
      `(defpackage :checks/${name} (:use :cl :rove)) (in-package :checks/${name}) (deftest it (ok ${result}))`;
    const files = {
      "checks.asd":
        '(defsystem "checks" :class :package-inferred-system) (defsystem "checks/tests" :depends-on ("checks/a" "checks/b"))',
      "a.lisp": part("a", "t"),
      "b.lisp": part("b", "nil"),
    };
    const lisp = await open(sbcl, files, { env });
    expect(await run(lisp, { system: "checks/tests" })).toMatchObject({ passed: 1, failed: 1 });
    expect(await run(lisp, { system: "checks/a" })).toMatchObject({ verdict: "pass", passed: 1 });
  }, 180_000);

  test("prove", async () => {
    const files = {
      "checks.asd":
        '(defsystem "checks" :defsystem-depends-on ("prove-asdf") :depends-on ("prove") :components ((:test-file "a")))',
      "a.lisp": source(
        "prove",
        '(plan 3) (ok t) (subtest "sums" (is (+ 1 1) 3 "adds") (ok t)) (skip 1 "Not yet") (finalize)',
      ),
    };
    const lisp = await open(sbcl, files, { env });
    expect(await run(lisp)).toMatchObject({
      verdict: "fail",
      framework: "prove",
      passed: 2,
      failed: 1,
      pending: 1,
      failed_tests: [{ test_name: "a.lisp: sums: adds", values: ["2", "3"], source: { file: "a.lisp" } }],
    });
    writeFiles(lisp.root, { "a.lisp": source("prove", "(plan 2) (ok t) (finalize)") });
    expect((await run(lisp)).summary).toContain("PASS, BUT a.lisp planned 2 tests and ran 1");
    expect((await run(lisp, { test: "checks::a" })).verdict).toBe("unresolved");
    const deftests = '(ok nil)\n(deftest good (ok t))\n(deftest wrong (is 1 2))\n(deftest throws (error "Bang"))';
    for (const ending of ["", "(run-test-all)"]) {
      writeFiles(lisp.root, { "a.lisp": source("prove", `${deftests}\n${ending}`) });
      const report = await run(lisp);
      expect(report, ending).toMatchObject({ verdict: "fail", passed: 1, failed: 3 });
      expect(report.failed_tests.map((failure) => failure.source.line)).toEqual([2, 4, 5]);
    }
    writeFiles(lisp.root, system("checks", { a: source("prove", deftests) }, ["prove"]));
    expect(await run(lisp)).toMatchObject({ verdict: "fail", passed: 1, failed: 3 });
    expect(await run(lisp, { test: "checks::good" })).toMatchObject({ verdict: "pass", passed: 1 });
  }, 180_000);
});
