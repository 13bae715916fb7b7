// A catalogue of any size fits a model: summarised schemas, and pages of find_tools.
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { summarise } from "../../runtime/contract/schema/summary.js";
import { mockApi, sendJson } from "../support/mock-api.js";
import { build, makeFolder, read, toolwright } from "../support/project.js";
import { RUNS, schema, SEED, VALUES, verdictsOf } from "../support/random-schemas.js";
import { connect, errorCodeOf, textOf } from "../support/wire.js";

const bytesOf = (value) => Buffer.byteLength(typeof value === "string" ? value : JSON.stringify(value));
const range = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const objectOf = (count, make) => ({ type: "object", properties: Object.fromEntries(range(count, make)) });
const json = (held) => ({ content: { "application/json": { schema: held } } });

test("a summary keeps to its room, and accepts all that its schema does", () => {
  let loosened = 0;
  fc.assert(
    fc.property(schema, schema, fc.integer({ min: 100, max: 400 }), (one, other, room) => {
      const whole = { ...one, $defs: { other }, $comment: "x".repeat(room) };
      if (room % 2) whole.$ref = "#/$defs/other";
      const summary = JSON.parse(JSON.stringify(summarise(whole, room)));
      expect(bytesOf(summary)).toBeLessThanOrEqual(room);
      const [before, after] = [whole, summary].map(verdictsOf);
      expect(VALUES.filter((_, i) => before[i] === true && after[i] === false)).toEqual([]);
      if (after.includes(false)) loosened++;
    }),
    { seed: SEED, numRuns: RUNS },
  );
  // An empty summary would pass the rest.
  expect(loosened).toBeGreaterThan(RUNS / 3);
});

