import path from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { describe, expect, test } from "vitest";
import { makeFolder } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { connect, textOf } from "../support/wire.js";
import { agreeable, useSampler } from "./sampler.js";

const sampler = useSampler();
const INFO = { name: "test", version: "1" };
const capabilities = { elicitation: {} };
const generated = (name) => import(path.join(sampler.dir, "generated", name));

function oldClient() {
  const client = forThisTest(new OldClient(INFO, { capabilities }));
  client.setRequestHandler(ElicitRequestSchema, ({ method }) => agreeable(method));
  return client;
}

function newClient() {
  const client = forThisTest(new Client(INFO, { capabilities, versionNegotiation: { mode: { pin: "2026-07-28" } } }));
  client.setRequestHandler("elicitation/create", ({ method }) => agreeable(method));
  return client;
}

const stdio = (Transport) => async (args) =>
  new Transport({ command: process.execPath, args: [sampler.server, ...args], stderr: "ignore" });
const http = (Transport) => async (args) =>
  new Transport(new URL(forThisTest(await listen(sampler.server, "http", args)).url));

describe.for([
  ["@modelcontextprotocol/sdk on stdio", oldClient, stdio(OldStdio)],
  ["@modelcontextprotocol/sdk on HTTP", oldClient, http(OldHttp)],
  ["@modelcontextprotocol/client on stdio", newClient, stdio(StdioClientTransport)],
  ["@modelcontextprotocol/client on HTTP", newClient, http(StreamableHTTPClientTransport)],
])("%s", ([, makeClient, makeTransport]) => {
  async function open() {
    const transport = await makeTransport(["--workspace", makeFolder()]);
    const client = makeClient();
    await client.connect(transport);
    // A client checks results against the schemas that it has listed.
    await client.listTools();
    return client;
  }

  test("calls tools, sees errors, answers questions, and reads resources and prompts", async () => {
    const client = await open();
    const failed = await client.callTool({ name: "fail", arguments: { how: "expected" } });
    expect([failed.isError, failed.structuredContent]).toEqual([true, undefined]);
    expect(textOf(failed)).toContain("No such shelf.");
    expect(textOf(await client.callTool({ name: "interview" }))).toBe("Ada is 36.");
    expect((await client.readResource({ uri: "sampler://motto" })).contents[0].text).toBe("Measure twice.");
    expect((await client.getPrompt({ name: "review", arguments: { code: "x" } })).messages).toHaveLength(1);
  });

  test("is wrapped by generated/client.ts", async () => {
    const tools = (await generated("client.ts")).createClient(await open());
    expect(await tools.add({ a: 1, b: 2 })).toEqual({ sum: 3 });
    expect(await tools.giveList()).toEqual(["a", "b"]);
    expect((await tools.fetchNews()).text).toBe("No news.");
    expect(await tools.count({ session: (await tools.startCounting()).session })).toEqual({ count: 2 });
    expect(await tools.exportRows({ outputFile: "rows" })).toEqual({ outputFile: { path: "rows", size: 16 } });
    await expect(tools.fail({ how: "expected" })).rejects.toMatchObject({
      message: "No such shelf.",
      code: "no-shelf",
      data: { tried: 3 },
    });
    expect(tools.reset).toBeUndefined();
    await expect(tools.wait({ ms: 600_000 }, { timeout: 50 })).rejects.toThrow(/timed out/i);
  });
});

test("generated/sdk.ts adds the tools beside an McpServer's own, through the same pipeline", async () => {
  const server = new McpServer(INFO);
  server.registerTool("own", {}, () => ({ content: [{ type: "text", text: "mine" }] }));
  forThisTest((await generated("sdk.ts")).register(server, { deny: ["open-world"] }));
  const client = oldClient();
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);

  const [own, ...added] = (await client.listTools()).tools;
  const { tools } = await (await connect(sampler.server, { args: ["--deny", "open-world"] })).request("tools/list");
  expect(own.name).toBe("own");
  expect(added).toMatchObject(tools);
  const withoutDialect = (listed) => listed.map(({ inputSchema }) => ({ ...inputSchema, $schema: undefined }));
  expect(withoutDialect(added)).toEqual(withoutDialect(tools));
  expect(textOf(await client.callTool({ name: "own" }))).toBe("mine");
  expect((await client.callTool({ name: "echo", arguments: { loud: "true" } })).structuredContent).toEqual({
    page: 1,
    loud: true,
  });
  expect((await client.callTool({ name: "echo" })).structuredContent).toEqual({ page: 1 });
  expect(textOf(await client.callTool({ name: "add", arguments: { a: 1 } }))).toContain("b: missing");
  expect(textOf(await client.callTool({ name: "interview" }))).toBe("Ada is 36.");
});

test.each([
  [{ compat: "gemini" }, ["--compat", "gemini"]],
  [{ compat: "openai" }, ["--compat", "openai"]],
  [{ search: true }, ["--search"]],
])("generated/sdk.ts applies %o as the flag does", async (options, args) => {
  const server = new McpServer(INFO);
  forThisTest((await generated("sdk.ts")).register(server, options));
  const client = oldClient();
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);

  const schemas = ({ tools }) => tools.map(({ name, inputSchema }) => ({ name, ...inputSchema, $schema: undefined }));
  expect(schemas(await client.listTools())).toEqual(
    schemas(await (await connect(sampler.server, { args })).request("tools/list")),
  );
  const call = { name: "echo", arguments: { loud: true } };
  const result = await client.callTool(options.search ? { name: "call_read_only_tool", arguments: call } : call);
  expect(result.structuredContent).toEqual({ page: 1, loud: true });
});
