import { describe, expect, test } from "vitest";
import { open, SBCLS } from "./support.js";

describe.each(SBCLS)("the live image on %s", (sbcl) => {
  test("gives all values, and keeps the REPL's history", async () => {
    const lisp = await open(sbcl);
    expect(await lisp.evaluate("(values 1 (list 2))")).toMatchObject({
      value: "1",
      value_count: 2,
      values: [{ value: "1" }, { value: "(2)", object_id: expect.any(String) }],
    });
    await lisp.evaluate('(error "This leaves the history alone")');
    expect(await lisp.value("(list * / +)")).toBe("(1 (1 (2)) (VALUES 1 (LIST 2)))");
    expect(await lisp.value("5 6 (list * ** (first ***))")).toBe("(6 5 1)");
    expect(await lisp.text("repl-eval", { code: "(floor 7 2)" })).toBe("3\n;; value 2\n1");
    expect(await lisp.text("repl-eval", { code: "(values)" })).toBe("; No values");
    expect(await lisp.text("repl-eval", { code: "(values-list (make-list 150))" })).toContain("150 values in all");
  });

  test("tells once of each thread that ended with an error", async () => {
    const lisp = await open(sbcl);
    await lisp.value(`(defun serve () (loop until (get :thread :go) do (sleep 0.01)) (error "Port ~D" 80) nil)
      (defvar *thread* (sb-thread:make-thread 'serve :name "web"))`);
    const code = "(setf (get :thread :go) t) (sb-thread:join-thread *thread* :default nil)";
    expect(await lisp.text("repl-eval", { code })).toMatch(/"web" ended with \[SIMPLE-ERROR\] Port 80\s+in SERVE/);
    expect((await lisp.evaluate("1")).notices).toBeUndefined();
    const { notices } = await lisp.evaluate(
      "(dotimes (i 15) (sb-thread:join-thread (sb-thread:make-thread 'serve) :default nil))",
    );
    expect(notices.slice(10)).toEqual(["5 more threads ended with an error."]);
  });
});
