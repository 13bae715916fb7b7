// `--compat`, `--search` and aliases.
import { Ajv2020 } from "ajv/dist/2020.js";
import { beforeAll, expect, test } from "vitest";
import { simplifyInput } from "../../runtime/features/compat/simplify.js";
import { build, makeFolder, read, ROOT, run } from "../support/project.js";
import { connect, errorCodeOf, STATELESS, TAKES_TASKS, textOf } from "../support/wire.js";

const FILES = {
  "handlers/echo.ts": "export default (input) => input;",
  "specs/tools.yaml": `
groups:
  stock: { description: Bins and crates. }
  off: { enabled: false }
schemas:
  Crate: { fields: { id: integer, inner?: "Crate[]" } }
x-tool: &tool { handler: ../handlers/echo.ts, hints: [read-only], group: stock }
tools:
  shapes:
    <<: *tool
    description: Awkward shapes.
    input:
      crate?: Crate
      memo: string | null
      size?: { enum: [1, 2] }
      link?: { type: string, format: uri, pattern: "^(?!ftp)" }
      kind?: { const: box }
      owner?: string | null
  find_item:
    <<: *tool
    description: Look an item up.
    aliases: [lookup]
    outputFile: true
    lint: { root-combinator: off }
    inputSchema:
      $schema: http://json-schema.org/draft-07/schema#
      oneOf:
        - { type: object, properties: { by: { const: sku }, sku: { type: string } }, required: [by, sku] }
        - { type: object, properties: { by: { const: shelf }, shelf: true }, required: [by, shelf] }
  empty_bin: { <<: *tool, description: Throw away the items in a bin., hints: [destructive, long-running] }
  reset_bins: { <<: *tool, description: For people., hints: [destructive, hidden] }
  redraw: { <<: *tool, description: For the page., app: { visibility: [app] } }
  list_bins: { <<: *tool, description: List bins., group: off }
`,
};

let project;
beforeAll(async () => void (project = await build(FILES)));

async function published(profile) {
  const wire = await connect(project.server, { args: ["--compat", profile] });
  const { tools } = await wire.request("tools/list");
  return { wire, ...Object.fromEntries(tools.map(({ name, inputSchema }) => [name, inputSchema])) };
}

test("each profile publishes what its hosts accept, and calls meet the full schema", async () => {
  const [portable, gemini, openai] = await Promise.all(["portable", "gemini", "openai"].map(published));
  expect(portable.find_item).toEqual({
    type: "object",
    description: 'Give one of: by = "sku" and sku; by = "shelf" and shelf.',
    properties: {
      by: { type: "string", enum: ["sku", "shelf"] },
      sku: { type: "string" },
      shelf: {},
      outputFile: expect.anything(),
    },
    required: ["by"],
  });
  expect(portable.shapes.properties).toMatchObject({
    memo: { type: "string", description: "May be null." },
    link: { type: "string", description: "format: uri. pattern: ^(?!ftp)." },
    kind: { enum: ["box"] },
    crate: { properties: { inner: { items: { properties: { id: { type: "integer" } } } } } },
  });
  expect(gemini.shapes.properties.size).toEqual({ type: "integer", description: "One of: [1,2]." });
  expect(JSON.stringify(gemini.shapes)).not.toMatch(/"(\$ref|\$defs|additionalProperties|const)"/);
  expect(openai.shapes.properties.size).toEqual({ type: ["integer", "null"], enum: [1, 2, null] });

  expect(textOf(await openai.wire.call("shapes", { memo: null, size: null, owner: null }))).toBe('{"memo":null}');
  for (const [name, input] of [
    ["find_item", { by: "sku" }],
    ["shapes", { memo: "", link: "ftp://a" }],
    ["shapes", { memo: "", size: 3 }],
  ])
    expect(errorCodeOf(await gemini.wire.call(name, input))).toBe("invalid-arguments");
});

