import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { copyOf, linkPackages, makeFolder, ROOT, toolwright, writeFiles } from "../support/project.js";

const SCHEMAS = `schemas:
  Box:
    fields:
      color: { enum: [red, green] }
      inside?: Box[]
config:
  store: { type: string, default: here }
x-tool: &tool
  description: Does it.
  hints: [read-only]
  input:
    heading: string
    count?: integer
  output:
    id: integer
    box?: Box
`;
const typed = (body) =>
  `import type { $Handler } from "../generated/types.js";\nconst run: $Handler = ${body};\nexport default run;`;

/** A handler, and the line and words of its one warning. */
const MISFITS = {
  "typed.ts": [
    typed('async () => ({\n  id: "7",\n})'),
    3,
    "returns a string as output.id, but the spec (specs/a.yaml:15) wants a number.",
  ],
  "bare.ts": ['export default async function () {\n  return { id: "7" };\n}', 2, "returns a string as output.id"],
  "script.js": ['export default () => ({ id: "7" });', 1, "returns a string as output.id"],
  "common.cjs": ['module.exports = () => ({ id: "7" });', 1, "returns a string as output.id"],
  "echoed.js": ["export default ({ heading }) => ({ id: heading });", 1, "returns a string as output.id"],
  "lacking.ts": ["export default () => ({});", 1, "returns no output.id, but the spec (specs/a.yaml:15) requires it."],
  "nothing.ts": [
    "export default async function run() {\n  if (Date.now() > 1) return { id: 1 };\n}",
    1,
    "returns an object or nothing",
  ],
  "deep.ts": [
    'export default () => ({ id: 1, box: { color: "red", inside: [{ color: "blue" }] } });',
    1,
    'returns "blue" as output.box.inside[].color, but the spec (specs/a.yaml:4) wants "red" or "green".',
  ],
  "listed.ts": [
    typed('({ heading }) => ({ id: 1, box: { color: "red", inside: [{ color: heading }] } })'),
    2,
    "returns a string as output.box.inside[].color",
  ],
  "wrapped.ts": [
    'import { result } from "toolwright/runtime";\nexport default () => result({ content: "Done.", data: { id: "7" } });',
    2,
    "returns a string as output.id",
  ],
  "made.ts": [
    'const make = () => async () => ({ id: "7" });\nexport default make();',
    2,
    "returns a string as output.id",
  ],
  "stale.ts": [
    typed("({ headline }) => ({ id: 1, headline })"),
    2,
    "reads input.headline, but the spec (specs/a.yaml:11) has no such field.",
  ],
  "blind.js": [
    "export default (input) => {\n  return { id: input.headin.length };\n};",
    2,
    'has no such field. Did you mean "heading"?',
  ],
  "misused.ts": [
    typed("({ heading }) => ({ id: Math.abs(heading) })"),
    2,
    "uses input.heading as a number, but the spec (specs/a.yaml:12) gives a string.",
  ],
  "absent.ts": [typed("(input) => ({ id: input.count + 1 })"), 2, "(specs/a.yaml:13) gives a number or nothing."],
  "takes.ts": [
    "export default (input: { heading: number }) => ({ id: input.heading });",
    1,
    "takes input.heading as a number",
  ],
  "needs.ts": ["export default (input: { count: number }) => ({ id: input.count });", 1, "makes it optional."],
  "setting.ts": [typed("(_, ctx) => ({ id: ctx.config.stor.length })"), 2, "reads ctx.config.stor"],
  "writes.ts": [
    typed('async (_, ctx) => (await ctx.workspace.writeFile("a", ""), { id: 1 })'),
    2,
    "read-only cannot write",
  ],
  "value.ts": ["export default { id: 1 };", 1, "is an object, but the spec"],
};

