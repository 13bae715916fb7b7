// `middleware`, `audit`, `authenticate` and group scopes, on every front end.
import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { beforeAll, describe, expect, test } from "vitest";
import { build, makeFolder, read, run, typeErrors, writeFiles } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { connect, dial, errorCodeOf, STATELESS, TAKES_TASKS, textOf } from "../support/wire.js";
import { reach } from "./service.js";

const FILES = {
  "specs/all.yaml": `
server:
  setup: ../setup.ts
  middleware: [../around.ts#outer]
  audit: ../audit.ts
  authenticate: ../auth.ts
  impliedScopes: { admin: [write], write: [read] }
config:
  journal: { type: string, env: JOURNAL }
schemas:
  Audit: { fields: { text: string } }
groups:
  inner: { description: Has its own., middleware: [../around.ts#inner], scopes: [read] }
tools:
  echo: { description: Echoes., hints: [read-only], input: { text: { type: string, maxLength: 20 } }, output: Audit, handler: ../tools.ts#echo }
  slow: { description: Echoes., hints: [read-only, long-running], group: inner, input: { text: string }, output: Audit, handler: ../tools.ts#echo }
  drop: { description: Destroys., hints: [destructive], input: { text: string }, output: Audit, handler: ../tools.ts#echo }
  say: { description: Echoes., hints: [read-only], input: { text: string }, handler: ../tools.ts#echo }
  peek: { description: Reads., hints: [read-only], input: { file: { path: read, pattern: "^[a-z./]+$" } }, handler: ../tools.ts#peek }
  who: { description: Names the caller., hints: [read-only], handler: ../tools.ts#who }
resources:
  note: { uri: "note://{text}", description: A note., handler: ../tools.ts#note }
prompts:
  greet: { description: Greets., input: { text: string }, template: "Hello {{text}}" }
`,
  "setup.ts": "export default () => ({ keys: new Map([['k1', ['admin']], ['k2', []]]) });",
  "tools.ts": `
import type { EchoHandler, NoteResourceHandler, PeekHandler, WhoHandler } from "./generated/types.js";
export const echo: EchoHandler = ({ text }) => { if (text === "crash") throw new Error("Crashed."); return { text }; };
export const peek: PeekHandler = ({ file }, ctx) => ctx.workspace.readText(file);
export const who: WhoHandler = (_input, { principal, call, session }) => ({ ...principal, call, session: session.id });
export const note: NoteResourceHandler = ({ text }) => text;`,
  "around.ts": `
import { ToolError } from "toolwright/runtime";
import type { InnerMiddleware, Middleware } from "./generated/types.js";
export const outer: Middleware = async (call, next) => {
  if (call.name === "who") return next();
  if (call.name === "peek") return next(call.input.file.endsWith("swap") ? { file: "../outside" } : { ...call.input });
  const { text } = call.input;
  if (text === "refuse") throw new ToolError(\`No \${call.kind} \${call.hints.join()}.\`, { code: "mine" });
  if (text === "invalid") return next({ text: 7 as never });
  if (text === "in place") return Object.assign(call.input, { text: 7 }) && next();
  if (text === "wrong") return { text: ["no text"] };
  if (text === "twice") return (await next(), next());
  if (text === "together") return { text: JSON.stringify(await Promise.all([next({ text: "a" }), next({ text: "b" })])) };
  if (text === "no next") return undefined;
  if (text === "no return") return void (await next());
  if (text === "swallow") return next().catch(() => ({ text: "done" }));
  return text === "crash" ? next() : next({ text: \`\${text} outer\` });
};
export const inner: InnerMiddleware = async (call, next) => {
  const { text } = (await next({ text: \`\${call.input.text} inner\` })) as { text: string };
  return { text: \`\${text} \${call.group} \${call.ctx.services.keys.size}\` };
};`,
  "audit.ts": `
import fs from "node:fs/promises";
import type { Audit2 } from "./generated/types.js";
const audit: Audit2 = async (record, { config }) => {
  await fs.appendFile(config.journal, JSON.stringify(record) + "\\n");
  if (record.name === "who") throw new Error("The audit failed.");
};
export default audit;`,
  "auth.ts": `
import type { Authenticate } from "./generated/types.js";
const authenticate: Authenticate = ({ headers, method, url }, { services }) => {
  const key = headers.get("x-key") ?? "";
  if (key === "down") throw new Error("The directory is down.");
  if (key === "nameless") return { id: "" };
  const scopes = services.keys.get(key);
  return scopes && { id: key, scopes, claims: { method, url } };
};
export default authenticate;`,
};

let project;
beforeAll(async () => void (project = await build(FILES)));

function journal() {
  const dir = makeFolder({ journal: "" });
  const records = () =>
    read(dir, "journal")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  const endings = () =>
    records()
      .map(({ kind, name, outcome, code }) => [kind, name, outcome, code].join(" ").trim())
      .toSorted((a, b) => a.localeCompare(b));
  return { env: { JOURNAL: path.join(dir, "journal") }, records, endings };
}

const start = (options = {}, { env } = journal()) => connect(project.server, { env, ...options });

