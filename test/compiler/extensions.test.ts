// `{ type: Box, fields: ... }` directly under `input` or `output`.
import { expect, test } from "vitest";
import { check, lint } from "../../generator/compile.js";
import { build, makeFolder, read, toolwright, typeErrors } from "../support/project.js";
import { connect, errorCodeOf } from "../support/wire.js";

const project = (keys, handler = "export default () => ({});") => ({
  "specs/a.yaml": `schemas: { Box: { fields: { id: { type: integer, description: d } } }, Kind: { enum: [a, b] } }
tools:
  t:
    description: d
    hints: [read-only]
    ${keys.join("\n    ")}`,
  "handlers/t.ts": handler,
});

test("input, output and a field each extend a named type", async () => {
  const { dir, server, diagnostics } = await build(
    project(
      [
        "input: { type: Box, fields: { note: string, inner: { type: Box, fields: { size: { type: integer, default: 2 } } } } }",
        "output: { type: Box, description: A box., fields: { title: string, size: integer } }",
      ],
      `import type { THandler } from "../generated/types.js";
      const t: THandler = ({ id, note, inner }) => ({ id: id + inner.id, title: note.trim(), size: inner.size });
      export default t;`,
    ),
  );
  expect(diagnostics).toEqual([]);
  expect(typeErrors(dir)).toBe("");
  const wire = await connect(server);
  const input = { id: 1, note: "n", inner: { id: 2 } };
  expect(await wire.data("t", input)).toEqual({ id: 3, title: "n", size: 2 });
  for (const wrong of [{ id: undefined }, { note: undefined }, { other: 1 }])
    expect(errorCodeOf(await wire.call("t", { ...input, ...wrong }))).toBe("invalid-arguments");
});

test.for([
  ["{ type: Box, fields: { path: string } }", ["id", "path"]],
  ["{ type: Box, fields: { title: { type: string } } }", ["id", "title"]],
  ["{ type: object, fields: { note: string } }", ["note"]],
  ["{ type: Box, fields: 'string[]' }", ["type", "fields"]],
  ["{ type: Kind, fields: { type: 'string[]' } }", ["type", "fields"]],
  ["{ type: Box, fields: { type: string, description: Which to show. } }", ["type", "fields"]],
  ["{ type: Kind, fields: { type: string, description: 12 } }", ["type", "fields"]],
  ["{ type: Kind, fields: { type: string, description: true } }", ["type", "fields"]],
  ["{ type: { type: Box }, fields: { title: string } }", ["type", "fields"]],
  ["{ type: Box, fields: { title: string } }", ["type", "fields"], "To extend Box, move this mapping"],
])("%s has the fields %j", async ([input, names, warning]) => {
  const { model, diagnostics } = await check(makeFolder(project([`input: ${input}`])));
  expect(Object.keys(model.tools[0].listing.inputSchema.properties)).toEqual(names);
  expect(diagnostics.map(({ message }) => message)).toEqual(warning ? [expect.stringContaining(warning)] : []);
});

test.for([
  ["input: { type: Bxo, fields: { note: string } }", "Bxo", 'Did you mean "Box"?'],
  ["input: { type: Box, fields: { note: strng } }", "strng", 'Did you mean "string"?'],
  ["input: { type: Box, fields: { note: string }, size: integer }", "size", 'put it under "fields"'],
  ["input: { type: Box, fields: { note: string } }", "note", 'what to put in "note"'],
  ["input: { type: Box, fields: { to: { path: write } } }", "write", "A read-only tool"],
  ["output: { type: Kind, fields: { note: string } }", "fields", "object"],
  ["input: { type: string, fields: { note: string } }", "note", "is not a keyword"],
])("%s is reported at %s", async ([keys, word, message]) => {
  const { diagnostics } = await lint(makeFolder(project([keys])));
  expect(diagnostics).toMatchObject([{ column: keys.indexOf(word) + 5, message: expect.stringContaining(message) }]);
});

test("a field that an extension adds can be renamed", async () => {
  const cwd = makeFolder(project(["input: { type: Box, fields: { note: string } }"]));
  await build(cwd);
  expect(toolwright(["rename", "field", "t", "note", "remark"], { cwd })).toMatchObject({ status: 0, stderr: "" });
  expect(read(cwd, "specs/a.yaml")).toMatch(/type: Box, fields: \{ remark: .*aliases: \[note\]/);
});
