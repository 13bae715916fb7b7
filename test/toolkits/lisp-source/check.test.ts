import { expect, test } from "vitest";
import { openProject, serve } from "./project.js";

const CHECK = "lisp-check-parens";

test("names each kind of fault, and needs no project for code", async () => {
  const wire = await serve("");
  const check = (code) => wire.data(CHECK, { code, path: "" });
  expect(await check(String.raw`(a #\( "(" |(| a[0] #\] #| ( |#) ; (`)).toEqual({ ok: true });
  expect(await check("(😀\n é))")).toMatchObject({
    kind: "extra-close",
    found: ")",
    position: { offset: 6, line: 2, column: 4 },
  });
  expect(await check("(a (b]")).toMatchObject({ ok: false, kind: "mismatch", expected: ")", found: "]" });
  expect(await check("(a [b)")).toMatchObject({ kind: "mismatch", false_positive: true, likely_fixes: [] });
  expect(await check("#| a")).toMatchObject({ kind: "unclosed-block-comment" });
  expect(await check("(a ,b)")).toMatchObject({ kind: "reader-error" });
  expect(await check("(".repeat(100_000))).toMatchObject({
    kind: "reader-error",
    message: expect.stringContaining("500"),
  });
  expect(await check("a".repeat(2_100_000))).toMatchObject({ kind: "too-large" });
  expect(await check('(a "b)\n(c "d")')).toMatchObject({
    kind: "unclosed-string",
    message: expect.stringContaining("from line 1"),
  });
});

test("suggests fixes from the indentation", async () => {
  const project = await openProject("(defun a ()\r\n  (when b\r\n    (c) ; c\r\n  (d))\r\n\r\n(defun e ())\r\n");
  const { content, structuredContent } = await project.call(CHECK, { path: "a.lisp", code: "" });
  expect(structuredContent).toMatchObject({ kind: "unclosed", next_top_level_line: 6, next_tool: "fs-write-file" });
  expect(structuredContent.likely_fixes).toEqual([
    {
      line: 3,
      original: "    (c) ; c",
      repaired: "    (c)) ; c",
      delta: 1,
      added: 1,
      removed: 0,
      column: 8,
      removed_columns: [],
      before_comment: true,
      truncated: false,
      crlf: true,
    },
  ]);
  expect(content[0].text).toMatch(/\(c\)\) ; c\nNOTE: The parentheses as written put line 4/);
  const many = await project.data(CHECK, { code: "(a))\n".repeat(12) });
  expect(many).toMatchObject({
    likely_fixes_omitted: 2,
    likely_fixes: { length: 10, 0: { delta: -1, removed_columns: [4] } },
  });
});

test("checks a window of a file, with no fixes", async () => {
  const project = await openProject("(😀)\n(b c)\n");
  expect(await project.data(CHECK, { path: "a.lisp", offset: 4, limit: 2 })).toMatchObject({
    kind: "unclosed",
    position: { offset: 4, line: 2, column: 1 },
    window: { offset: 4, length: 2, first_line: 2 },
    likely_fixes: [],
  });
  for (const args of [{}, { path: "a.lisp", code: "(a)" }, { code: "(a)", offset: 1 }, { path: "a.lisp", offset: 99 }])
    await project.refusal(CHECK, args, "invalid-arguments");
});
