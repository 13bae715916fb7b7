import { expect, test } from "vitest";
import { makeFolder, read } from "../../support/project.js";
import { openProject, replacing, serve } from "./project.js";

const [WRITE, FORBIDDEN] = ["fs-write-file", "existing_lisp_overwrite_forbidden"];
const writing = (more) => ({ path: "a.lisp", content: "(defun a () 2)", ...more });
const forced = { allow_unparseable_overwrite: true };

test("a Lisp file that parses is not overwritten, even with the flag", async () => {
  const project = await openProject("(defun a () 1)");
  expect(await project.refusal(WRITE, writing(forced), FORBIDDEN)).toContain("lisp-edit-form");
  expect((await project.call(WRITE, writing()))._meta["toolwright/error"].data).toMatchObject({
    code: FORBIDDEN,
    path: "a.lisp",
    next_tool: "lisp-edit-form",
    new_file_creation_allowed: true,
    allow_unparseable_overwrite_available: false,
  });
});

test.each([
  "(defun a () 1",
  "(defun a () 1))",
  '(defun a () "1)',
  "(defun a () #<x>)",
  `(defun a () ${"'".repeat(500)}x)`,
])("every tool names the one way to mend a broken file (%#)", async (broken) => {
  const project = await openProject(broken);
  const advice = [
    await project.refusal("lisp-edit-form", replacing("a", "(a)"), "unparseable-file"),
    await project.refusal(WRITE, writing(), FORBIDDEN),
    await project.text("lisp-check-parens", { path: "a.lisp" }),
    await project.text("lisp-read-file", { path: "a.lisp" }),
  ];
  for (const text of advice) expect(text).toContain("allow_unparseable_overwrite: true");
  await project.data(WRITE, writing(forced));
  expect(project.file()).toBe("(defun a () 2)");
});

test("new files, other files and files with no form to edit are written", async () => {
  const project = await openProject({ "a.lisp": ";; to do\n", "b.txt": "(a)" });
  for (const path of ["a.lisp", "b.txt", "c.asd"])
    expect(await project.data(WRITE, writing({ path }))).toEqual({ success: true, path, bytes: 14 });
  expect(await project.data(WRITE, { path: "d.lisp", content: "(a" })).toMatchObject({ unparseable: true });
});

test("without the lisp group, a Lisp file is any file", async () => {
  const root = makeFolder({ "a.lisp": "(defun a () 1)" });
  await (await serve(root, "files")).data(WRITE, writing());
  expect(read(root, "a.lisp")).toBe("(defun a () 2)");
});