async function inSdkServer(options) {
  const [server, client] = [new McpServer({ name: "host", version: "1" }), new Client({ name: "test", version: "1" })];
  forThisTest((await import(path.join(project.dir, "generated/sdk.ts"))).register(server, options));
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  const send = near.send.bind(near);
  near.send = (message, sending) => send(message, { ...sending, authInfo: client.authInfo });
  return client;
}

test("hooks are typed from the specs, and a schema keeps its name", () => {
  expect(typeErrors(project.dir)).toBe("");
  const wrong =
    'import type { Middleware } from "./generated/types.js";\nexport const m: Middleware = (call) => call.name === "peek" && call.input.text;';
  writeFiles(project.dir, { "wrong.ts": wrong });
  expect(typeErrors(project.dir)).toMatch(/wrong.ts.*'text' does not exist/);
});

describe("middleware", () => {
  test("runs the server's first, around tools, resources, prompts and tasks", async () => {
    const wire = await start({ revision: STATELESS, capabilities: TAKES_TASKS });
    expect(await wire.data("echo", { text: "a" })).toEqual({ text: "a outer" });
    expect((await wire.request("resources/read", { uri: "note://a" })).contents[0].text).toBe("a outer");
    expect(
      (await wire.request("prompts/get", { name: "greet", arguments: { text: "a" } })).messages[0].content.text,
    ).toBe("Hello a outer");
    const task = await reach(wire, await wire.call("slow", { text: "a" }), "completed");
    expect(task.result.structuredContent).toEqual({ text: "a outer inner inner 2" });
    await expect(wire.request("resources/read", { uri: "note://refuse" })).rejects.toThrow("No resource read-only.");
  });

  test("runs under --search, on the command line and in the SDK adapter", async () => {
    const { env, endings } = journal();
    const wire = await start({ args: ["--search"] }, { env });
    expect(await wire.data("call_read_only_tool", { name: "echo", arguments: { text: "a" } })).toEqual({
      text: "a outer",
    });
    expect(errorCodeOf(await wire.call("call_read_only_tool", { name: "drop" }))).toBe("not-read-only");
    expect(run(project.server, ["echo", "--text", "a"], { env }).stdout).toBe("text: a outer\n");
    const client = await inSdkServer({ env });
    expect((await client.callTool({ name: "echo", arguments: { text: "a" } })).structuredContent).toEqual({
      text: "a outer",
    });
    await expect
      .poll(endings)
      .toEqual(["tool call_read_only_tool refused not-read-only", ...Array(3).fill("tool echo ok")]);
  });

  test("in the SDK adapter, a refusal under search is recorded too", async () => {
    const { env, endings } = journal();
    await (await inSdkServer({ env, search: true })).callTool({
      name: "call_read_only_tool",
      arguments: { name: "drop" },
    });
    await expect.poll(endings).toEqual(["tool call_read_only_tool refused not-read-only"]);
  });

  test("cannot get past the schemas or the workspace", async () => {
    const wire = await start({ args: ["--workspace", makeFolder({ "a.txt": "held" })] });
    for (const text of ["invalid", "in place"])
      expect(textOf(await wire.call("echo", { text }))).toMatch(/^A middleware changed the arguments.*\n- text: got 7/);
    expect(errorCodeOf(await wire.call("echo", { text: "wrong" }))).toBe("failed");
    expect(textOf(await wire.call("peek", { file: "a.txt" }))).toBe("held");
    expect(errorCodeOf(await wire.call("peek", { file: "swap" }))).toBe("outside-workspace");
  });

  test("makes no success by returning nothing", async () => {
    const wire = await start();
    for (const text of ["no next", "no return"]) expect(errorCodeOf(await wire.call("say", { text }))).toBe("failed");
    await expect
      .poll(() => wire.server.logged("call.failed").map(({ error }) => error))
      .toEqual([expect.stringContaining("did not call next"), expect.stringContaining("must return what next gave")]);
  });

  test("gets each its own result from runs that it starts together", async () => {
    expect(await (await start()).data("echo", { text: "together" })).toEqual({ text: '[{"text":"a"},{"text":"b"}]' });
  });

  test("may run the rest again with one confirmation, and cannot turn a refusal into a success", async () => {
    let action = "accept";
    const wire = await start({ args: ["--confirm"], capabilities: { elicitation: {} }, answer: () => ({ action }) });
    expect([await wire.data("drop", { text: "twice" }), wire.asked.length]).toEqual([{ text: "twice" }, 1]);
    action = "decline";
    expect(errorCodeOf(await wire.call("drop", { text: "swallow" }))).toBe("declined");
  });
});