const FITS = {
  "unrelated.ts": typed(
    '({ heading }) => {\n  const wrong: number = "x";\n  missing();\n  return { id: heading.length + wrong };\n}',
  ),
  "widened.ts":
    'const box = () => ({ color: "red" });\nexport default async ({ count }) => ({ id: count ?? 1, box: box() });',
  "grown.js":
    'export default (input, ctx) => {\n  const made = {};\n  for (const key of ["id"]) made[key] = input.heading.length + ctx.config.store.length;\n  return made;\n};',
  "frozen.ts": 'export default () => ({ id: 1, extra: true, box: { color: "red", inside: [] } }) as const;',
  "failing.ts":
    'import { result } from "toolwright/runtime";\nexport default () => result({ content: "No.", isError: true });',
  "throws.ts": 'export default async function () {\n  throw new Error("No.");\n}',
  "parsed.ts":
    'import fs from "node:fs";\nexport default <T extends { heading: string }>(input: T) => JSON.parse(fs.readFileSync(input.heading, "utf8"));',
  "ignored.ts": typed("(input) => ({\n  // @ts-expect-error\n  id: input.secret,\n})"),
};

const warningsOf = (dir, ...flags) => {
  const { stdout, stderr, status } = toolwright(["check", "--format", "json", "--dir", dir, ...flags]);
  expect(stderr).toBe("");
  const { diagnostics } = JSON.parse(stdout);
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  return { status, found: diagnostics.filter(({ code }) => code === "handler-type") };
};

describe("check, with no generated/ and nothing installed", () => {
  let dir, found, status;
  beforeAll(() => {
    const handlers = [...Object.entries(MISFITS).map(([file, [text]]) => [file, text]), ...Object.entries(FITS)];
    const stem = (file) => path.parse(file).name;
    const tools = handlers.map(([file]) => `  ${stem(file)}: { <<: *tool, handler: ../handlers/${file} }\n`);
    const typeOf = (file) => `${file[0].toUpperCase()}${stem(file).slice(1)}Handler`;
    dir = makeFolder({
      "specs/a.yaml": `${SCHEMAS}tools:\n${tools.join("")}`,
      "specs/b.yaml": `server:
  setup: ../hooks.ts#setup
  middleware: [../hooks.ts#around]
  audit: ../hooks.ts#audit
  authenticate: ../hooks.ts#signIn
resources:
  data: { uri: "notes://data", handler: ../hooks.ts#data }
prompts:
  review: { description: Reviews., input: { tone: string }, template: Be kind., complete: ../hooks.ts#complete }
`,
      "hooks.ts": `export const setup = (config: { store: number }) => ({ config });
export const around = (call, next) => (call.title ? next() : 1);
export const audit = ({ outcom }) => outcom;
export const signIn = async () => ({ id: 7 });
export const complete = () => [1, 2];
export const data = () => ({ any: "object" });`,
      ...Object.fromEntries(
        handlers.map(([file, text]) => [`handlers/${file}`, text.replaceAll("$Handler", typeOf(file))]),
      ),
    });
    ({ found, status } = warningsOf(dir));
  });

  test.each(Object.entries(MISFITS))("warns of %s", (file, [, line, words]) => {
    const own = found.filter((each) => each.file === `handlers/${file}`);
    expect(own.map((each) => [each.line, each.message])).toEqual([[line, expect.stringContaining(words)]]);
  });

  test.each(Object.keys(FITS))("says nothing of %s", (file) => {
    expect(found.filter((each) => each.file === `handlers/${file}`)).toEqual([]);
  });

  test("covers setups, hooks and completers", () => {
    const own = found.filter(({ file }) => file === "hooks.ts").toSorted((a, b) => a.line - b.line);
    expect(own.map(({ message }) => message)).toEqual([
      expect.stringContaining("setup of the server takes config.store as a number, but the spec (specs/b.yaml:2)"),
      expect.stringContaining("reads call.title"),
      expect.stringContaining('Did you mean "outcome"?'),
      expect.stringContaining("returns a number as output.id"),
      expect.stringContaining("returns a number as output[]"),
    ]);
  });

  test("passes, and writes nothing", () => {
    expect(status).toBe(0);
    expect(fs.readdirSync(dir).toSorted()).toEqual(["handlers", "hooks.ts", "specs"]);
  });
});

