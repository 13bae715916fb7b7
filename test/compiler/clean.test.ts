import { expect, test } from "vitest";
import { makeFolder, snapshot, toolwright, writeFiles } from "../support/project.js";

test("generate --clean leaves in dist/ what a first build would", () => {
  const files = { "specs/a.yaml": "tools: { a: { description: A., hints: [read-only] } }" };
  const distAfter = (cwd, answer, ...flags) => {
    writeFiles(cwd, { "handlers/a.ts": `export default () => "${answer}";` });
    expect(toolwright(["generate", ...flags], { cwd }).status).toBe(0);
    return Object.keys(snapshot(`${cwd}/dist`));
  };
  const cwd = makeFolder(files);
  const [old, both, cleaned] = [distAfter(cwd, "old"), distAfter(cwd, "new"), distAfter(cwd, "new", "--clean")];
  expect(both).toEqual(expect.arrayContaining(old));
  expect(cleaned).toEqual(distAfter(makeFolder(files), "new"));
  expect(cleaned).not.toEqual(old);
});
