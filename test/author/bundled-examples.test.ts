// The examples in docs/tools.md are true.
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { buildForExamples, runExamples } from "../../generator/commands/test/run.js";
import { hasProgram } from "../support/programs.js";
import { makeFolder, ROOT } from "../support/project.js";
import { startChrome } from "../toolkits/browser/users-chrome.mjs";

const hasSbcl = hasProgram("sbcl", "Install Debian's sbcl.");
const hasChromium = hasProgram("chromium", "Install Debian's chromium.");

/** The open-world examples of these groups reach only programs that the test starts, so they are run too. */
const CONTAINED = {
  files: true,
  gateway: true,
  lisp: hasSbcl,
  "cl-spec": hasSbcl,
  browser: hasChromium,
  chrome: hasChromium,
};

let built;
beforeAll(async () => (built = await buildForExamples(ROOT)));

async function expectTrue(only, isOpenWorld, serverFlags = []) {
  const lines = [];
  const isTrue = await runExamples(built.model, built.dist, { only, isOpenWorld, serverFlags }, (more) =>
    lines.push(...more),
  );
  expect(isTrue, lines.join("\n")).toBe(true);
  return lines;
}

test.for(Object.keys(CONTAINED))("%s", { timeout: 180_000 }, async (group, { skip }) => {
  skip(!CONTAINED[group]);
  const chrome = group === "chrome" ? await startChrome(makeFolder()) : undefined;
  onTestFinished(() => chrome?.close());
  const lines = await expectTrue(group, true, chrome && ["--cdp", chrome.url]);
  expect(lines.at(-1)).toMatch(/^[1-9]\d* passed/);
});

test("every other group, as far as it stays on this machine", { timeout: 180_000 }, async () => {
  expect(built.diagnostics).toEqual([]);
  for (const { name } of built.model.groups.filter((group) => !(group.name in CONTAINED)))
    await expectTrue(name, false);
});