const spec = (type, description = "Counts.") =>
  `tools:\n  count:\n    description: ${description}\n    hints: [read-only]\n    output:\n      id: ${type}\n`;
const WARNING = "handlers/count.ts:1:25: warning handler-type: The handler of tool count returns a string as output.id";
const RETURNS_TEXT = 'export default () => ({ id: "7" });';

test("the project's tsconfig counts, and --strict fails", () => {
  const dir = makeFolder({
    "specs/a.yaml": spec("integer"),
    "tsconfig.json": '{ "compilerOptions": { "lib": ["es2022"], "paths": { "@/*": ["./src/*"] } } } // Ours.',
    "src/ids.ts": 'export const id: string = "7";',
    "handlers/count.ts": 'import { id } from "@/ids";\nexport default () => ({ id });',
  });
  expect(warningsOf(dir, "--strict")).toMatchObject({ status: 1, found: [{ line: 2 }] });
});

describe("generate", () => {
  const generate = (dir) => toolwright(["generate", "--dir", dir]);

  test("warns until the handler fits, and again when its contract changes", { timeout: 180_000 }, () => {
    const dir = makeFolder({ "specs/a.yaml": spec("integer"), "handlers/count.ts": RETURNS_TEXT });
    expect(generate(dir)).toMatchObject({ status: 0, stderr: expect.stringContaining(WARNING) });
    expect(generate(dir).stderr).toContain(WARNING);
    writeFiles(dir, { "specs/a.yaml": spec("string") });
    expect(generate(dir).stderr).toBe("");
    // An edit of the handler, of wording or of a limit changes no contract.
    writeFiles(dir, {
      "handlers/count.ts": "export default () => ({ id: true });",
      "specs/a.yaml": spec("{ type: string, maxLength: 9 }", "Counts again."),
    });
    expect(generate(dir).stderr).toBe("");
    writeFiles(dir, { "specs/a.yaml": spec("integer") });
    expect(generate(dir).stderr).toContain("returns a boolean as output.id");
  });

  test("checks a starting point once it has been filled in", () => {
    const dir = makeFolder({ "specs/a.yaml": spec("integer") });
    expect(generate(dir).stderr).toBe("");
    writeFiles(dir, { "handlers/count.ts": RETURNS_TEXT });
    expect(generate(dir).stderr).toContain(WARNING);
  });

  test("a first build of many handlers says that it did not check them", () => {
    const tool = (_, index) => `  t${index}: { description: Counts., hints: [read-only], handler: ../count.ts }\n`;
    const dir = makeFolder({
      "specs/a.yaml": `tools:\n${Array.from({ length: 51 }, tool).join("")}`,
      "count.ts": RETURNS_TEXT,
    });
    expect(generate(dir).stdout).toContain('The types of 51 functions were not checked. "toolwright check" does that.');
    expect(generate(dir).stdout).not.toContain("not checked");
  });

  test("--watch warns after the build that changed the contract", async () => {
    const dir = makeFolder({ "specs/a.yaml": spec("string"), "handlers/count.ts": RETURNS_TEXT });
    const child = spawn(process.execPath, [
      path.join(ROOT, "build/generator/cli/main.js"),
      "generate",
      "--watch",
      "--dir",
      dir,
    ]);
    let said = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (said += chunk));
    try {
      await expect.poll(() => said, { timeout: 60_000 }).toContain("Watching");
      writeFiles(dir, { "specs/a.yaml": spec("integer") });
      await expect.poll(() => said, { timeout: 60_000 }).toContain(WARNING);
      expect(said).toMatch(/Watching[^]*Watching[^]*handler-type/);
    } finally {
      child.kill();
      await once(child, "exit");
    }
  });
});

test.each(["contacts", "desk", "sheet"])("docs/examples/%s has no warning", (name) => {
  const dir = copyOf(`docs/examples/${name}`);
  linkPackages(dir, ["pg", "@electric-sql/pglite"]);
  expect(warningsOf(dir).found).toEqual([]);
});
