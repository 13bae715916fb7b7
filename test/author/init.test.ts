import { spawnSync } from "node:child_process";
import path from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { init } from "../../generator/commands/init/init.js";
import { hasProgram } from "../support/programs.js";
import {
  build,
  install,
  linkPackages,
  makeFolder,
  ROOT,
  read,
  snapshot,
  toolwright,
  tsc,
  writeFiles,
} from "../support/project.js";

const WORKFLOW = ".github/workflows/toolwright.yml";
const ACTIONLINT = process.env.ACTIONLINT || "actionlint";

let dir;
beforeAll(() => {
  vi.stubEnv("npm_config_user_agent", undefined);
  init((dir = makeFolder()));
});

test("a new project passes the strict check and its own example", () => {
  expect(toolwright(["check", "--strict"], { cwd: dir })).toMatchObject({ status: 0, stderr: "" });
  expect(toolwright(["test"], { cwd: dir })).toMatchObject({ status: 0, stdout: expect.stringContaining("1 passed") });
});

test("AGENTS.md is the block in the manual", () => {
  expect(read(ROOT, "docs/designing-tools.md").replaceAll("\r\n", "\n")).toContain(
    `\`\`\`markdown\n${read(dir, "AGENTS.md")}\`\`\``,
  );
});

const SCRIPTS = {
  generate: "toolwright generate",
  check: "toolwright check",
  test: "toolwright check --strict && toolwright test",
  dev: "toolwright dev --http",
  start: "toolwright generate && node dist/server.js --http",
};
const PLACEHOLDER = 'echo "Error: no test specified" && exit 1';
const LAYOUTS = {
  "two spaces": (data) => `${JSON.stringify(data, undefined, 2)}\n`,
  "tabs, CRLF and a BOM": (data) => `\uFEFF${JSON.stringify(data, undefined, "\t").replaceAll("\n", "\r\n")}\r\n`,
  "four spaces and no last line end": (data) => JSON.stringify(data, undefined, 4),
};

test.for(Object.keys(LAYOUTS))("a package.json with %s gains the scripts, and keeps all else", (layout) => {
  const print = LAYOUTS[layout];
  for (const scripts of [undefined, {}, { test: PLACEHOLDER, lint: "x" }]) {
    const data = { version: "1.0.0", ...(scripts && { scripts }), author: "Zoë", type: "module" };
    const project = makeFolder({ "package.json": print(data) });
    expect(init(project).notes).toEqual([]);
    expect(read(project, "package.json")).toBe(print({ ...data, scripts: { ...scripts, ...SCRIPTS } }));
    expect(init(project)).toMatchObject({ changes: [], notes: [] });
  }
});

