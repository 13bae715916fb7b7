import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { BUNDLED_SERVER, makeFolder, read } from "../support/project.js";
import { connect, errorCodeOf, STATELESS, textOf } from "../support/wire.js";

const open = (root, options) =>
  connect(BUNDLED_SERVER, { args: ["--groups", "files"], env: { MCP_PROJECT_ROOT: root }, ...options });

describe("fs-read-file", () => {
  test("pages by characters, exactly, through text of any script", async () => {
    const whole = "aé漢😀\r\n".repeat(20_000);
    const wire = await open(makeFolder({ "a[1].txt": whole }));
    const pages = [];
    for (let offset = 0; offset !== undefined; offset = pages.at(-1).next_offset) {
      pages.push(await wire.data("fs-read-file", { path: "a[1].txt", offset, limit: 50_001 }));
    }
    expect(pages.map((page) => page.text).join("")).toBe(whole);
    expect(pages[1]).toMatchObject({
      path: "a[1].txt",
      offset: 50_001,
      truncated: true,
      read_length: 50_001,
      file_length: 240_000,
    });
    expect(textOf(await wire.call("fs-read-file", { path: "a[1].txt", offset: 3, limit: 1 }))).toMatch(
      /^😀\n\[TRUNCATED: .*offset=4/u,
    );
  });

  test("says why it gives no text", async () => {
    const files = { empty: "", short: "ab", binary: Buffer.of(1, 0, 2), latin: Buffer.of(0x63, 0xe9), "folder/a": "" };
    const wire = await open(makeFolder(files));
    const textFor = async (file, more) => textOf(await wire.call("fs-read-file", { path: file, ...more }));
    expect(await textFor("empty")).toContain("is empty");
    expect(await textFor("short", { offset: 9 })).toContain("has 2 characters");
    expect(await textFor("binary")).toContain("binary file");
    expect(await textFor("latin")).toContain("not UTF-8");
    expect(await textFor("folder")).toContain("fs-list-directory");
    expect(await textFor("none")).toContain("does not exist");
  });
});

test("fs-write-file makes folders, counts characters, and stays inside the root", async () => {
  const root = makeFolder();
  const wire = await open(root);
  expect(await wire.data("fs-write-file", { path: "a/b.txt", content: "é😀" })).toEqual({
    success: true,
    path: "a/b.txt",
    bytes: 2,
  });
  expect(read(root, "a/b.txt")).toBe("é😀");
  expect(errorCodeOf(await wire.call("fs-write-file", { path: "../c.txt", content: "" }))).toBe("outside-workspace");
  expect(errorCodeOf(await wire.call("fs-write-file", { path: "a", content: "" }))).toBe("is-a-folder");
});

test("fs-list-directory hides dot files unless asked, and compiled Lisp always", async () => {
  const wire = await open(makeFolder({ "b.txt": "", "a/x": "", ".hidden": "", "c.fasl": "" }));
  expect(textOf(await wire.call("fs-list-directory", { path: "." }))).toBe("[dir] a\n[file] b.txt");
  const { entries } = await wire.data("fs-list-directory", { path: ".", show_hidden: true });
  expect(entries.map((entry) => entry.name)).toEqual([".hidden", "a", "b.txt"]);
});

describe("the project root", () => {
  test("must be set first, and can then move", async () => {
    const root = makeFolder({ "inner/a": "" });
    const wire = await open("", { cwd: path.join(root, "inner") });
    expect(textOf(await wire.call("fs-list-directory", { path: "." }))).toContain("Call fs-set-project-root");
    expect((await wire.data("fs-set-project-root", { path: root })).info).toMatchObject({
      project_root: root,
      previous_root: "(not set)",
    });
    expect(await wire.data("fs-get-project-info")).toMatchObject({
      project_root: root,
      project_root_source: "session",
      relative_cwd: "inner",
    });
    expect((await wire.data("fs-set-project-root", { path: "inner" })).info.project_root).toBe(
      path.join(root, "inner"),
    );
  });

  test("cannot be the whole disk, also through a link", async () => {
    const root = makeFolder();
    fs.symlinkSync(path.parse(root).root, path.join(root, "all"), "junction");
    expect(errorCodeOf(await (await open(root)).call("fs-set-project-root", { path: "all" }))).toBe("root-too-broad");
  });

  test("of one agent is not moved by another", async () => {
    const [shared, first, second] = [makeFolder(), makeFolder(), makeFolder()];
    const wire = await open(shared, { revision: STATELESS });
    const { session } = await wire.data("fs-set-project-root", { path: first });
    await wire.data("fs-set-project-root", { path: second });
    expect((await wire.data("fs-get-project-info", { session })).project_root).toBe(first);
    expect(await wire.data("fs-get-project-info")).toMatchObject({ project_root: second });
  });
});

test.for([
  ["fs-write-file", "a.txt", { path: "a.txt", content: "new" }],
  [
    "lisp-edit-form",
    "a.lisp",
    { file_path: "a.lisp", form_type: "defun", form_name: "a", operation: "replace", content: "(defun a () 'new)" },
  ],
  [
    "lisp-patch-form",
    "a.lisp",
    { file_path: "a.lisp", form_type: "defun", form_name: "a", old_text: "old", new_text: "new" },
  ],
])("%s says when it has cut a hard link", async ([tool, name, input]) => {
  const [root, store] = [makeFolder(), makeFolder({ kept: "(defun a () 'old)" })];
  fs.linkSync(path.join(store, "kept"), path.join(root, name));
  const wire = await open(root, { args: [], env: { MCP_PROJECT_ROOT: root, CL_MCP_WORKER_POOL_WARMUP: "0" } });
  const result = await wire.call(tool, input);
  expect(textOf(result)).toMatch(/"a\.\w+" had 1 other hard link/);
  expect(result.structuredContent.hard_link_cut).toBe(true);
  expect([read(root, name), read(store, "kept")]).toEqual([expect.stringContaining("new"), "(defun a () 'old)"]);
  expect(JSON.stringify(await wire.call("fs-write-file", { path: "b.txt", content: "" }))).not.toContain("hard");
});
