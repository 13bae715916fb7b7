import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { makeFolder, read, writeFiles } from "../../support/project.js";
import { errorCodeOf, textOf } from "../../support/wire.js";
import { open, SBCLS } from "../lisp-live/support.js";

const LIBRARIES = process.env.TOOLWRIGHT_LISP_LIBRARIES;

describe.each(SBCLS)("a fresh scaffold on %s", (sbcl) => {
  test.for(LIBRARIES ? ["fiveam", "rove"] : ["fiveam"])("passes under %s, until it is broken", async (framework) => {
    const env = framework === "rove" ? { CL_SOURCE_REGISTRY: `${LIBRARIES}//:` } : {};
    const lisp = await open(sbcl, {}, { env });
    const description = "Tills & <carts>, café, {{name}} ~A #.(error 'no) ; |";
    await lisp.data("project-scaffold", { name: "shop", framework, description });
    expect(await lisp.data("load-system", { system: "shop" })).toMatchObject({ status: "loaded", warnings: 0 });
    expect(await lisp.value('(asdf:system-description (asdf:find-system "shop"))')).toBe(`"${description}"`);
    expect(await lisp.data("run-tests", { system: "shop/tests" })).toMatchObject({
      verdict: "pass",
      passed: 1,
      framework,
    });
    expect(await lisp.value('(asdf:test-system "shop")')).toBe("T");

    const place = { file_path: "scaffolds/shop/src/main.lisp", form_type: "defun", form_name: "greeting" };
    await lisp.data("lisp-patch-form", { ...place, old_text: "Hello", new_text: "Bye" });
    expect(await lisp.data("run-tests", { system: "shop" })).toMatchObject({ verdict: "fail", failed: 1 });
    await expect(lisp.value('(asdf:test-system "shop")')).rejects.toThrow("Some tests of shop failed");
  });
});

test("blank arguments take their defaults", async () => {
  const lisp = await open("sbcl");
  const blanks = { description: "", author: "", license: "", destination: "", framework: "" };
  const made = await lisp.data("project-scaffold", { name: "shop", ...blanks });
  expect(made).toMatchObject({ created: true, path: "scaffolds/shop", framework: "rove" });
  expect(made.files.filter((file) => !fs.existsSync(path.join(made.absolute_path, file)))).toEqual([]);
  expect(read(made.absolute_path, "shop.asd")).toMatch(/:author "Unknown"\s+:license "MIT"/);
});

test("bad arguments are refused by name, and nothing is written", async () => {
  const lisp = await open("sbcl");
  for (const [argument, value] of [
    ["name", "Shop"],
    ["name", "shop\n"],
    ["name", "a".repeat(65)],
    ["name", "fiveam"],
    ["description", 'a" #.(print 1) "'],
    ["author", "ends with \\"],
    ["license", "two\nlines"],
    ["destination", "a/../.."],
    ["destination", lisp.root],
    ["framework", "prove"],
  ]) {
    const refusal = await lisp.call("project-scaffold", { name: "shop", [argument]: value });
    expect(errorCodeOf(refusal), value).toBe("invalid-arguments");
    expect(textOf(refusal)).toContain(argument);
  }
  expect(fs.readdirSync(lisp.root)).toEqual([]);
});

test("only a scaffold is replaced, and only when asked", async () => {
  const lisp = await open("sbcl", { "mine/notes.txt": "kept" });
  const scaffold = (name, overwrite) => lisp.call("project-scaffold", { name, overwrite, destination: "." });
  expect(errorCodeOf(await scaffold("mine", true))).toBe("file-exists");
  expect(read(lisp.root, "mine/notes.txt")).toBe("kept");

  await scaffold("shop", false);
  writeFiles(lisp.root, { "shop/extra.txt": "" });
  expect(textOf(await scaffold("shop", false))).toContain("overwrite: true");
  expect(fs.readdirSync(path.join(lisp.root, "shop"))).toContain("extra.txt");
  expect((await scaffold("shop", true)).structuredContent.created).toBe(true);
  expect(fs.readdirSync(path.join(lisp.root, "shop"))).not.toContain("extra.txt");
  expect(fs.readdirSync(lisp.root).toSorted()).toEqual(["mine", "shop"]);
});

test("a destination that is a file, or a link out of the root, is refused", async () => {
  const lisp = await open("sbcl", { file: "" });
  const outside = makeFolder();
  fs.symlinkSync(outside, path.join(lisp.root, "link"), "junction");
  const codeFor = async (destination) =>
    errorCodeOf(await lisp.call("project-scaffold", { name: "shop", destination }));
  expect(await codeFor("file")).toBe("not-created");
  expect(await codeFor("link")).toBe("outside-workspace");
  expect(fs.readdirSync(outside)).toEqual([]);
});
