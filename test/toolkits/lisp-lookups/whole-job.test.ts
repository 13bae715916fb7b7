import fs from "node:fs";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test } from "vitest";
import { isAvailable } from "../../support/programs.js";
import { BUNDLED_SERVER, makeFolder, read, writeFiles } from "../../support/project.js";
import { forThisTest } from "../../support/server.js";
import { SBCLS, system } from "../lisp-live/support.js";

const LIBRARY = process.env.CL_PPCRE_SOURCE ?? "/usr/share/common-lisp/source/cl-ppcre";
const hasLibrary = isAvailable(
  fs.existsSync(LIBRARY),
  "cl-ppcre",
  "Install Debian's cl-ppcre, or set CL_PPCRE_SOURCE.",
);

// The library's own tests use no framework, so they cannot say where a failure is.
const CHECKS = String.raw`(defpackage :checks (:use :cl :fiveam))
(in-package :checks)
(test finds-digits
  (is (equal "42" (ppcre:scan-to-strings "\\d+" "a42"))))
(test splits-at-spaces
  (is (ppcre::whitespacep #\Tab))
  (is (equal '("a" "b") (ppcre:split "\\s+" "a  b"))))
`;

async function connectClient(sbcl) {
  const client = forThisTest(new Client({ name: "agent", version: "1" }));
  const env = { HOME: makeFolder(), XDG_CACHE_HOME: process.env.XDG_CACHE_HOME, CL_MCP_WORKER_POOL_WARMUP: "0" };
  const args = [BUNDLED_SERVER, "--sbcl", sbcl];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: "ignore" }));
  // With the list in hand, the client checks each result against its tool's output schema.
  await client.listTools();
  return async (name, input) => {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
    if (isError) throw new Error(content[0].text);
    return structuredContent;
  };
}

test.runIf(hasLibrary).each(SBCLS)(
  "an agent finds, breaks and mends a function of cl-ppcre on %s",
  async (sbcl) => {
    const root = makeFolder();
    fs.cpSync(LIBRARY, root, { recursive: true, dereference: true });
    writeFiles(root, system("checks", { checks: CHECKS }, ["cl-ppcre", "fiveam"]));
    const original = read(root, "util.lisp");
    const call = await connectClient(sbcl);
    const runTests = () => call("run-tests", { system: "checks" });

    await call("fs-set-project-root", { path: root });
    expect(await call("load-system", { system: "checks" })).toMatchObject({ status: "loaded" });
    expect(await runTests()).toMatchObject({ verdict: "pass", passed: 2 });

    const symbol = "ppcre::whitespacep";
    const { path: file_path, line } = await call("code-find", { symbol });
    expect(file_path).toBe("util.lisp");
    expect(original.split("\n")[line - 1]).toContain("(defun whitespacep");
    const { refs, tests } = await call("code-find-references", { symbol });
    expect(new Set(refs.map(({ path }) => path))).toEqual(new Set(["checks.lisp", "convert.lisp", "lexer.lisp"]));
    expect(refs.find(({ form_name }) => form_name === "next-char")).toMatchObject({ origin: "xref+source" });
    for (const { path, call_sites } of refs) {
      const lines = read(root, path).split("\n");
      for (const site of call_sites)
        expect(lines[site.line - 1].slice(site.column - 1)).toMatch(/^(ppcre::)?whitespacep/);
    }
    expect(tests).toEqual([{ name: "splits-at-spaces", path: "checks.lisp", line: 5 }]);

    const address = { file_path, form_type: "defun", form_name: "whitespacep" };
    const content = "(defun whitespacep (chr)\n  (char= chr #\\_))";
    const edit = { ...address, operation: "replace", content };
    const { original: sound, guard_token } = await call("lisp-edit-form", { ...edit, dry_run: true });
    await call("lisp-edit-form", { ...edit, guard_token });
    const broken = await runTests();
    expect(broken).toMatchObject({ verdict: "fail", passed: 1, failed: 1 });
    expect(broken.failed_tests[0]).toMatchObject({
      test_name: "CHECKS::SPLITS-AT-SPACES",
      source: { file: "checks.lisp", line: 5 },
    });

    await call("lisp-edit-form", { ...edit, content: sound });
    expect(read(root, "util.lisp")).toBe(original);
    expect(await call("load-system", { system: "cl-ppcre" })).toMatchObject({ status: "loaded" });
    expect(await runTests()).toMatchObject({ verdict: "pass", passed: 2, failed: 0 });
  },
  300_000,
);