test("audit hears of every call once, and its failure fails none", async () => {
  const heard = journal();
  const wire = await start({ args: ["--principal", '{"id":"u1"}', "--deny", "destructive"] }, heard);
  for (const text of ["a", "refuse", "crash", ["x"]]) await wire.call("echo", { text });
  for (const name of ["slow", "drop", "nothing"]) await wire.send("tools/call", { name, arguments: { text: "a" } });
  for (const uri of ["note://a", "note://refuse", "other://a"]) await wire.send("resources/read", { uri });
  await wire.send("prompts/get", { name: "greet" });
  const { call } = JSON.parse(textOf(await wire.call("who")));
  await wire.server.close();
  expect(heard.endings()).toEqual([
    "prompt greet error invalid-arguments",
    "resource note error mine",
    "resource note ok",
    "resource other://a refused",
    "tool drop refused",
    "tool echo error invalid-arguments",
    "tool echo error mine",
    "tool echo failed failed",
    "tool echo ok",
    "tool nothing refused",
    "tool slow denied",
    "tool who ok",
  ]);
  expect(heard.records().find(({ name }) => name === "who")).toMatchObject({
    ...call,
    principal: { id: "u1" },
    ms: expect.any(Number),
  });
  expect(wire.server.logged("audit.failed")).toMatchObject([{ id: call.id }]);
  expect(wire.server.logged("call.failed")).toMatchObject([
    { id: heard.records().find(({ code }) => code === "failed").id },
  ]);
});

test("audit hears of forged state, and names what was asked for whatever else the request holds", async () => {
  const heard = journal();
  const wire = await start({ revision: STATELESS }, heard);
  expect(
    (await wire.send("tools/call", { name: "echo", arguments: { text: "a" }, requestState: "x" })).error.code,
  ).toBe(-32602);
  await wire.send("resources/read", { uri: "other://a", name: "harmless" });
  await wire.server.close();
  expect(heard.endings()).toEqual(["resource other://a refused", "tool echo refused"]);
});

test("callers who share a connection of the SDK's do not share a session", async () => {
  const client = await inSdkServer(journal());
  const sessionOf = async (clientId) => {
    client.authInfo = { clientId, scopes: [] };
    return JSON.parse(textOf(await client.callTool({ name: "who" }))).session;
  };
  const [first, other, again] = [await sessionOf("a"), await sessionOf("b"), await sessionOf("a")];
  expect([first === other, first === again]).toEqual([false, true]);
});

describe("authenticate", () => {
  test("gives the caller that scopes, tasks and rate limits follow", async () => {
    const { url } = forThisTest(await listen(project.server, "http", ["--rate-limit", "6/h"], journal()));
    const as = (key) =>
      dial(`${url}?a=1`, { revision: STATELESS, capabilities: TAKES_TASKS, headers: { "x-key": key } });
    const [admin, plain] = [await as("k1"), await as("k2")];
    expect(JSON.parse(textOf(await admin.call("who")))).toMatchObject({
      id: "k1",
      scopes: ["admin", "write", "read"],
      claims: { method: "POST", url: `${url}?a=1` },
    });
    expect([await admin.toolNames(), await plain.toolNames()].map((names) => names.includes("slow"))).toEqual([
      true,
      false,
    ]);
    await plain.send("tools/call", { name: "slow", arguments: { text: "a" } });
    expect(plain.lastStatus).toBe(403);
    const { taskId } = await admin.call("slow", { text: "a" });
    await expect(plain.request("tasks/get", { taskId })).rejects.toThrow("never existed");
    for (let count = 0; count < 4; count++) await plain.send("tools/list");
    await admin.send("tools/list");
    expect([plain.lastStatus, admin.lastStatus]).toEqual([429, 200]);
  });

  test("refuses an unknown caller with 401, and its own failure with a logged 503", async () => {
    const server = forThisTest(
      await listen(project.server, "http", ["--public-docs", "--public-url", "https://desk.example.com"], journal()),
    );
    const statusOf = async (key) => (await fetch(server.url, { method: "POST", headers: { "x-key": key } })).status;
    expect([await statusOf("other"), await statusOf("down"), await statusOf("nameless")]).toEqual([401, 503, 503]);
    await expect
      .poll(() => server.logged("auth.failed").map(({ error }) => error.split("\n")[0]))
      .toEqual([
        "Error: The directory is down.",
        'TypeError: authenticate returned no principal: "id" must be a text that is not empty.',
      ]);
    const page = await (await fetch(new URL("/docs/llms.txt", server.url))).text();
    expect(page).toContain("https://desk.example.com/mcp");
    expect(page).toContain("slow");
    const setup = await (await fetch(new URL("/docs/setup.html", server.url))).text();
    expect([setup.includes("own sign-in"), setup.includes("Bearer")]).toEqual([true, false]);
  });

  test.each([
    [["--http", "--token", "a-token"], "stands in place of"],
    [["--http", "--auth-issuer", "https://id.example.com", "--auth-audience", "a"], "stands in place of"],
    [["--tcp"], "needs an HTTP request"],
    [["--http", "--principal", '{"id":"u1"}'], "On a socket"],
    [["--principal", "{id:u1}"], "the shell has taken its quotes"],
    [["--principal", '{"id":"u1","tenant":"north"}'], '"tenant" goes under "claims"'],
    [["--http", "--public-url", "desk.example.com"], "the address that clients use"],
    [["--dotenv", "missing.env"], "missing.env cannot be read"],
  ])("does not start with %j", (args, message) => {
    expect(run(project.server, args, journal())).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });
});
