import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { makeFolder } from "../../support/project.js";
import { at, openProject, replacing } from "./project.js";

const [EDIT, PATCH] = ["lisp-edit-form", "lisp-patch-form"];
const TWO = ";; é😀\n(defun a ()\n  1)\n\n(defun b ()\n  (list 2 2))\n";
const patch = (form_name, old_text, new_text) => ({ form_type: "defun", form_name, old_text, new_text });
const patching = (...parts) => at(parts[0], patch(...parts));

describe("lisp-edit-form", () => {
  test("changes one form, and takes blank arguments as left out", async () => {
    const project = await openProject(TWO);
    expect(await project.data(EDIT, replacing("a", "(defun a () 3)", { readtable: "", guard_token: "" }))).toEqual({
      path: "a.lisp",
      operation: "replace",
      form_type: "defun",
      form_name: "a",
      line: 2,
      would_change: true,
      bytes: 48,
    });
    expect(project.file()).toBe(TWO.replace("\n  1", " 3"));
    expect(await project.data(EDIT, replacing("a", "(defun a () 3)"))).toMatchObject({ would_change: false });
    expect(await project.data(EDIT, at("b", { operation: "insert_after", content: "(c) (d)" }))).toMatchObject({
      forms: 2,
    });
  });

  test("keeps Latin-1, CRLF and the mode", async () => {
    const text = ';; café\r\n(defun a ()\r\n  "é")\r\n';
    const project = await openProject({ "a.lisp": Buffer.from(text, "latin1") });
    const file = path.join(project.root, "a.lisp");
    fs.chmodSync(file, 0o750);
    const { mode } = fs.statSync(file);
    await project.data(EDIT, replacing("a", '(defun a ()\n  "ü")'));
    expect(project.file("a.lisp", "latin1")).toBe(text.replace('"é"', '"ü"'));
    expect(fs.statSync(file).mode).toBe(mode);
    expect(await project.refusal(EDIT, replacing("a", '(defun a () "漢")'), "not-encodable")).toContain("Latin-1");
  });

  test("keeps a feature expression with its form", async () => {
    const project = await openProject("#+ecl\n(defun a () 1)\n#-ecl ; usual\n(defun a () 2)\n");
    expect(await project.data(EDIT, replacing("a", "(defun a () 3)"))).toMatchObject({
      line: 4,
      kept_feature_expression: "#-ecl",
    });
    await project.refusal(EDIT, replacing("a", "#+ecl (defun a () 4)"), "only-inactive-left");
    expect(await project.data(EDIT, replacing("#+ecl a", "#+ccl (defun a () 4)"))).toMatchObject({
      inactive_form: true,
    });
    expect(project.file()).toBe("#+ccl (defun a () 4)\n#-ecl ; usual\n(defun a () 3)\n");
  });

  test("says what it repaired, in the text and in the data", async () => {
    const project = await openProject(TWO);
    const { content, structuredContent } = await project.call(EDIT, replacing("a", "(defun a ()\n  (f 1"));
    expect(structuredContent.parinfer_warning).toContain("+   (f 1))");
    expect(content[0].text).toContain(structuredContent.parinfer_warning);
    expect(project.file()).toBe(TWO.replace("1)", "(f 1))"));
    expect((await project.data(EDIT, replacing("a", "(defun a () (f [1))"))).bracket_warning).toContain('"]"');
  });

  test("writes nothing when it refuses", async () => {
    const project = await openProject({ "a.lisp": TWO, "wrapped.lisp": "(progn (defun a ()))" });
    expect(await project.refusal(EDIT, replacing("a", "(a) (b)"), "not-one-form")).toContain("remediation");
    await project.refusal(EDIT, replacing("a", " "), "invalid-arguments");
    await project.refusal(EDIT, replacing("a", '(a "'), "unparseable-content");
    await project.refusal(EDIT, replacing("c", "(c)"), "form-not-found");
    await project.refusal(EDIT, replacing("a", "(a)", { file_path: "none.lisp" }), "not-found");
    const deepest = "(".repeat(500) + ")".repeat(500);
    await project.refusal(EDIT, replacing("a", deepest, { file_path: "wrapped.lisp" }), "unparseable-content");
  });

  test("takes brackets in a path as they are, and follows no link out of the root", async () => {
    const project = await openProject({ "x[1]%/a.lisp": TWO });
    const file_path = "x[1]%/a.lisp";
    const { guard_token } = await project.data(EDIT, replacing("a", "(a)", { file_path, dry_run: true }));
    expect(guard_token).toContain("x%5B1%5D%25");
    expect((await project.data(EDIT, replacing("a", "(a)", { file_path, guard_token }))).path).toBe(file_path);
    fs.symlinkSync(makeFolder({ "a.lisp": TWO }), path.join(project.root, "out"), "junction");
    await project.refusal(EDIT, replacing("a", "(a)", { file_path: "out/a.lisp" }), "outside-workspace");
    await project.refusal("lisp-check-parens", { path: "out/a.lisp" }, "outside-workspace");
    expect((await project.data("clgrep-search", { pattern: "defun a" })).count).toBe(0);
  });

  test("a dry run writes nothing, and gives a guard that holds until the file changes", async () => {
    const project = await openProject(TWO);
    const { content, structuredContent: dry } = await project.call(
      EDIT,
      replacing("a", "(defun a () 3)", { dry_run: true }),
    );
    expect(dry).toMatchObject({
      original: "(defun a ()\n  1)",
      preview: TWO.replace("\n  1", " 3"),
      preview_form: "(defun a () 3)",
    });
    expect(content[0].text).toContain(`[guard: ${dry.guard_token}]`);
    expect(project.file()).toBe(TWO);

    const [, file_digest, , , form_digest] = dry.guard_token.split("|");
    const abs_path = path.join(project.root, "a.lisp");
    const guard = { version: 1, abs_path, file_digest, form_start: 6, form_end: 22, form_digest };
    const conflict = (more, name = "a") => project.refusal(EDIT, replacing(name, "(x)", more), "conflict");
    expect(await conflict({ guard: { ...guard, version: 2, abs_path: "/b" } })).toContain("another version");
    expect(await conflict({ guard: { ...guard, abs_path: "/b" } })).toContain("another file");
    expect(await conflict({ guard: { ...guard, form_end: 999 } })).toContain("range is not in the file");
    expect(await conflict({ guard }, "b")).toContain('"expected":"6-22"');
    expect(await conflict({ guard: { ...guard, form_digest: "md5:0" } })).toContain("the form has changed");
    expect(await conflict({ guard_token: "1|2" })).toContain("cannot be read");
    await project.refusal(EDIT, replacing("a", "(x)", { guard, guard_token: dry.guard_token }), "invalid-arguments");
    await project.data(EDIT, at("a", { operation: "delete", guard }));
    expect(await conflict({ guard_token: dry.guard_token })).toContain("the file has changed");
  });
});

