import { spawnSync } from "node:child_process";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { init } from "../../generator/commands/init/init.js";
import { hasProgram } from "../support/programs.js";
import { makeFolder, ROOT, read, toolwright } from "../support/project.js";

const WORKFLOW = ".github/workflows/toolwright.yml";
const ACTIONLINT = process.env.ACTIONLINT || "actionlint";

let dir;
beforeAll(() => void init((dir = makeFolder())));

test("a new project passes the strict check and its own example", () => {
  expect(toolwright(["check", "--strict"], { cwd: dir })).toMatchObject({ status: 0, stderr: "" });
  expect(toolwright(["test"], { cwd: dir })).toMatchObject({ status: 0, stdout: expect.stringContaining("1 passed") });
});

test("AGENTS.md is the block in the manual", () => {
  expect(read(ROOT, "docs/designing-tools.md").replaceAll("\r\n", "\n")).toContain(
    `\`\`\`markdown\n${read(dir, "AGENTS.md")}\`\`\``,
  );
});

test.runIf(hasProgram(ACTIONLINT, "Install actionlint, or name it in ACTIONLINT."))(
  "both workflows pass actionlint",
  () => {
    const files = [dir, ROOT].map((folder) => path.join(folder, WORKFLOW));
    expect(spawnSync(ACTIONLINT, files, { encoding: "utf8" })).toMatchObject({ status: 0, stdout: "" });
    expect(read(dir, WORKFLOW)).toContain("url: ${{ steps.pages.outputs.page_url }}");
  },
);
