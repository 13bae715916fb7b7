import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { makeFolder, read, writeFiles } from "../../support/project.js";
import { hasSandbox } from "../../support/sandbox.js";
import { errorCodeOf } from "../../support/wire.js";
import { open, SBCLS, system } from "./support.js";

describe.runIf(hasSandbox).each(SBCLS)("under --sandbox on %s", (sbcl) => {
  test("a project loads and passes with its installed libraries, and the image can touch no other file", async () => {
    const HOME = makeFolder({ "notes/private": "private", "notes/notes.asd": "" });
    const library = makeFolder(system("greeter", { a: '(defun cl-user::greeting () "hello")' }));
    fs.mkdirSync(`${HOME}/common-lisp`);
    fs.symlinkSync(library, `${HOME}/common-lisp/greeter`);
    const tests = `(defpackage :shop (:use :cl :fiveam)) (in-package :shop)
(test greets (is (equal (cl-user::greeting) "hello")))`;
    const files = system("shop", { a: tests }, ["greeter", "fiveam"]);
    // The core is built confined too.
    const env = { HOME, XDG_CACHE_HOME: makeFolder(), CL_MCP_WORKER_POOL_WARMUP: "1" };
    const lisp = await open(sbcl, files, { env, args: ["--sandbox"] });
    expect(await lisp.data("load-system", { system: "shop" })).toMatchObject({ status: "loaded" });
    expect(await lisp.data("run-tests", { system: "shop" })).toMatchObject({ verdict: "pass", passed: 1 });
    expect((await lisp.data("fs-read-file", { path: `${library}/a.lisp` })).text).toContain("hello");

    const write = (file) => `(close (open ${file} :direction :output :if-exists :append :if-does-not-exist :create))`;
    await lisp.value(write('"made"'));
    expect(read(lisp.root, "made")).toBe("");
    const refused = [`(open "${HOME}/notes/private")`, write(`"${library}/a.lisp"`), write("sb-ext:*core-pathname*")];
    for (const code of refused)
      expect(await lisp.text("repl-eval", { code }), code).toMatch(/confined.*--sandbox-read/s);

    await lisp.value(
      `(asdf:defsystem "notes" :source-file #p"${HOME}/notes/notes.asd" :pathname #p"${HOME}/notes/") (setf (slot-value (asdf:registered-system "notes") 'asdf::source-file) #p"${HOME}/notes/notes.asd")`,
    );
    expect(errorCodeOf(await lisp.call("fs-read-file", { path: `${HOME}/notes/private` }))).toBe("outside-workspace");
    expect(errorCodeOf(await lisp.call("fs-set-project-root", { path: `${HOME}/notes` }))).toBe("outside-workspace");
    expect(errorCodeOf(await lisp.call("fs-write-file", { path: ".mcp.json", content: "{}" }))).toBe("confined");

    expect(await lisp.text("repl-eval", { code: "(loop)", timeout_seconds: 0.3 })).toContain("keeps its state");
    writeFiles(lisp.root, { "a.lisp": tests.replace('"hello"', '"bye"') });
    expect((await lisp.data("run-tests", { system: "shop" })).verdict).toBe("fail");
  }, 180_000);
});
