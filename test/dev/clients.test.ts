import path from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, test } from "vitest";
import { isRunning } from "../support/processes.js";
import { writeFiles } from "../support/project.js";
import { forThisTest } from "../support/server.js";
import { textOf } from "../support/wire.js";
import { makeWorkshop, startHttp, TOOLWRIGHT, toolSpec, wordFile } from "./workshop.js";

const INFO = { name: "test", version: "1" };

function oldClient(options, onQuestion) {
  const client = new OldClient(INFO, options);
  client.setRequestHandler(ElicitRequestSchema, onQuestion);
  return client;
}

function newClient(options, onQuestion) {
  const client = new Client(INFO, { ...options, versionNegotiation: { mode: { pin: "2026-07-28" } } });
  client.setRequestHandler("elicitation/create", onQuestion);
  return client;
}

const stdio = (Transport) => async (dir) =>
  new Transport({ command: process.execPath, args: [TOOLWRIGHT, "dev", "--dir", dir], stderr: "ignore" });
const http = (Transport) => async (dir) => new Transport(new URL((await startHttp(dir)).url));

test.for([
  ["@modelcontextprotocol/sdk on stdio", oldClient, stdio(OldStdio)],
  ["@modelcontextprotocol/sdk on HTTP", oldClient, http(OldHttp)],
  ["@modelcontextprotocol/client on stdio", newClient, stdio(StdioClientTransport)],
  ["@modelcontextprotocol/client on HTTP", newClient, http(StreamableHTTPClientTransport)],
])("%s hears of a swap, and its calls finish where they began", async ([, makeClient, makeTransport]) => {
  const dir = makeWorkshop();
  const lists = {};
  const keep = (list) => ({ debounceMs: 0, onChanged: (_, items) => (lists[list] = items?.map(({ name }) => name)) });
  const questions = {};
  const client = makeClient(
    { capabilities: { elicitation: {} }, listChanged: { tools: keep("tools"), prompts: keep("prompts") } },
    ({ params }) =>
      new Promise(
        (resolve) => (questions[params.message] = (name) => resolve({ action: "accept", content: { name } })),
      ),
  );
  const errors = [];
  client.onerror = (error) => errors.push(error);
  await forThisTest(client).connect(await makeTransport(dir));
  const who = async () => (await client.callTool({ name: "who" })).structuredContent;
  expect((await client.listPrompts()).prompts).toEqual([]);
  await client.listTools();
  const first = await who();
  const waiting = client.callTool({ name: "wait", arguments: { file: path.join(dir, "go") } });
  const askedByOld = client.callTool({ name: "ask" });
  await expect.poll(() => questions.one).toBeDefined();

  writeFiles(dir, {
    ...wordFile("two"),
    "specs/more/added.yaml": toolSpec("added", { handler: "../../handlers/who.ts" }),
    "specs/more/prompt.yaml": "prompts:\n  greet:\n    description: Greet.\n    template: Hello.\n",
  });
  await expect.poll(() => lists).toEqual({ tools: ["added", "ask", "wait", "who"], prompts: ["greet"] });
  expect((await who()).word).toBe("two");

  // Both servers now wait for an answer to their first question.
  const askedByNew = client.callTool({ name: "ask" });
  await expect.poll(() => questions.two).toBeDefined();
  writeFiles(dir, { go: "" });
  expect(textOf(await waiting)).toBe("one");
  questions.two("new");
  expect(textOf(await askedByNew)).toMatch(/^two .*"new"/);
  questions.one("old");
  expect(textOf(await askedByOld)).toMatch(/^one .*"old"/);
  await expect.poll(() => isRunning(first.pid)).toBe(false);
  expect(errors).toEqual([]);
});
