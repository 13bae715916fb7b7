// A kill or a full disk during `generate`.
import fs from "node:fs";
import path from "node:path";
import url from "node:url";
import { beforeAll, expect, test, vi } from "vitest";
import { generate } from "../../generator/compile.js";
import { build, makeFolder, snapshot, toolwright, writeFiles } from "../support/project.js";

const tool = (name, input) => `  ${name}: { description: A tool., hints: [read-only], input: ${input} }\n`;
const FIRST = { "specs/a.yaml": `tools:\n${tool("kept", "{ a: string }")}${tool("gone", "{}")}` };
const SECOND = { "specs/a.yaml": `tools:\n${tool("kept", "{ a: integer }")}${tool("added", "{}")}` };
const isDraft = (file) => file.endsWith(".tmp");
/** It holds the time. */
const timeless = ({ "dist/retired.json": _retired, ...files }) => files;

let dir;
let before;
let after;

function reset() {
  fs.rmSync(dir, { recursive: true });
  writeFiles(dir, before);
}

beforeAll(async () => {
  ({ dir } = await build(FIRST));
  writeFiles(dir, SECOND);
  before = snapshot(dir);
  await build(dir);
  after = timeless(snapshot(dir));
});

/** Runs the compiler in a process that dies in the given call of a function of `fs`, halfway through if it writes. */
function generateUntil(name, call) {
  const folder = makeFolder({
    "kill.mjs": `import fs from "node:fs";
const real = fs.${name};
let calls = 0;
fs.${name} = (file, ...rest) => {
  if (++calls < ${call}) return real(file, ...rest);
  ${name === "writeFileSync" ? "real(file, rest[0].slice(0, rest[0].length / 2));" : ""}
  process.kill(process.pid, "SIGKILL");
};`,
  });
  const env = { NODE_OPTIONS: `--import=${url.pathToFileURL(path.join(folder, "kill.mjs"))}` };
  return toolwright(["generate", "--dir", dir], { env });
}

test.for([
  ["writeFileSync", 9],
  ["renameSync", 8],
  ["rmSync", 1],
])("a kill in %s leaves every file whole, and the next run mends the rest", async ([name, call]) => {
  reset();
  const { status, stdout, stderr } = generateUntil(name, call);
  expect([status === 0, stdout, stderr]).toEqual([false, "", ""]);
  const left = timeless(snapshot(dir));
  expect(Object.keys(left).some(isDraft)).toBe(name !== "rmSync");
  const isWhole = (file) => isDraft(file) || [before[file], after[file]].includes(left[file]);
  expect(Object.keys(left).filter((file) => !isWhole(file))).toEqual([]);
  const lacking = left["dist/server.js"].match(/chunks\/[\w.-]+/g).filter((chunk) => !(`dist/${chunk}` in left));
  expect(lacking).toEqual([]);

  await build(dir);
  expect(timeless(snapshot(dir))).toEqual(after);
});

test("drafts are swept where the next run has nothing to write, unless their writer still runs", async () => {
  reset();
  generateUntil("renameSync", 1);
  const live = `generated/.toolwright-${process.ppid}-0.tmp`;
  writeFiles(dir, { ...FIRST, [live]: "" });
  await build(dir);
  expect(Object.keys(snapshot(dir)).filter(isDraft)).toEqual([live]);
});

test("a full disk changes nothing, at whichever file it is met", async () => {
  reset();
  const real = fs.writeFileSync;
  let room = 0;
  for (; ; room += 4) {
    let left = room;
    const spy = vi.spyOn(fs, "writeFileSync").mockImplementation((file, text, options) => {
      if (left-- > 0) return real(file, text, options);
      real(file, text.slice(0, 10));
      throw Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC" });
    });
    const failure = await generate(dir).then(
      () => undefined,
      (error) => error,
    );
    spy.mockRestore();
    if (!failure) break;
    expect(failure.code).toBe("ENOSPC");
    expect(snapshot(dir)).toEqual(before);
  }
  expect(room).toBeGreaterThan(12);
  expect(timeless(snapshot(dir))).toEqual(after);
});
