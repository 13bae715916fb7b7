import { execFile, spawnSync } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";
import { isAvailable } from "../support/programs.js";
import { build, copyOf, makeFolder, ROOT, typeErrors } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";

const SUITE = path.join(ROOT, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
// The suite needs a newer Node than the server under test does.
const suiteNode = process.env.CURRENT_NODE || process.execPath;
const major = Number.parseInt(spawnSync(suiteNode, ["-p", "process.versions.node"], { encoding: "utf8" }).stdout);
const canRun = isAvailable(major >= 22, "Node 22 or later", "Install one, and set CURRENT_NODE to its node program.");

let project;
beforeAll(async () => {
  project = await build(copyOf("test/conformance"));
});

test("the project's handlers fit their generated types", () => {
  expect(typeErrors(project.dir)).toBe("");
});

describe.runIf(canRun)("the official suite", () => {
  test.for([
    ["2026-07-28", 37],
    ["2025-11-25", 30],
  ])("passes every scenario of %s", { timeout: 180_000 }, async ([revision, scored]) => {
    const { url } = forThisTest(await listen(project.server, "http"));
    const args = [SUITE, "server", "--url", url, "--requirements", revision];
    const { stdout } = await promisify(execFile)(suiteNode, args, { cwd: makeFolder(), maxBuffer: 1e8 });
    const [all, unscored] = stdout.split("=== SUMMARY ===")[1].split("Not scored");
    const count = (text, mark) => text.split(mark).length - 1;
    expect(count(all, "✓") - count(unscored, "✓")).toBe(scored);
    expect(all.split("\n").filter((line) => line.includes("✗"))).toEqual([]);
    if (revision === "2026-07-28") expect(count(unscored, "✓ tasks-")).toBe(10);
  });
});
