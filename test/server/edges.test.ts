// Corners of the pipeline that need a spec of their own.
import { describe, expect, test } from "vitest";
import { check } from "../../generator/compile.js";
import { build, makeFolder, read, typeErrors } from "../support/project.js";
import { connect, errorCodeOf, STATELESS, textOf } from "../support/wire.js";

const IMPORTS = 'import { image, ToolError } from "toolwright/runtime";\n';
const specOf = (tool, rest) =>
  JSON.stringify({ ...rest, tools: { t: { description: "d", hints: ["additive"], ...tool } } });

async function serve(handler, { tool, spec, files, ...options } = {}) {
  const { server } = await build({
    "specs/a.yaml": specOf(tool, spec),
    "handlers/t.ts": `${IMPORTS}export default ${handler};`,
    ...files,
  });
  return connect(server, options);
}

test.for(["tags", "names"])("a deep tree of a union told apart by %s takes no exponential time", async (style) => {
  const node = (op) => (style === "tags" ? { op: { const: op }, left: "Expr" } : { [op]: "boolean", left: "Expr" });
  const spec = { schemas: { Expr: { anyOf: [...["a", "b", "c"].map((op) => ({ fields: node(op) })), "integer"] } } };
  const wire = await serve("(input) => input", { spec, tool: { input: { e: "Expr" }, output: { e: "Expr" } } });
  const tree = (leaf) =>
    Array.from({ length: 60 }).reduce((left) => ({ ...(style === "tags" ? { op: "c" } : { c: true }), left }), leaf);
  expect(await wire.data("t", { e: tree("1") })).toEqual({ e: tree(1) });
  expect(textOf(await wire.call("t", { e: tree("one") }))).toContain(`e${".left".repeat(60)}: got "one"`);
});

describe("a secret", () => {
  const spec = { include: ["toolwright/files"], config: { key: { type: "string", secret: true, env: "KEY" } } };

  test("is masked anywhere in a handler's data, and never in the protocol's own words", async () => {
    const wire = await serve("(_, { config }) => ({ blob: config.key, [config.key]: 1 })", {
      spec,
      tool: { output: "object" },
      env: { KEY: "text" },
    });
    expect(await wire.call("t")).toEqual({
      content: [{ type: "text", text: '{"blob":"[secret]","[secret]":1}' }],
      structuredContent: { blob: "[secret]", "[secret]": 1 },
    });
    expect(wire.server.logged("setting.short-secret")).toHaveLength(1);
  });

  test("in a file survives being read and written back", async () => {
    const root = makeFolder({ ".env": "KEY=a-long-secret" });
    const wire = await serve("() => {}", { spec, env: { KEY: "a-long-secret", MCP_PROJECT_ROOT: root } });
    const { text } = await wire.data("fs-read-file", { path: ".env" });
    expect(errorCodeOf(await wire.call("fs-write-file", { path: ".env", content: `${text}\nMORE=1` }))).toBe(
      "would-lose-secret",
    );
    expect(read(root, ".env")).toBe("KEY=a-long-secret");
  });
});

describe("a path guard", () => {
  test("on a pattern also holds for a listed field that matches it", async () => {
    const Input = { fields: { in_file: "string" }, patternProperties: { _file$: { path: "read" } } };
    const wire = await serve("(input) => input", {
      spec: { schemas: { Input } },
      tool: { input: "Input" },
      args: ["--workspace", makeFolder()],
    });
    expect(errorCodeOf(await wire.call("t", { in_file: "../x" }))).toBe("outside-workspace");
  });

  test("that a condition would hide is refused, also behind a recursive name", async () => {
    const schemas = {
      Node: { fields: { file: { path: "read" }, "next?": "Node" } },
      Input: { type: "object", if: {}, else: { properties: { n: "Node" } } },
    };
    expect(
      (await check(makeFolder({ "specs/a.yaml": specOf({ input: "Input" }, { schemas }) }))).diagnostics,
    ).toMatchObject([{ code: "bad-path" }]);
  });
});

