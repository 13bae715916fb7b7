import { once } from "node:events";
import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import express from "express";
import { beforeAll, describe, expect, test } from "vitest";
import { answer } from "../fixtures/numbers/answer.mjs";
import { hasRedis, startRedis } from "../service/programs.js";
import { hasPostgres, hasSqlite, openSqlite, sqlProject } from "../sql/support.js";
import { mockApi } from "../support/mock-api.js";
import { startPostgres } from "../support/postgres.mjs";
import { BUNDLED_SERVER, build, copyOf, makeFolder, run } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { connect, HANDSHAKE, STATELESS, statelessMeta, TAKES_TASKS, textOf } from "../support/wire.js";

const BIG = "9007199254740993";
const REPLIED = "9007199254740995";

let project;
beforeAll(async () => void (project = await build(copyOf("test/fixtures/numbers"))));

/** A caller whose arguments and replies are text, as no JSON of this process could hold them. */
async function rawCaller(server, options) {
  const wire = await connect(server, options);
  let output = "";
  wire.server.child.stdout.on("data", (chunk) => (output += chunk));
  return async (name, json) => {
    output = "";
    wire.write = async (message) => wire.writeRaw(JSON.stringify(message).replace('"ARGUMENTS"', json));
    const result = await wire.call(name, "ARGUMENTS");
    return { ...result, text: textOf(result), raw: output };
  };
}

async function startApi(type = "application/json") {
  const api = await mockApi(({ url, method, body }, response) => {
    const json = url !== "/mcp" ? `{"id":${REPLIED}}` : method === "POST" ? answer(body) : undefined;
    if (!json) return response.writeHead(method === "POST" ? 202 : 405).end();
    const isStream = url === "/mcp" && type === "text/event-stream";
    response.writeHead(200, { "content-type": isStream ? type : "application/json" });
    const whole = isStream ? `event: message\ndata: ${json}\n\n` : json;
    const middle = whole.indexOf(REPLIED) + 8;
    response.write(whole.slice(0, middle), () => setTimeout(() => response.end(whole.slice(middle)), 5));
  });
  return Object.assign(api, { env: { BASE: api.url, NUMBERS_KEY: "a-secret-key", no_proxy: "*" } });
}