test("real catalogues keep their arguments and lose what hosts refuse, and their examples stay valid", () => {
  const { tools } = JSON.parse(read(ROOT, "generated/catalog.json"));
  const ajv = new Ajv2020({ strict: false, validateFormats: false });
  for (const { name, inputSchema, examples = [] } of tools) {
    const simple = simplifyInput(inputSchema, "gemini", true);
    expect(Object.keys(simple.properties), name).toEqual(Object.keys(inputSchema.properties));
    expect(JSON.stringify(simple), name).not.toMatch(/"type":\[|"(\$ref|oneOf|allOf|const|additionalProperties)":/);
    for (const { input = {} } of examples.filter(({ error }) => !error))
      expect(ajv.validate(simple, input), name).toBe(true);
  }
});

test("--search finds tools and calls them under the same rules", async () => {
  const options = { revision: STATELESS, capabilities: TAKES_TASKS, args: ["--search", "--workspace", makeFolder()] };
  const wire = await connect(project.server, options);
  const find = async (input) => JSON.parse(textOf(await wire.call("find_tools", input)));
  expect(await wire.toolNames()).toEqual(["find_tools", "call_read_only_tool", "call_tool"]);
  expect((await find({})).groups).toEqual([{ name: "stock", description: "Bins and crates.", tools: 3 }]);
  const { tools } = await find({ query: "empty the bins of items" });
  expect(tools.map(({ name, callWith }) => [name, callWith])).toEqual([
    ["empty_bin", "call_tool"],
    ["find_item", "call_read_only_tool"],
  ]);
  expect(await find({ group: "stock", limit: 1 })).toMatchObject({ total: 3, more: ["find_item", "shapes"] });

  const through = (tool, name, input) => wire.call(tool, { name, arguments: input });
  expect(textOf(await through("call_read_only_tool", "shapes", '{"memo":"m"}'))).toBe('{"memo":"m"}');
  expect((await through("call_tool", "empty_bin")).resultType).toBe("task");
  const refusals = [
    ["call_read_only_tool", "empty_bin", {}, "not-read-only"],
    ["call_read_only_tool", "find_item", { by: "sku", sku: "a", outputFile: "f" }, "not-read-only"],
    ["call_tool", "reset_bins", {}, "unknown-tool"],
    ["call_tool", "redraw", {}, "unknown-tool"],
    ["call_tool", "list_bins", {}, "unknown-tool"],
    ["call_tool", "shapes", {}, "invalid-arguments"],
  ];
  for (const [tool, name, input, code] of refusals) expect(errorCodeOf(await through(tool, name, input))).toBe(code);
  await expect(wire.call("shapes")).rejects.toThrow("found with find_tools");
});

test("under --read-only, --search neither shows nor runs a writing tool", async () => {
  const wire = await connect(project.server, { args: ["--search", "--read-only"] });
  expect(await wire.toolNames()).toEqual(["find_tools", "call_read_only_tool"]);
  expect(textOf(await wire.call("find_tools", { query: "empty_bin" }))).not.toContain("empty_bin");
  expect(textOf(await wire.call("call_read_only_tool", { name: "empty_bin" }))).toContain("--read-only");
  await expect(wire.call("call_tool", { name: "empty_bin" })).rejects.toThrow("Unknown tool");
});

test("an alias is callable and not listed, and cannot take another's name", async () => {
  const wire = await connect(project.server);
  expect(await wire.toolNames()).not.toContain("lookup");
  expect(textOf(await wire.call("lookup", { by: "sku", sku: "a" }))).toContain('"sku":"a"');
  expect(run(project.server, ["lookup", "--by", "sku", "--sku", "a"]).status).toBe(0);
  const clash = { ...FILES, "specs/tools.yaml": FILES["specs/tools.yaml"].replace("[lookup]", "[shapes]") };
  await expect(build(clash)).rejects.toThrow('The name "shapes" is defined twice');
});