test("instanceof knows the runtime's own errors, and both setups keep their methods", async () => {
  const wire = await serve(
    "async (_, ctx) => [await ctx.workspace.readText('x').catch((error) => error instanceof ToolError), ctx.services.query(), ctx.services.size]",
    {
      spec: { server: { setup: "setup.ts" }, groups: { g: { setup: "setup.ts#more" } } },
      tool: { group: "g" },
      files: {
        "specs/setup.ts":
          "class Db { #rows = 3; query() { return this.#rows; } }\nexport default () => new Db();\nexport const more = () => ({ size: 1 });",
      },
    },
  );
  expect(textOf(await wire.call("t"))).toBe("[true,3,1]");
});

test("a bare block is content, a Map is a failure, and odd error data keeps its message", async () => {
  const wire = await serve(
    "({ n }) => { if (n) throw new ToolError('Taken.', { data: { id: 5n } }); return ['Look:', image('AAAA', 'image/png')]; }",
    { tool: { input: { n: "integer" } } },
  );
  expect((await wire.call("t", { n: 0 })).content.map((block) => block.type)).toEqual(["text", "image"]);
  expect(textOf(await wire.call("t", { n: 1 }))).toBe('Taken.\n{"data":{"id":"5"}}');
  const mapping = await serve("() => new Map([['a', 1]])", { tool: { output: "object" } });
  expect(errorCodeOf(await mapping.call("t"))).toBe("result-lost");
  await expect.poll(() => mapping.server.logged("call.failed")[0]?.error).toContain("A Map or Set");
});

test("the log names the handler's own file and line", async () => {
  const wire = await serve("() => { throw new Error('x'); }");
  await wire.call("t");
  await expect.poll(() => wire.server.logged("call.failed")[0]?.error).toMatch(/handlers.t\.ts:2:/);
});

test("a confirmation that was not awaited makes the call fail", async () => {
  expect((await (await serve("(_, ctx) => { ctx.confirm('Sure?'); return 'done'; }")).call("t")).isError).toBe(true);
});

test("an answer is not used for a question whose words have changed", async () => {
  const handler =
    "(() => { let runs = 0; return (_, ctx) => ctx.ask(`About ${Math.min(++runs, 2)}?`, { a: { type: 'string' } }); })()";
  const answer = (_method, { message }) => ({ action: "accept", content: { a: message } });
  const wire = await serve(handler, { revision: STATELESS, capabilities: { elicitation: {} }, answer });
  expect(textOf(await wire.call("t"))).toBe('{"a":"About 2?"}');
});

test("settings take a shell's ways to write a switch and a list", async () => {
  const config = { on: { type: "boolean", env: "ON" }, sizes: { type: "integer[]", env: "SIZES" } };
  const wire = await serve("(_, ctx) => ctx.config", { spec: { config }, env: { ON: "1", SIZES: "1, 2" } });
  expect(JSON.parse(textOf(await wire.call("t")))).toEqual({ on: true, sizes: [1, 2] });
});

test("JavaScript handlers, reserved export names and schemas named like a tool's types pass tsc", async () => {
  const { dir, diagnostics } = await build({
    "specs/a.yaml": `schemas: { SearchOutput: { type: Empty, fields: { a: string } }, Empty: { fields: {} } }
tools:
  search: { description: d, hints: [additive], output: SearchOutput }
  plain: { description: d, hints: [additive], handler: plain.js }
  remove: { description: d, hints: [additive], handler: "more.ts#delete" }`,
    "handlers/search.ts":
      'import type { SearchHandler } from "../generated/types.js";\nexport default (() => ({ a: "" })) satisfies SearchHandler;',
  });
  expect(diagnostics).toEqual([]);
  expect(typeErrors(dir)).toBe("");
});

test("a handler path that forgot its ../ is pointed out, and no second file is written", async () => {
  const dir = makeFolder({ "specs/a.yaml": specOf({ handler: "handlers/t.ts" }), "handlers/t.ts": "" });
  expect((await check(dir)).diagnostics).toMatchObject([
    { message: expect.stringContaining('Did you mean "../handlers/t.ts"?') },
  ]);
});
