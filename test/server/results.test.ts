import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { Redis } from "ioredis";
import { beforeAll, describe, expect, test } from "vitest";
import { listRows } from "../fixtures/results/handlers.js";
import { hasRedis, startRedis } from "../service/programs.js";
import { reach, WITH_TASKS } from "../service/service.js";
import { mockApi, sendJson } from "../support/mock-api.js";
import { BUNDLED_SERVER, build, copyOf, makeFolder, run, toolwright } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { connect, dial, errorCodeOf, STATELESS, textOf } from "../support/wire.js";

const BOUND = 2000;
const INFO = { name: "test", version: "1" };
const bytes = (text) => Buffer.byteLength(text);
const handleOf = (result) => /"handle":"(\w+)"/.exec(textOf(result))[1];

let project;
beforeAll(async () => void (project = await build(copyOf("test/fixtures/results"))));

function expectWithin(result, bound = BOUND) {
  const texts = result.content.flatMap((block) => block.text ?? block.resource?.text ?? []);
  expect(bytes(texts.join("\n"))).toBeLessThanOrEqual(bound);
  expect(bytes(JSON.stringify(result.structuredContent ?? {}))).toBeLessThanOrEqual(bound);
  return result;
}

async function readAll(wire, handle, { pointer, offset = 0, bound = BOUND, tool = "read_result" } = {}) {
  let text = "";
  while (offset !== undefined) {
    const page = expectWithin(await wire.call(tool, { handle, pointer, offset }), bound);
    expect(page.isError, textOf(page)).toBeUndefined();
    text += page.structuredContent.text;
    offset = page.structuredContent.next_offset;
  }
  return text;
}

/** Calls a tool, and holds the result to the schema that the server lists. */
async function callChecked(wire, name, args) {
  const { outputSchema } = (await wire.request("tools/list")).tools.find((tool) => tool.name === name);
  const result = expectWithin(await wire.call(name, args));
  const validate = new Ajv2020({ strict: false }).compile(outputSchema);
  expect(validate(result.structuredContent), JSON.stringify(validate.errors)).toBe(true);
  expect(validate({}), "A result that is not cut still needs its fields").toBe(false);
  return result;
}