test("a script that is taken stays, and init says what to run", () => {
  const manifest = (more) => `{ "files": ["a",  "b"], "scripts": { "generate": "prisma", "test": "jest"${more} } }`;
  const cwd = makeFolder({ "package.json": manifest(""), "server.js": "" });
  install(cwd);
  const { stdout } = toolwright(["init"], { cwd });
  expect(read(cwd, "package.json")).toBe(manifest(', "check": "toolwright check", "dev": "toolwright dev --http"'));
  expect(stdout.match(/(?<=The script ")\w+/g)).toEqual(["generate", "test", "start"]);
  expect(stdout).toContain("run: npx --no -- toolwright check --strict && npx --no -- toolwright test\n");
  expect(stdout).toContain("Next: npx --no -- toolwright generate\n");
});

test.for(['{ "name": ', "[]", '{ "scripts": "build" }'])("with %s as package.json, nothing is written", (text) => {
  const project = makeFolder({ "package.json": text });
  expect(() => init(project)).toThrow(/package\.json.*nothing was written/);
  expect(snapshot(project)).toEqual({ "package.json": text });
});

test("under pnpm, Node's types are added unless the project has them", () => {
  const [bare, typed] = ["{}", '{ "dependencies": { "@types/node": "22" } }'].map((text) =>
    makeFolder({ "package.json": text, "pnpm-lock.yaml": "" }),
  );
  linkPackages(bare, ["toolwright"]);
  expect(init(bare).next).toEqual(["pnpm install", "pnpm run generate"]);
  expect(JSON.parse(read(bare, "package.json")).devDependencies).toEqual({ "@types/node": expect.any(String) });
  init(typed);
  expect(JSON.parse(read(typed, "package.json")).devDependencies).toBeUndefined();
});

test("a CommonJS project with workers type-checks by its own tsconfig.json, and so does createContext", async () => {
  const compilerOptions = { module: "nodenext", verbatimModuleSyntax: true, strict: true, types: ["node"] };
  const project = makeFolder({
    "package.json": '{ "type": "commonjs" }',
    "tsconfig.json": JSON.stringify({
      compilerOptions: { ...compilerOptions, declaration: true, noEmit: true, skipLibCheck: true },
    }),
  });
  install(project);
  init(project);
  writeFiles(project, {
    "specs/pool.yaml":
      "workers: { adder: { command: [node] } }\ntools: { add: { description: d, hints: [additive], worker: adder } }",
    "greet.test.mts": `import { createContext } from "toolwright/testing";
      import type { Config, Services } from "./generated/types.js";
      import greet from "./handlers/greet.js";
      for (const ctx of [createContext(), createContext<Config, Services>()]) await greet({ name: "", loud: true }, ctx);
      // @ts-expect-error
      createContext<Config, Services, "adder">().workers.other;`,
  });
  await build(project);
  expect(tsc(project)).toBe("");
  expect(init(project)).toMatchObject({ changes: [], notes: [] });
});

test("under module: commonjs, the modules that need their own address type-check", async () => {
  const compilerOptions = { module: "commonjs", strict: true, types: ["node"], noEmit: true, skipLibCheck: true };
  const project = makeFolder({
    "package.json": "{}",
    "tsconfig.json": JSON.stringify({ compilerOptions: { ...compilerOptions, noUnusedLocals: true } }),
    "specs/a.yaml": `server: { name: a }
workers: { adder: { command: [node] } }
upstreams: { other: { command: [node] } }
tools:
  add: { description: d, hints: [additive], worker: adder }
  relay: { description: d, hints: [additive], upstream: other/relay }
  run: { description: d, hints: [additive], command: [node, ./script.js] }
  apart: { description: d, hints: [additive], isolate: true }`,
    "specs/script.js": "",
  });
  install(project);
  await build(project);
  expect(read(project, "generated/tools/run.ts")).toContain("import.meta.url");
  expect(tsc(project)).toBe("");
});

test("CommonJS code that is in handlers/ already stays CommonJS", () => {
  const project = makeFolder({ "package.json": "{}", "handlers/users.js": "module.exports = {};" });
  expect(init(project).notes).toEqual([expect.stringContaining('"module": "preserve"')]);
  expect(Object.keys(snapshot(project)).filter((file) => file.endsWith("/package.json"))).toEqual([]);
});

const MONOREPO = { ".git/HEAD": "", "package.json": '{ "workspaces": ["packages/*"] }' };
const INNER_WORKFLOW = ".github/workflows/toolwright-packages-a-b.yml";

test("a package of a monorepo has its workflow at the root, and finds the manual there", () => {
  const root = makeFolder(MONOREPO);
  install(root);
  expect(init(root, "packages/a #b").changes).toContain(`Created ../../${INNER_WORKFLOW}`);
  const { jobs } = parse(read(root, INNER_WORKFLOW));
  expect(Object.keys(jobs)).toEqual(["check"]);
  expect(jobs.check.defaults.run["working-directory"]).toBe("packages/a #b");
  expect(jobs.check.steps).toContainEqual({ run: "npm ci", "working-directory": "." });
  const schema = /\$schema=(.*)/.exec(read(root, "packages/a #b/specs/greet.yaml"))[1];
  expect(read(path.join(root, "packages/a #b/specs"), schema)).toBe(read(ROOT, "spec.schema.json"));
});

const MANAGERS = [
  [{}, "npm ci"],
  [{ "pnpm-lock.yaml": "" }, "version: 10"],
  [{ "package.json": '{ "packageManager": "pnpm@9.1.0" }', "yarn.lock": "" }, 'package_json_file: "package.json"'],
  [{ "yarn.lock": "" }, "yarn run toolwright test"],
  [{ "bun.lock": "" }, "bun install"],
];

function workflowsWith(files) {
  const root = makeFolder({ ...MONOREPO, ...files });
  for (const folder of [".", "packages/a-b"]) init(root, folder);
  return [WORKFLOW, INNER_WORKFLOW].map((file) => path.join(root, file));
}

test.for(MANAGERS)("with %j, the workflow has %s", ([files, line]) => {
  for (const file of workflowsWith(files)) expect(read("", file)).toContain(line);
});

test.runIf(hasProgram(ACTIONLINT, "Install actionlint, or name it in ACTIONLINT."))(
  "every workflow passes actionlint",
  () => {
    const files = [path.join(ROOT, WORKFLOW), ...MANAGERS.flatMap(([each]) => workflowsWith(each))];
    expect(spawnSync(ACTIONLINT, files, { encoding: "utf8" })).toMatchObject({ status: 0, stdout: "" });
    expect(read(dir, WORKFLOW)).toContain("url: ${{ steps.pages.outputs.page_url }}");
  },
);