describe("a big integer", () => {
  const given = `{"id":${BIG},"others":["${BIG}",9007199254740992,-9223372036854775807,7],"free":{"a":[${BIG}],"b":"${BIG}"}}`;
  const sent = given.replace(`["${BIG}"`, `[${BIG}`);

  test.for([HANDSHAKE, STATELESS])("reaches an API as its digits, and comes back so, under %s", async (revision) => {
    const api = await startApi();
    const call = await rawCaller(project.server, { env: api.env, revision });
    const { text, raw } = await call("request", given);
    expect(api.last.url).toBe(`/things/${BIG}?other=${BIG}&other=9007199254740992&other=-9223372036854775807&other=7`);
    expect(api.last.body).toBe(sent);
    expect(text).toBe(`{"id":${REPLIED}}`);
    expect(raw).toContain(`"structuredContent":{"id":${REPLIED}}`);
    await call("request", `{"id":"${BIG}","others":"[${BIG}]"}`);
    expect(api.last.body).toBe(`{"id":${BIG},"others":[${BIG}]}`);
  });

  test.for([
    ["echo", "application/json"],
    ["near", "application/json"],
    ["far", "application/json"],
    ["far", "text/event-stream"],
  ])("passes to and from the backend of %s (%s)", async ([tool, type]) => {
    const call = await rawCaller(project.server, { env: (await startApi(type)).env });
    const { structuredContent, text, raw } = await call(tool, given);
    expect(structuredContent?.sent, text).toContain(sent);
    expect(raw).toContain(`"structuredContent":{"id":${REPLIED},`);
    // The reply is copied to mask the secret.
    expect((await call(tool, `{"id":1,"free":"a-secret-key"}`)).raw).toContain(`"structuredContent":{"id":${REPLIED},`);
  });

  test("passes through the gateway", async () => {
    const mcpServers = { peer: { command: process.execPath, args: [path.join(project.dir, "peer.mjs")] } };
    const config = path.join(makeFolder({ "mcp.json": JSON.stringify({ mcpServers }) }), "mcp.json");
    const call = await rawCaller(BUNDLED_SERVER, { args: ["--gateway-config", config] });
    const { structuredContent } = await call("mcp__call", `{"server":"peer","tool":"echo","args":${given}}`);
    expect(structuredContent.structured_content).toEqual({ id: REPLIED, sent: expect.stringContaining(given) });
  });

  test("reaches a program, from a client, under --search and from the command line", async () => {
    const call = await rawCaller(project.server, { args: ["--search"] });
    for (const args of [`{"id":${BIG}}`, `{"id":${BIG}.0}`, `"{\\"id\\":${BIG}}"`])
      expect((await call("call_read_only_tool", `{"name":"program","arguments":${args}}`)).text.trim()).toBe(BIG);
    expect(run(project.server, ["program", "--id", BIG]).stdout.trim()).toBe(BIG);
    expect(run(project.server, ["program", "--input", "-"], { input: `{"id":${BIG}}` }).stdout.trim()).toBe(BIG);
  });

  test("is still held to its schema", async () => {
    const call = await rawCaller(project.server);
    expect((await call("echo", `{"id":10000000000000000001}`)).text).toContain("expected at most 10000000000000000000");
    expect((await call("echo", `{"id":1,"others":[${BIG},"${BIG}"]}`)).isError).toBe(true);
    const { text } = await call("echo", `{"id":${BIG},"other":1}`);
    expect([text.includes('Did you mean "others"'), text.includes("id:")]).toEqual([true, false]);
  });

  test.for([
    [`{"id":${BIG}}`, `id: got ${BIG}, which this tool would round`],
    [`{"id":"${BIG}"}`, "which this tool would round"],
    [`{"amount":${BIG}}`, "which this tool would round"],
    ['{"amount":"0.1000000000000000055511"}', "expected a number"],
    [`{"either":${BIG},"free":[${BIG}]}`, `{"either":"${BIG}","free":["${BIG}"]}`],
    [
      '{"id":10000000000000000,"amount":1000000000000000000000000,"free":1e300}',
      '{"id":10000000000000000,"amount":1e+24,"free":1e+300}',
    ],
  ])("in %s gives a handler no rounded number", async ([json, expected]) => {
    expect((await (await rawCaller(project.server))("handler", json)).text).toContain(expected);
  });

  test("stays a number in a result that is cut", async () => {
    const call = await rawCaller(project.server);
    expect((await call("give", '{"count":1}')).raw).toContain(`"structuredContent":{"result":[${BIG}]}`);
    const { raw, structuredContent } = await call("give", '{"count":500}');
    expect(raw).toContain(`"structuredContent":{"result":[${BIG},${REPLIED},`);
    const page = await call("read_result", JSON.stringify({ handle: structuredContent._more.handle }));
    expect(page.structuredContent.text).toContain(`{"result":[${BIG},${REPLIED},`);
  });

  test.runIf(hasRedis)("stays one in a queued task", async () => {
    const api = await startApi();
    const { url } = forThisTest(await listen(project.server, "http", ["--redis", (await startRedis()).url], api));
    const post = async (method, name, params) => {
      const body = `{"jsonrpc":"2.0","id":1,"method":"${method}","params":{${params},"_meta":${JSON.stringify(statelessMeta(TAKES_TASKS))}}}`;
      const headers = {
        "content-type": "application/json",
        "mcp-protocol-version": STATELESS,
        "mcp-method": method,
        "mcp-name": name,
      };
      return (await fetch(url, { method: "POST", headers, body })).text();
    };
    const { taskId } = JSON.parse(await post("tools/call", "request", `"name":"request","arguments":${given}`)).result;
    await expect
      .poll(() => post("tasks/get", taskId, `"taskId":"${taskId}"`), { timeout: 15_000 })
      .toContain(`"structuredContent":{"id":${REPLIED}}`);
    expect(api.last.body).toBe(sent);
  });

  test("must come as a string where the SDK has parsed the message", async () => {
    const [server, [near, far]] = [new McpServer({ name: "a", version: "1" }), InMemoryTransport.createLinkedPair()];
    forThisTest((await import(path.join(project.dir, "generated/sdk.ts"))).register(server));
    const client = forThisTest(new Client({ name: "a", version: "1" }));
    await Promise.all([server.connect(far), client.connect(near)]);
    const call = async (id) => textOf(await client.callTool({ name: "program", arguments: { id } })).trim();
    expect(await call(Number(BIG))).toContain("Send its digits as a string.");
    expect(await call(BIG)).toBe(BIG);
  });

  test("must come as a string behind a parser of Express", async () => {
    const server = (await import(path.join(project.dir, "generated/server.ts"))).createServer({
      env: { ...process.env, MCP_LOG_LEVEL: "warn" },
    });
    const listener = express().use(express.json()).all("/mcp", server.handleRequest).listen(0, "127.0.0.1");
    forThisTest({ close: () => (listener.close().closeAllConnections(), server.stop()) });
    await once(listener, "listening");
    const call = async (name, json) => {
      const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}","arguments":${json}}}`;
      const init = { method: "POST", headers: { "content-type": "application/json" }, body };
      return textOf(
        (await (await fetch(`http://127.0.0.1:${listener.address().port}/mcp`, init)).json()).result,
      ).trim();
    };
    expect(await call("program", `{"id":${BIG}}`)).toContain("Send its digits as a string.");
    expect(await call("program", `{"id":"${BIG}"}`)).toBe(BIG);
    expect(await call("handler", '{"amount":1e30}')).toBe('{"amount":1e+30}');
  });

  test.for([
    ["sqlite", hasSqlite],
    ["postgres", hasPostgres],
  ])("finds its own row in %s", async ([engine, canRun], { skip }) => {
    skip(!canRun);
    const sql = {
      query: `select id from (select ${BIG} as id union all select 9007199254740992 union all select 1152921504606847000) as things where id = {id}`,
      returns: "row",
    };
    const { server, dir } = await build(
      sqlProject(engine, undefined, { find: { input: { id: "integer" }, output: { id: "integer" }, sql } }),
    );
    const file = path.join(dir, "a.db");
    if (engine === "sqlite") openSqlite(file).close();
    const DATABASE_URL = engine === "sqlite" ? file : forThisTest(await startPostgres("select 1")).url;
    const call = await rawCaller(server, { env: { DATABASE_URL } });
    for (const id of [BIG, `"${BIG}"`, "1152921504606847000"])
      expect((await call("find", `{"id":${id}}`)).text).toBe(`{"id":${id.replaceAll('"', "")}}`);
    expect((await call("find", `{"id":${BIG}${BIG}}`)).text).toMatch(/64 bits|out of range/);
  });
});

test.for(["text", "data", "error"])("half a surrogate pair in %s is sent as U+FFFD", async (as) => {
  const wire = await connect(project.server);
  await wire.request("logging/setLevel", { level: "debug" });
  const result = await wire.call("half", { as });
  const mended = "\ufffd \\ud83d 😀";
  expect(result.content[0].text).toBe(as === "data" ? JSON.stringify({ text: mended }) : mended);
  expect(result.structuredContent?.text).toBe(as === "data" ? mended : undefined);
  expect(wire.notifications("message")).toMatchObject([{ data: mended }]);
});