describe("a result over its bound", () => {
  test("keeps whole items and its small fields, and can be paged or picked to every byte", async () => {
    const wire = await connect(project.server);
    const whole = listRows({ count: 500 });
    const result = await callChecked(wire, "list-rows", { count: 500 });
    const { rows, _more, ...small } = result.structuredContent;
    expect(rows.length).toBeGreaterThan(30);
    expect(rows).toEqual(whole.rows.slice(0, rows.length));
    expect(small).toEqual({ total: 500, next: "last" });
    expect(_more).toEqual({ handle: expect.any(String), bytes: bytes(JSON.stringify(whole)) });
    expect(result.content.map(({ text }) => text)).toEqual([
      JSON.stringify(result.structuredContent),
      `This result is cut: /rows has ${rows.length} of 500 items. read_result has the rest.`,
    ]);
    expect(await readAll(wire, _more.handle)).toBe(JSON.stringify(whole));
    expect(JSON.parse(await readAll(wire, _more.handle, { pointer: "/rows" }))).toEqual(whole.rows);
    expect(await readAll(wire, _more.handle, { pointer: "/rows/499/name" })).toBe('Zoë "499" 😀');
    expect((await wire.data("list-rows", { count: 3 }))._more).toBeUndefined();
  });

  test("stays valid where a cut would break its schema", async () => {
    const wire = await connect(project.server);
    const strict = { points: Array(1000).fill(12345), hash: `${"x".repeat(3000)}!`, label: "kept" };
    const result = await callChecked(wire, "give-strict", { value: strict });
    expect(Object.keys(result.structuredContent)).toEqual(["label", "_more"]);
    expect(textOf(result)).toContain("/points is left out");
    expect(JSON.parse(await readAll(wire, handleOf(result)))).toEqual(strict);

    const union = await callChecked(wire, "give-union", { value: { text: "y".repeat(6000) } });
    expect(union.structuredContent.text).toMatch(/^y{1000,}$/);
    await callChecked(wire, "give-union", { value: { parts: [{ parts: [] }] } });
    const list = await callChecked(wire, "give-list", { value: Array(900).fill("word") });
    expect(new Set(list.structuredContent.result)).toEqual(new Set(["word"]));
  });

  test("that is text says where it goes on, and keeps its picture and its short last block", async () => {
    const wire = await connect(project.server);
    const [long, image] = ["é😀\n".repeat(2000), { type: "image", data: "A".repeat(8000), mimeType: "image/png" }];
    const result = expectWithin(await wire.call("give", { content: ["Title", long, image, "The end."] }));
    const [title, beginning, ...rest] = result.content;
    expect(rest.slice(0, 2)).toEqual([image, { type: "text", text: "The end." }]);
    expect(result.structuredContent).toBeUndefined();
    const offset = Number(/goes on at offset (\d+)/.exec(textOf(result))[1]);
    const later = await readAll(wire, handleOf(result), { offset });
    expect(`${title.text}\n${beginning.text}${later}`).toBe(`Title\n${long}\nThe end.`);
    expect((await wire.call("give", { content: ["Small", image] })).content).toHaveLength(2);
  });

  test("whose text and data differ has a handle for each", async () => {
    const wire = await connect(project.server);
    const [text, value] = ["t".repeat(5000), { list: Array(2000).fill(1) }];
    const result = expectWithin(await wire.call("give", { content: text, value }));
    expect(await readAll(wire, handleOf(result))).toBe(text);
    expect(await readAll(wire, result.structuredContent._more.handle)).toBe(JSON.stringify(value));
    const summed = expectWithin(await wire.call("give", { content: "2000 ones", value }));
    expect(summed.content[0].text).toBe("2000 ones");
    expect(await readAll(wire, handleOf(summed))).toBe(JSON.stringify(value));
  });

  test("that is an error is bounded too, and keeps its code", async () => {
    const wire = await connect(project.server);
    const result = await wire.call("give", { error: "e".repeat(9000), value: "d".repeat(9000) });
    expect(bytes(JSON.stringify(result))).toBeLessThan(BOUND + 400);
    expect([result.isError, errorCodeOf(result)]).toEqual([true, "given"]);
    expect(textOf(result)).toContain("the error's code is given");
    expect(await readAll(wire, handleOf(result))).toMatch(/^e{9000}\n.*d{9000}/);
  });

  test.for([256, 700, BOUND])("fits in %i bytes, whatever it is, and loses nothing", async (bound) => {
    const wire = await connect(project.server, { args: ["--max-result-bytes", String(bound)] });
    expect(await wire.toolNames()).toContain("read_result");
    const text = fc.string({ unit: "binary", maxLength: bound / 2, size: "max" });
    const value = fc.letrec((tie) => ({
      any: fc.oneof({ maxDepth: 2 }, text, fc.integer(), fc.array(tie("any")), tie("object")),
      object: fc.dictionary(fc.string({ maxLength: 30 }), tie("any"), { noNullPrototype: true }),
    }));
    const input = fc.oneof(
      fc.record({ value: value.any }),
      fc.record({ content: fc.array(text, { minLength: 1 }), value: value.object }, { requiredKeys: ["content"] }),
    );
    const check = async (given) => {
      const result = expectWithin(await wire.call("give", given), bound);
      const shown =
        given.content?.join("\n") ?? (typeof given.value === "string" ? given.value : JSON.stringify(given.value));
      if (!textOf(result).startsWith(shown)) expect(await readAll(wire, handleOf(result), { bound })).toBe(shown);
      const handle = result.structuredContent?._more?.handle;
      const data = handle ? await readAll(wire, handle, { bound }) : JSON.stringify(result.structuredContent);
      if (given.content) expect(data).toBe(JSON.stringify(given.value));
    };
    await fc.assert(fc.asyncProperty(input, check), {
      seed: Number(process.env.SEED ?? 1),
      numRuns: Number(process.env.RUNS ?? 25),
    });
  });

  test("holds no secret, whole or in part", async () => {
    const key = "sk-0123456789abcdef";
    const wire = await connect(project.server, { env: { RESULTS_KEY: key } });
    const result = await wire.call("give", { value: key.repeat(1000) });
    expect(textOf(result)).not.toContain("sk-");
    expect(await readAll(wire, handleOf(result))).toBe("[secret]".repeat(1000));
  });
});

