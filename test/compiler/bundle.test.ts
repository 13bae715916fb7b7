// dist/ is a bundle of generated/, and behaves as those modules do in Node.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { BUNDLED_SERVER, build, makeFolder, snapshot, writeFiles } from "../support/project.js";
import { connect, textOf } from "../support/wire.js";

const SPEC = { "specs/a.yaml": "tools:\n  a: { description: A tool., hints: [read-only] }" };
const answerOf = async ({ server }) => textOf(await (await connect(server)).call("a"));

test("dist/ has one copy of the runtime, which handlers share", async () => {
  const { dir, server } = await build({
    "specs/a.yaml": `include: [toolwright/files, toolwright/gateway]
tools:
  a: { description: A tool., hints: [read-only] }
  b: { description: A tool., hints: [read-only], isolate: true, handler: ../handlers/a.ts }
  c: { description: A tool., hints: [read-only], command: [node, --version] }`,
    "handlers/a.ts": `import { ToolError } from "toolwright/runtime";
export default (_: object, ctx: any) => ctx.workspace.readText("absent").catch((error: unknown) => error instanceof ToolError);`,
  });
  // The minifier may break a line inside a string.
  const texts = Object.values(snapshot(path.join(dir, "dist"))).map((text) => text.replaceAll("\\\n", ""));
  const copies = texts.filter((text) => /name\s*=\s*"ToolError"/.test(text));
  expect(copies).toHaveLength(1);
  const wire = await connect(server, { args: ["--workspace", makeFolder()] });
  expect([textOf(await wire.call("a")), textOf(await wire.call("b"))]).toEqual(["true", "true"]);
});

test("import() of a CommonJS package or file gives its named exports, as in Node", async () => {
  const built = await build({
    ...SPEC,
    "node_modules/old/index.js": "exports.parse = () => 'package';",
    "handlers/near.cjs": "exports.parse = () => 'file';",
    "handlers/a.ts": `import shared from "old";
export default async () => {
  const [old, near] = [await import("old"), await import("./near.cjs")];
  return [old.parse(), near.parse(), old.default === shared].join();
};`,
  });
  expect(await answerOf(built)).toBe("package,file,true");
});

test.for([
  ["c.edn", '{:servers {:one {:command "node"}}}'],
  ["c.yaml", "mcpServers:\n  one: { command: node }"],
])("the bundled server reads the gateway config %s", async ([name, text]) => {
  const config = path.join(makeFolder({ [name]: text }), name);
  const wire = await connect(BUNDLED_SERVER, { args: ["--gateway-config", config] });
  expect(textOf(await wire.call("mcp__servers"))).toContain("one");
});

test("a handler has top-level await, import.meta.url and its project's tsconfig.json", async () => {
  const built = await build({
    ...SPEC,
    "tsconfig.json": '{ "compilerOptions": { "experimentalDecorators": true, "paths": { "@/*": ["./lib/*"] } } }',
    "lib/word.ts": "export const word = await Promise.resolve('awaited');",
    "handlers/a.ts": `import { word } from "@/word.js";
let count = 0;
const mark = (...args: unknown[]) => void (count = args.length);
class Marked { @mark method() {} }
export default () => [word, new URL(import.meta.url).protocol, Marked.name && count].join();`,
  });
  // Only the older kind of decorator gets three arguments.
  expect(await answerOf(built)).toBe("awaited,file:,3");
});

test("the handler is the file that the spec names, even beside an old compiled copy", async () => {
  const { dir } = await build({ ...SPEC, "handlers/a.ts": "export default () => 'source';" });
  writeFiles(dir, { "handlers/a.js": "export default () => 'stale';" });
  expect(await answerOf(await build(dir))).toBe("source");
});

test("a start uses the bytecode in dist/, and does as well without it", async () => {
  const built = await build({ ...SPEC, "handlers/a.ts": 'export default () => "ok";' });
  const chunks = path.join(built.dir, "dist/chunks");
  const cache = path.join(
    chunks,
    fs.readdirSync(chunks).find((name) => name.endsWith(".v8")),
  );
  const spy = makeFolder({
    "spy.cjs": `const vm = require("node:vm");
vm.Script = class extends vm.Script { runInThisContext() { console.error("rejected:", this.cachedDataRejected); return super.runInThisContext(); } };`,
  });
  const call = (...flags) => {
    const args = [...flags, "--require", path.join(spy, "spy.cjs"), built.server, "a"];
    const { stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
    return `${stderr}${stdout}`.trim();
  };
  expect(call()).toBe("rejected: false\nok");
  expect(call("--no-opt")).toBe("rejected: true\nok");
  fs.truncateSync(cache, 5000);
  expect(call()).toBe("rejected: true\nok");
  fs.rmSync(cache);
  expect(call()).toBe("ok");
  await build(built.dir);
  expect(call()).toBe("rejected: false\nok");
});

test("a setting keeps its flag where a later release has added one of that name", async () => {
  const { server } = await build({
    "specs/a.yaml": `${SPEC["specs/a.yaml"]}\nconfig: { most: { type: string, flag: max-connections } }`,
    "handlers/a.ts": "export default (_: object, ctx: any) => ctx.config.most;",
  });
  expect(textOf(await (await connect(server, { args: ["--max-connections", "few"] })).call("a"))).toBe("few");
});
