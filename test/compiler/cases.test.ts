// Each folder of test/cases is a project, and its expected/ holds what compiling it gives. `vitest -u` rewrites those.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { formatDiagnostic } from "../../generator/commands/report.js";
import { generate } from "../../generator/compile.js";
import { copyOf, ROOT, snapshot, typeErrors } from "../support/project.js";

test.for(fs.readdirSync(path.join(ROOT, "test/cases")))("%s", async (name) => {
  const dir = copyOf(`test/cases/${name}`);
  const expected = (file) => path.join(ROOT, "test/cases", name, "expected", file);
  const before = snapshot(dir);
  const { model, diagnostics } = await generate(dir);
  await expect(diagnostics.map(formatDiagnostic).join("\n")).toMatchFileSnapshot(expected("diagnostics.txt"));
  if (!model) return expect(snapshot(dir)).toEqual(before);

  const isShown = (file) => !(file in before) && !/^dist\/|^generated\/(validators|prebuilt|\.gitignore)/.test(file);
  const written = Object.entries(snapshot(dir)).filter(([file]) => isShown(file));
  for (const [file, text] of written) await expect(text).toMatchFileSnapshot(expected(file));
  expect(typeErrors(dir)).toBe("");
});