describe("the bound", () => {
  test.for([
    [[], "5000"],
    [["--max-result-bytes", "9000"], "5000"],
    [["--max-result-bytes", "300"], "300"],
    [["--max-result-bytes", "0"], "undefined"],
  ])("under %j is %s for a tool with its own", async ([args, bound]) => {
    const wire = await connect(project.server, { args });
    expect(textOf(await wire.call("tell-bound"))).toBe(bound);
    expect((await wire.toolNames()).includes("read_result")).toBe(bound !== "undefined");
  });

  test.for(["10", "1k", "-5"])("cannot be %s", (text) => {
    const { status, stderr } = run(project.server, ["--stdio", `--max-result-bytes=${text}`]);
    expect([status, stderr]).toEqual([2, expect.stringContaining("at least 256")]);
  });

  test("holds neither for the command line nor for an example", () => {
    expect(JSON.parse(run(project.server, ["list-rows", "--count", "500", "--json"]).stdout).rows).toHaveLength(500);
    const { status, stdout } = toolwright(["test", "--dir", project.dir]);
    expect(status, stdout).toBe(0);
  });

  test("makes fs-read-file give pages that need no cut", async () => {
    const text = 'A "line" with\ttabs, é and 😀.\n'.repeat(500);
    const cwd = makeFolder({ "a.txt": text });
    const wire = await connect(BUNDLED_SERVER, { args: ["--workspace", cwd, "--max-result-bytes", "2000"] });
    let read = "";
    for (let offset = 0; offset !== undefined; ) {
      const page = expectWithin(await wire.call("fs-read-file", { path: "a.txt", offset })).structuredContent;
      expect(page._more).toBeUndefined();
      [read, offset] = [read + page.text, page.next_offset];
    }
    expect(read).toBe(text);
  });

  test("leaves a user's tool and field their names, and lets a backend bring more than it would send whole", async () => {
    const rows = Array.from({ length: 30_000 }, (_, id) => ({ id, name: "n".repeat(50) }));
    const api = await mockApi((_request, response) => sendJson(response, rows));
    const tools = {
      read_result: { description: "Mine.", hints: ["additive"], http: { method: "POST", url: api.url } },
    };
    const { server } = await build({ "specs/a.yaml": JSON.stringify({ server: { maxResult: BOUND }, tools }) });
    const wire = await connect(server, { env: { no_proxy: "*" } });
    expect(await wire.toolNames()).toEqual(["read_result", "read_result_2"]);
    const result = expectWithin(await wire.call("read_result"));
    expect([result.isError, JSON.parse(result.content[0].text)[3]]).toEqual([undefined, rows[3]]);
    expect(await readAll(wire, handleOf(result), { pointer: "/29999/id", tool: "read_result_2" })).toBe("29999");

    const own = await callChecked(await connect(project.server), "give-own-more", {
      value: { _more: true, text: "t".repeat(5000) },
    });
    expect(own.structuredContent).toMatchObject({ _more: true, _more_2: { bytes: 5024 } });
  });
});