describe("lisp-patch-form", () => {
  test("replaces text that occurs once in the form", async () => {
    const project = await openProject(TWO);
    expect(await project.data(PATCH, { ...patching("b", "list", "+"), dry_run: true })).toMatchObject({
      operation: "patch",
      original: "(defun b ()\n  (list 2 2))",
      preview: "(defun b ()\n  (+ 2 2))",
    });
    expect(await project.data(PATCH, { ...patching("b", " 2 2", ""), patches: [] })).toMatchObject({ delta: -4 });
    expect(project.file()).toBe(TWO.replace(" 2 2", ""));
  });

  test("takes the text that lisp-read-file shows, in a CRLF file", async () => {
    const project = await openProject('(defun a ()\r\n  "one\r\ntwo"\r\n  1)\r\n');
    const { text } = await project.data("lisp-read-file", { path: "a.lisp", name_pattern: "a" });
    const shown = text.replace(/^\d+: /gm, "");
    await project.data(PATCH, patching("a", shown, shown.replace("1", "1\n  2")));
    expect(project.file()).toBe('(defun a ()\r\n  "one\r\ntwo"\r\n  1\r\n  2)\r\n');
  });

  test("repairs nothing and guesses nothing", async () => {
    const project = await openProject(`${TWO}(defun c () 111) (d)`);
    await project.refusal(PATCH, patching("c", "11", "2"), "ambiguous-text");
    expect(await project.refusal(PATCH, patching("a", "() 1", "2"), "text-not-found")).toContain("other spaces");
    expect(await project.refusal(PATCH, patching("a", "1", "((1"), "unparseable-content")).toContain(
      "2 closing parentheses too few",
    );
    expect(await project.refusal(PATCH, patching("a", "1", "1)"), "unparseable-content")).toContain(
      "1 closing parenthesis too many",
    );
    await project.refusal(PATCH, patching("a", "1", "1) (x"), "unparseable-content");
    await project.refusal(PATCH, patching("c", "111)", "1) ; c"), "unparseable-content");
    await project.refusal(PATCH, { ...patching("a", "1", "2"), patches: [patch("a", "1", "2")] }, "invalid-arguments");
  });

  test("applies a batch in order, all or nothing", async () => {
    const project = await openProject(TWO);
    const patches = [patch("a", "defun a", "defun c"), patch("c", "1", "[3")];
    const failing = { file_path: "a.lisp", patches: [...patches, patch("b", "9", "")] };
    expect(await project.refusal(PATCH, failing, "text-not-found")).toContain("Patch 3 of 3");
    expect(await project.data(PATCH, { file_path: "a.lisp", form_type: "", old_text: "", patches })).toMatchObject({
      patches: 2,
      bracket_warnings: [{ patch: 2 }],
    });
    expect(project.file()).toBe(TWO.replace("a ()\n  1", "c ()\n  [3"));
  });
});

test("concurrent edits of one file all land", async () => {
  const names = Array.from({ length: 30 }, (_, index) => `f${index}`);
  const defun = (name, value) => `(defun ${name} () ${value})`;
  const project = await openProject(names.map((name) => defun(name, "old")).join("\n"));
  await Promise.all(
    names.map((name, index) =>
      index % 2
        ? project.data(EDIT, replacing(name, defun(name, "new")))
        : project.data(PATCH, patching(name, "old", "new")),
    ),
  );
  expect(project.file()).toBe(names.map((name) => defun(name, "new")).join("\n"));
});

test("a file with its own readtable is editable wherever its parentheses are ordinary", async () => {
  const text = "(in-readtable :fancy)\n(defun a () {1, 2})\n(defun b () #?/(/)\n(defun c () 3)\n";
  const project = await openProject(text);
  await project.data(EDIT, replacing("a", "(defun a () {1, 2, 3})"));
  await project.data(PATCH, patching("c", "3", "4"));
  expect(project.file()).toBe(text.replace("2}", "2, 3}").replace("() 3", "() 4"));
  expect(await project.refusal(EDIT, replacing("b", "(b)"), "unparseable-file")).toMatch(
    /at line 3, column 1.*Line 1 changes the readtable with \(in-readtable :fancy\)/,
  );
});
