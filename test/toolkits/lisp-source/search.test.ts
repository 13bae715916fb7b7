import { expect, test } from "vitest";
import { openProject } from "./project.js";

const SEARCH = "clgrep-search";
const SOURCE = `(in-package :shop) ; 😀 price
(defun total (items)
  (+ (price (first items))
     (price (second items))))
(progn
  (defmethod price ((i book)) 1)
  (defmethod price ((i pen)) 2))
#+ecl (defvar *price* 1)
(defvar *price* 2)
(print 'price)
`;
const filesOf = ({ matches }) => matches.map((match) => match.file);

test("gives the form around each hit, and drops hits between forms", async () => {
  const project = await openProject({ "src/a.lisp": SOURCE });
  const { content, structuredContent: found } = await project.call(SEARCH, { pattern: "price", path: "src" });
  expect(found).toMatchObject({ count: 6, limited: false, timed_out: false });
  expect(found.matches[0]).toEqual({
    file: "src/a.lisp",
    line: 3,
    match: "(+ (price (first items))",
    match_lines: [
      { line: 3, match: "(+ (price (first items))" },
      { line: 4, match: "(price (second items))))" },
    ],
    package: "SHOP",
    "form-type": "defun",
    "form-name": "total",
    signature: "total (items)",
    "form-start-line": 2,
    "form-end-line": 4,
    "form-start-byte": 29,
    "form-end-byte": 106,
  });
  expect(content[0].text).toContain("src/a.lisp:7 [defmethod] price ((i pen)) ; lines 7-7, package SHOP\n");
  expect(content[0].text).toContain("src/a.lisp:8 [defvar] *price* [form_name: #+ecl *price*]");
  for (const match of found.matches) {
    const address = { file_path: match.file, form_type: match["form-type"], form_name: match["form-name"] };
    const { original } = await project.data("lisp-edit-form", { ...address, operation: "delete", dry_run: true });
    expect(original).toBe(Array.from(SOURCE).slice(match["form-start-byte"], match["form-end-byte"]).join(""));
  }
});

test("filters by type before it counts, and says when it stops at the limit", async () => {
  const project = await openProject(SOURCE);
  const search = (more) => project.data(SEARCH, { pattern: "price", path: "", ...more });
  expect(await search({ form_types: ["DEFMETHOD"], limit: 2 })).toMatchObject({ count: 2, limited: false });
  expect(await search({ limit: 3 })).toMatchObject({
    count: 2,
    limited: true,
    notes: [expect.stringContaining("Raise limit")],
  });
  expect((await search({ pattern: "TOTAL" })).count).toBe(0);
  expect((await search({ pattern: "TOTAL", case_insensitive: true })).count).toBe(1);
  for (const pattern of [" ", "(price"]) await project.refusal(SEARCH, { pattern }, "bad-pattern");
  await project.refusal(SEARCH, { pattern: "a", path: "none" }, "not-found");
});

test("tries a pattern on each line by itself, with Perl's spellings", async () => {
  const project = await openProject({ "a.lisp": Buffer.from("(a\r\n b+é)\r\n", "latin1") });
  for (const pattern of ["a$", "a(?!\\s)", "(?i)\\A\\(A\\z", "\\Qb+\\Eé", "^ [[:alpha:]]", "bx?[^ ]", "x\\s|b"])
    expect((await project.data(SEARCH, { pattern })).count, pattern).toBe(1);
  expect((await project.data(SEARCH, { pattern: "a\\s+b" })).count).toBe(0);
});

test("honours .gitignore at every level", async () => {
  const names =
    "a.lisp b.asd c.txt x.gen.lisp keep.gen.lisp .git/a.lisp build/a.lisp src/a.lisp src/b.lisp src/y.gen.lisp src/build/a.ros";
  const files = Object.fromEntries(names.split(" ").map((name) => [name, "(hit)"]));
  const project = await openProject({
    ...files,
    ".gitignore": "/build/\n*.gen.lisp\n!keep*\n",
    "src/.gitignore": "b.*\n",
  });
  const search = async (more) => filesOf(await project.data(SEARCH, { pattern: "hit", ...more }));
  expect(await search()).toEqual(["a.lisp", "b.asd", "keep.gen.lisp", "src/a.lisp", "src/build/a.ros"]);
  expect(await search({ path: "src", recursive: false })).toEqual(["src/a.lisp"]);
  expect(await search({ path: "build" })).toEqual(["build/a.lisp"]);
  expect(await search({ path: "x.gen.lisp" })).toEqual(["x.gen.lisp"]);
});

test("cuts a long form down, and searches one that is never closed", async () => {
  const body = Array.from({ length: 300 }, (_, index) => `  (step ${index})`).join("\n");
  const project = await openProject(`(defun long ()\n${body})\n(defun open ()\n  (step 150)\n(defun last ())\n`);
  const { matches, notes } = await project.data(SEARCH, { pattern: "step 150", include_form: true });
  expect(matches[0].form).toMatch(
    /^\(defun long \(\)\n\[\.\.\..*\n {2}\(step 145\)\n[^]*\(step 155\)\n\[\.\.\..*\n {2}\(step 299\)\)$/,
  );
  expect(matches[1]).toMatchObject({ form: "(defun open ()\n  (step 150)", unterminated: true, package: "UNKNOWN" });
  expect(notes[0]).toContain("never closed at line 302");
});

test("a runaway pattern stalls no other call, and the hits so far come back", async () => {
  const project = await openProject({ "a.lisp": "(ab)", "b.lisp": `(aab)\n(${"a".repeat(60)})\n(ab)` });
  const order = [];
  const runaway = project.data(SEARCH, { pattern: "(a+)+b", timeout_seconds: 4 }).finally(() => order.push("runaway"));
  for (let round = 0; round < 5; round++) expect((await project.data(SEARCH, { pattern: "ab" })).count).toBe(3);
  order.push("others");
  expect(await runaway).toMatchObject({ timed_out: true, matches: [{ file: "a.lisp" }, { file: "b.lisp", line: 1 }] });
  expect(order).toEqual(["others", "runaway"]);
});

test("a flood of hits that are not wanted loses none that is", async () => {
  const project = await openProject({ "a.lisp": "(\n".repeat(20_000), "b.lisp": "(defmacro last-one ())" });
  const { matches, timed_out } = await project.data(SEARCH, { pattern: "\\(", form_types: ["defmacro"] });
  expect([timed_out, matches.map((match) => match["form-name"])]).toEqual([false, ["last-one"]]);
});

test("the thread that is kept does not keep the server alive", async () => {
  const project = await openProject("(a)");
  await project.data(SEARCH, { pattern: "a" });
  project.server.child.stdin.end();
  expect(await project.server.exited).toBe(0);
});