describe("an imported API with large schemas", () => {
  const words = (index) => `Field ${index} says much. ${"説明".repeat(40)}`;
  const level = (inner) => objectOf(12, (index) => [`f${index}`, { ...inner, description: words(index) }]);
  const to = (name) => ({ $ref: `#/components/schemas/${name}` });
  const zones = range(3000, (index) => `zone-${index}`);
  const schemas = {
    Leaf: { type: "object", properties: { port: { type: "integer", maximum: 9 }, zone: { enum: zones } } },
    Third: level({ type: "array", items: to("Leaf") }),
    Second: level(to("Third")),
    Deep: level(to("Second")),
    Wide: objectOf(1200, (index) => [`column${index}`, { type: "string" }]),
  };
  const post = (operationId, name, tag) => [
    `/${operationId}`,
    {
      post: {
        operationId,
        tags: [tag],
        description: `Saves things. ${"More words. ".repeat(60)}`,
        requestBody: { required: true, ...json(name ? to(name) : objectOf(1, () => ["id", { type: "string" }])) },
        responses: { 200: { description: "It.", ...(name && json(to(name))) } },
      },
    },
  ];
  const paths = Object.fromEntries([
    ...range(3, (index) => post(`save_deep_${index}`, "Deep", "large")),
    post("save_wide", "Wide", "large"),
    ...range(130, (index) => post(`save_small_${index}`, undefined, `group-${index}`)),
  ]);
  const tags = range(130, (index) => ({ name: `group-${index}`, description: words(index) }));

  let project, printed;
  beforeAll(async () => {
    const api = { openapi: "3.1.0", info: { title: "api" }, paths, tags, components: { schemas } };
    const dir = makeFolder({ "api.json": JSON.stringify(api) });
    printed = toolwright(["import", "openapi", "api.json", "--outputs"], { cwd: dir }).stdout;
    project = await build(dir);
  });

  async function start(...args) {
    const api = await mockApi(({ body }, response) => sendJson(response, JSON.parse(body)));
    const wire = await connect(project.server, { args, env: { API_BASE_URL: api.url } });
    const find = async (input, most = 11_000) => {
      const text = textOf(await wire.call("find_tools", input));
      expect(bytesOf(text)).toBeLessThanOrEqual(most);
      return JSON.parse(text);
    };
    return { api, wire, find, tools: (await wire.request("tools/list")).tools };
  }

  test("is told its cost, and gets a bound on results", async () => {
    const { tools } = await start();
    const sent = tools.slice(0, -1).map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
    const tokens = Number(/costs a model about ([\d,]+) tokens/.exec(printed)[1].replace(",", ""));
    expect(tokens / (bytesOf(sent) / 4)).toBeCloseTo(1, 1);
    expect(printed).toMatch(/4 of 134 tools have "maxSchema".*\n.*--tags.*--search/);
    expect(tools.at(-1).name).toBe("read_result");
  });

  test.for([[[]], [["--compat", "openai"]]])("lists no schema over 20 KB with %j", async ([args]) => {
    const { tools } = await start(...args);
    const sizes = tools.flatMap(({ inputSchema, outputSchema = {} }) => [inputSchema, outputSchema].map(bytesOf));
    expect(Math.max(...sizes)).toBeLessThan(20_000);
    const { properties } = tools.find(({ name }) => name === "save_deep_0").inputSchema;
    expect(Object.keys(properties)).toHaveLength(12);
    expect(properties.f11.description).toContain(words(11));
    expect(JSON.stringify(properties)).toContain("(summarised)");
  });

  test("checks in full what it summarises, and keeps the whole in its catalog", async () => {
    const { wire, api } = await start();
    const deep = (port) => ({ f11: { f11: { f11: [{ port, zone: "zone-2999" }] } } });
    expect((await wire.call("save_deep_0", deep(9))).structuredContent).toEqual(deep(9));
    expect(textOf(await wire.call("save_deep_0", deep(10)))).toContain("f11.f11.f11[0].port: got 10");
    await wire.call("save_wide", { column1199: "a" });
    expect(api.last.body).toBe('{"column1199":"a"}');
    expect(read(project.dir, "generated/catalog.json")).not.toContain("(summarised)");
  });

  test("under --search is listed in under 1,000 tokens, and found in pages that reach all", async () => {
    const { tools, find } = await start("--search");
    expect(bytesOf(tools)).toBeLessThan(3500);
    const all = async (input, list) => {
      const names = [];
      for (let offset = 0; offset !== undefined; ) {
        const page = await find({ ...input, offset });
        names.push(...page[list].map(({ name }) => name));
        offset = page.next_offset;
      }
      return [names.length, new Set(names).size];
    };
    expect(await all({}, "groups")).toEqual([131, 131]);
    expect(await all({ query: "save", limit: 50 }, "tools")).toEqual([134, 134]);
    const { tools: found, note } = await find({ query: "save deep" });
    expect(Object.keys(found[0].inputSchema.properties)).toHaveLength(12);
    expect(found[1].inputSchema.description).toContain("Of its 12 fields, ");
    expect(note).toContain('"part"');
    expect((await find({ query: "save_small_7", limit: 1 })).note).toBeUndefined();
  });

  test("shows any part that is asked for", async () => {
    const { wire, find } = await start("--search");
    const part = async (input) => (await find({ tool: "save_deep_0", ...input })).tools[0].schema;
    expect((await find({ tool: "save_deep_0" })).tools[0].inputSchema.properties.f0.description).toContain(words(0));
    expect(await part({ part: "/f11/f3/f4/port" })).toEqual({ type: "integer", maximum: 9 });
    expect(await part({ part: "f11/f3/f4/0/port" })).toEqual({ type: "integer", maximum: 9 });
    const last = await part({ part: "/f11/f3/f4/zone", offset: 2990 });
    expect(last).toMatchObject({
      examples: zones.slice(2990),
      description: expect.stringContaining("3000 values, 10 are"),
    });
    expect(Object.keys((await part({ tool: "save_wide", offset: 1199 })).properties)).toEqual(["column1199"]);
    for (const [input, message] of [
      [{ tool: "save_deep_0", part: "/f1/f1/f1/prot" }, 'Did you mean "port"'],
      [{ tool: "save_dep_0" }, 'Did you mean "save_deep_0"'],
      [{ part: "/f1" }, 'goes with "tool"'],
    ]) {
      const result = await wire.call("find_tools", input);
      expect([errorCodeOf(result), textOf(result)]).toEqual(["invalid-arguments", expect.stringContaining(message)]);
    }
  });

  test("keeps a page to a smaller bound on results", async () => {
    const { find } = await start("--search", "--max-result-bytes", "3000");
    for (const input of [{ query: "save" }, { tool: "save_wide" }])
      expect((await find(input, 3000)).tools).not.toEqual([]);
  });
});
