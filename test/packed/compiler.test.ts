// Each command loads its code, and the packages that it needs, only when it is run.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import {
  compileIn,
  INSTALL_MS,
  installedBin,
  installPackage,
  makeUserFolder,
  PACKAGE_DIR,
} from "../support/installed.js";
import { read, ROOT } from "../support/project.js";
import { connect } from "../support/wire.js";

let dir;
beforeAll(async () => {
  await installPackage();
  dir = makeUserFolder();
  compileIn(dir, "init");
  compileIn(dir, "generate");
}, INSTALL_MS);

const COMMANDS = {
  init: () => expect(read(dir, "specs/greet.yaml")).toContain("greet"),
  check: () => expect(JSON.parse(compileIn(dir, "check", "--strict", "--format", "json")).diagnostics).toEqual([]),
  test: () => expect(compileIn(dir, "test")).toMatch(/^[1-9]\d* passed/m),
  diff: () => expect(compileIn(dir, "diff", "--against", "generated/catalog.json")).toContain("Nothing has changed"),
  docs() {
    compileIn(dir, "docs", "--out", "site");
    expect(read(dir, "site/llms.txt")).toContain("greet");
  },
  pack() {
    compileIn(dir, "pack", "--out", "a.mcpb");
    expect(read(dir, "a.mcpb")).toContain("manifest.json");
  },
  async dev() {
    const wire = await connect(installedBin("toolwright"), { cwd: dir, args: ["dev"] });
    expect(await wire.data("greet", { name: "you" })).toEqual({ greeting: "Hello, you!" });
  },
  import() {
    const cwd = makeUserFolder({
      "stock.yaml": "{ openapi: 3.1.0, paths: { /bins: { get: { operationId: bins } } } }",
    });
    compileIn(cwd, "import", "openapi", "stock.yaml");
    compileIn(cwd, "import", "mcp", "--name", "hello", "--", process.execPath, path.join(dir, "dist/server.js"));
    compileIn(cwd, "generate");
    expect(JSON.parse(read(cwd, "generated/catalog.json")).tools.map(({ name }) => name)).toEqual([
      "bins",
      "greet",
      "read_result",
    ]);
  },
  rename() {
    const cwd = makeUserFolder({
      "specs/a.yaml": "tools: { old: { description: A. } }",
      "handlers/old.ts": 'export default () => "a";',
    });
    compileIn(cwd, "rename", "tool", "old", "new");
    expect([read(cwd, "specs/a.yaml"), read(cwd, "handlers/new.ts")]).toEqual([
      expect.stringContaining("aliases"),
      expect.stringContaining('"a"'),
    ]);
  },
  /** From 300 entries on, a second thread compiles validators. */
  async generate() {
    const tool = (index) => ({
      description: "Print.",
      hints: ["read-only"],
      input: { [`a${index}`]: "integer" },
      command: ["node"],
    });
    const tools = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`t${index}`, tool(index)]));
    const cwd = makeUserFolder({ "specs/a.yaml": JSON.stringify({ tools }) });
    compileIn(cwd, "generate");
    const wire = await connect(path.join(cwd, "dist/server.js"));
    for (const index of [0, 299]) await expect(wire.data(`t${index}`, {})).rejects.toThrow(`a${index}: missing`);
  },
};

test.for(Object.keys(COMMANDS))("toolwright %s", async (name) => {
  expect.hasAssertions();
  await COMMANDS[name]();
});

test("those are all the commands", () => {
  const listed = Array.from(compileIn(dir, "--help").matchAll(/^ {2}([a-z]+)/gm), ([, name]) => name);
  expect(new Set(listed)).toEqual(new Set(Object.keys(COMMANDS)));
});

test("the installed package sees no package that is only for development", () => {
  const { packages } = JSON.parse(read(ROOT, "package-lock.json"));
  const names = Object.keys(JSON.parse(read(ROOT, "package.json")).devDependencies).filter(
    (name) => packages[`node_modules/${name}`].dev,
  );
  const folders = createRequire(path.join(PACKAGE_DIR, "package.json")).resolve.paths("any");
  expect(names).toContain("vitest");
  expect(names.filter((name) => folders.some((folder) => fs.existsSync(path.join(folder, name))))).toEqual([]);
});