describe("a kept result", () => {
  const as = (url, caller, options) => dial(url, { revision: STATELESS, ...options, headers: { "x-caller": caller } });
  const keep = async (wire, count = 500) => handleOf(await wire.call("list-rows", { count }));
  const codeOf = async (wire, handle) => errorCodeOf(await wire.call("read_result", { handle }));

  test("is its caller's, needs its tool's scopes, and expires", async () => {
    const { url } = forThisTest(await listen(project.server, "http", ["--result-ttl", "2"]));
    const [ada, bo, weak] = await Promise.all(["ada rows", "bo rows", "ada"].map((caller) => as(url, caller)));
    const handle = await keep(ada);
    expect(await codeOf(ada, handle)).toBeUndefined();
    expect(await codeOf(bo, handle)).toBe("expired");
    await expect(codeOf(weak, handle)).rejects.toThrow("scopes: rows");
    await expect.poll(() => codeOf(ada, handle), { timeout: 10_000 }).toBe("expired");
  });

  test("gives way to newer ones of the caller who has most, and one too large to keep says so", async () => {
    const { url } = forThisTest(await listen(project.server, "http", ["--max-kept-bytes", "100000"]));
    const [ada, bo] = await Promise.all(["ada rows", "bo rows"].map((caller) => as(url, caller)));
    const [adas, ...bos] = [await keep(ada)];
    for (let count = 0; count < 8; count++) bos.push(await keep(bo));
    expect([await codeOf(ada, adas), await codeOf(bo, bos[0]), await codeOf(bo, bos[7])]).toEqual([
      undefined,
      "expired",
      undefined,
    ]);
    const huge = await ada.call("import-rows", { count: 5000 });
    expect([huge.isError, textOf(huge)]).toEqual([undefined, expect.stringContaining("--max-kept-bytes")]);
    expect(await codeOf(ada, handleOf(huge))).toBe("too-large");
  });

  test("is not pushed out by another caller's larger one", async () => {
    const size = bytes(JSON.stringify(listRows({ count: 5000 })));
    const { url } = forThisTest(await listen(project.server, "http", ["--max-kept-bytes", String(size + 5000)]));
    const [ada, bo] = await Promise.all(["ada rows", "bo rows"].map((caller) => as(url, caller)));
    const bos = await keep(bo);
    expect([await codeOf(ada, await keep(ada, 5000)), await codeOf(bo, bos)]).toEqual(["too-large", undefined]);
    expect(await codeOf(bo, await keep(bo, 5000))).toBeUndefined();
  });

  test("is fetched whole by a server that has this one as its upstream, or else reported as lost", async () => {
    const { server } = await build({
      "specs/a.yaml": `upstreams:
  rows: { command: ${JSON.stringify([process.execPath, project.server])} }
tools:
  rows: { description: A tool., hints: [read-only], input: { count: integer }, upstream: rows/list-rows }`,
    });
    const wire = await connect(server, { args: ["--max-message-bytes", "100000"] });
    expect(await wire.data("rows", { count: 500 })).toEqual(listRows({ count: 500 }));
    const lost = await wire.call("rows", { count: 5000 });
    expect([errorCodeOf(lost), textOf(lost)]).toEqual(["result-lost", expect.stringContaining("--max-message-bytes")]);
  });

  test.runIf(hasRedis)("is read on another replica, a task's too, and leaves Redis when it gives way", async () => {
    const redis = await startRedis();
    const args = ["--redis", redis.url, "--max-kept-bytes", "50000"];
    const [a, b] = await Promise.all([1, 2].map(async () => forThisTest(await listen(project.server, "http", args))));
    const [atA, atB] = await Promise.all([a, b].map(({ url }) => as(url, "ada rows", WITH_TASKS)));
    const whole = JSON.stringify(listRows({ count: 500 }));
    const { result } = await reach(atA, await atA.call("import-rows", { count: 500 }), "completed");
    for (const wire of [atA, atB]) expect(await readAll(wire, handleOf(expectWithin(result)))).toBe(whole);
    expect(await readAll(atB, await keep(atA))).toBe(whole);
    expect(await codeOf(await as(b.url, "bo rows"), await keep(atA))).toBe("expired");
    for (let count = 0; count < 6; count++) await keep(atA);
    const client = new Redis(redis.url);
    expect((await client.keys("*:result:*").finally(() => client.disconnect())).length).toBeLessThanOrEqual(3);
  });

  test.for([
    [{ pointer: "/rows/500" }, '"/rows" has no "500". It is a list of 500'],
    [{ pointer: "/row" }, 'Its members are: "rows", "total", "next".'],
    [{ pointer: "rows" }, "must start with a slash"],
    [{ offset: 1e6 }, "past the end"],
    [{ offset: -1 }, "whole number"],
    [{ handle: "made-up" }, "has expired, or never existed"],
    [{ page: 2 }, 'no argument "page"'],
  ])("refuses %j", async ([args, message]) => {
    const wire = await connect(project.server);
    const result = await wire.call("read_result", { handle: await keep(wire), ...args });
    expect([result.isError, textOf(result)]).toEqual([true, expect.stringContaining(message)]);
  });

  test("is read under --search, in either way", async () => {
    const wire = await connect(project.server, { args: ["--search", "--compat", "openai"] });
    expect(await wire.toolNames()).toEqual(["find_tools", "call_read_only_tool", "call_tool", "read_result"]);
    const handle = handleOf(await wire.call("call_read_only_tool", { name: "list-rows", arguments: { count: 500 } }));
    const args = { handle, pointer: "/total", offset: null };
    expect(await wire.data("read_result", args)).toEqual({ text: "500" });
    expect(await wire.data("call_read_only_tool", { name: "read_result", arguments: args })).toEqual({ text: "500" });
  });

  test.for(["stdio", "the SDK adapter"])("is fetched by the typed client, over %s", async (way) => {
    const generated = (name) => import(path.join(project.dir, "generated", name));
    const client = forThisTest(new Client(INFO));
    if (way === "stdio")
      await client.connect(new StdioClientTransport({ command: process.execPath, args: [project.server] }));
    else {
      const [server, [near, far]] = [new McpServer(INFO), InMemoryTransport.createLinkedPair()];
      forThisTest((await generated("sdk.ts")).register(server));
      await Promise.all([server.connect(far), client.connect(near)]);
    }
    // From here on, the client checks results against their schemas.
    await client.listTools();
    expectWithin(await client.callTool({ name: "list-rows", arguments: { count: 500 } }));
    const typed = (await generated("client.ts")).createClient(client);
    expect(await typed.listRows({ count: 500 })).toEqual(listRows({ count: 500 }));
    expect((await typed.give({ content: ["a".repeat(3000), "b"] })).content.map(({ text }) => text.length)).toEqual([
      3000, 1,
    ]);
    const failure = { message: "e".repeat(3000), code: "given", data: "d".repeat(3000) };
    await expect(typed.give({ error: failure.message, value: failure.data })).rejects.toMatchObject(failure);
  });
});
