import { execFileSync } from "node:child_process";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { ALL_CAPABILITIES, agreeable, useSampler } from "../server/sampler.js";
import { isRunning } from "../support/processes.js";
import { BUNDLED_SERVER, makeFolder, read } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { connect, dial, errorCodeOf, HANDSHAKE, STATELESS, textOf } from "../support/wire.js";
import { EVERYTHING, FILESYSTEM, gateway, node, relay, tracked } from "./servers.js";

const sampler = useSampler();
const pidsOf = ({ folder }) => read(folder, "pids").split(" ").filter(Boolean).map(Number);

/** A server of the older revisions that lists one tool a page, gains one at each call, and leaves a child behind. */
const PAGED = `
const child = require("child_process").spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { stdio: "ignore" });
const tools = ["a", "b", "c"];
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
console.log("A banner");
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const page = Number(params?.cursor ?? 0);
  if (method === "server/discover") process.exit(1);
  if (method === "initialize") send({ id, result: { protocolVersion: "2025-03-26", capabilities: { tools: { listChanged: true } }, serverInfo: { name: "paged", version: "1" } } });
  if (method === "tools/list") send({ id, result: { tools: [{ name: tools[page], inputSchema: { type: "object" } }], nextCursor: tools[page + 1] && String(page + 1) } });
  if (method === "tools/call") {
    tools.push("more" + id);
    send({ method: "notifications/tools/list_changed" });
    send({ id, result: { content: [{ type: "text", text: String(child.pid) }] } });
  }
});`;
const paged = () => node(path.join(makeFolder({ "paged.cjs": PAGED }), "paged.cjs"));

test("the group is off until it has a config or is named", async () => {
  expect(await (await connect(BUNDLED_SERVER, { args: ["--groups", "files"] })).toolNames()).not.toContain("mcp__call");
  const named = await connect(BUNDLED_SERVER, { args: ["--groups", "gateway"] });
  expect(textOf(await named.call("mcp__connect", { server: "a" }))).toContain("--gateway-config");
});

describe("with server-everything", () => {
  test("connects lazily and once, and passes on pictures, data and progress", async () => {
    const server = tracked(EVERYTHING);
    const wire = await gateway({ all: { ...server.entry, env: { PRIVATE: "a-private-value" } } });
    expect(await wire.data("mcp__servers")).toEqual({
      servers: [{ name: "all", transport: "stdio", command: process.execPath, connected: false }],
    });
    expect(pidsOf(server)).toEqual([]);
    const [image, data, env] = await Promise.all([
      relay(wire, "all", "get-tiny-image"),
      relay(wire, "all", "get-structured-content", { location: "Chicago" }),
      relay(wire, "all", "get-env"),
    ]);
    expect(pidsOf(server)).toHaveLength(1);
    expect(image.content.map((block) => block.type)).toContain("image");
    expect(data.structuredContent).toMatchObject({
      server: "all",
      is_error: false,
      structured_content: { temperature: expect.any(Number) },
    });
    expect(textOf(env)).toContain('"PRIVATE": "[secret]"');
    expect(JSON.stringify(wire.received) + wire.server.stderr).not.toContain("a-private-value");
    await relay(
      wire,
      "all",
      "trigger-long-running-operation",
      { duration: 0.3, steps: 3 },
      { _meta: { progressToken: 1 } },
    );
    expect(wire.notifications("progress")[0]).toMatchObject({ progress: 1, total: 3 });
  });

  test("a failed call returns the tool's schema, and a wrong name the nearest", async () => {
    const wire = await gateway({ all: node(EVERYTHING) });
    const failed = await relay(wire, "all", "get-sum", { a: "x" });
    expect(failed.isError).toBe(true);
    expect(JSON.parse(failed.content.at(-1).text).input_schema.required).toEqual(["a", "b"]);
    expect(failed.structuredContent).toMatchObject({
      server: "all",
      tool: "get-sum",
      content: [failed.content[0]],
      is_error: true,
      input_schema: { required: ["a", "b"] },
    });
    expect(textOf(await relay(wire, "all", "get-smu"))).toContain('Did you mean "get-sum"?');
    expect(textOf(await relay(wire, "al", "get-sum"))).toContain("The servers are: all.");
  });

  test("its instructions, resources, prompts, completions and task-only tool are in reach", async () => {
    const answer = () => ({ action: "accept", content: { interpretation: "historical" } });
    const wire = await gateway({ all: node(EVERYTHING) }, { capabilities: ALL_CAPABILITIES, answer });
    const ask = (tool, args) => wire.data(`mcp__${tool}`, { server: "all", ...args });
    const args = { topic: "bees", ambiguous: true };
    const research = relay(wire, "all", "simulate-research-query", args, { _meta: { progressToken: 1 } });
    expect(await ask("tools")).toMatchObject({
      instructions: expect.stringContaining("Everything"),
      offers: ["resources", "prompts", "completions"],
    });
    const { resources, templates } = await ask("resources");
    expect((await ask("read_resource", { uri: resources[0].uri })).contents[0].text).toMatch(/^# /);
    const uri = templates[0].uriTemplate.replace(/\{.*\}/, "7");
    expect(textOf(await wire.call("mcp__read_resource", { server: "all", uri }))).toContain("Resource 7");
    await expect(ask("read_resource", { uri: "demo://none" })).rejects.toThrow(/answered with an error.*not found/);
    expect((await ask("prompts")).prompts).toContainEqual(expect.objectContaining({ name: "args-prompt" }));
    const { messages } = await ask("get_prompt", {
      prompt: "resource-prompt",
      args: { resourceType: "Text", resourceId: 3 },
    });
    expect(messages.map(({ content }) => content.type)).toEqual(["text", "resource"]);
    const completing = { prompt: "completable-prompt", argument: "department", value: "Eng" };
    expect((await ask("complete", completing)).values).toEqual(["Engineering"]);
    expect(textOf(await research)).toContain("Research Report: bees (historical)");
    expect(wire.notifications("progress")[0].message).toContain("Gathering");
  });

  test.for([HANDSHAKE, STATELESS])("its questions reach a client of %s", async (revision) => {
    const wire = await gateway(
      { all: node(EVERYTHING) },
      { revision, capabilities: ALL_CAPABILITIES, answer: agreeable },
    );
    await wire.call("mcp__connect", { server: "all" });
    expect(textOf(await relay(wire, "all", "trigger-sampling-request", { prompt: "Rhyme" }))).toContain("a rhyme");
    expect(wire.asked).toHaveLength(1);
  });
});

describe("a server that is killed in mid-call fails that call, which is not replayed, and comes back", () => {
  test("server-everything", async () => {
    const server = tracked(EVERYTHING);
    const wire = await gateway({ all: server.entry });
    const call = relay(
      wire,
      "all",
      "trigger-long-running-operation",
      { duration: 600, steps: 6000 },
      { _meta: { progressToken: 1 } },
    );
    await expect.poll(() => wire.notifications("progress").length).toBeGreaterThan(0);
    process.kill(pidsOf(server)[0], "SIGKILL");
    expect(textOf(await call)).toMatch(/was lost.*not sent again/s);
    expect(textOf(await relay(wire, "all", "echo", { message: "again" }))).toContain("again");
  });

  test.skipIf(process.platform === "win32")("server-filesystem", async () => {
    const root = makeFolder({ "a.txt": "text" });
    execFileSync("mkfifo", [path.join(root, "pipe")]);
    const server = tracked(FILESYSTEM, root);
    const wire = await gateway({ fs: server.entry });
    const readFile = (name) => relay(wire, "fs", "read_text_file", { path: path.join(root, name) });
    await readFile("a.txt");
    const stuck = readFile("pipe");
    expect(textOf(await readFile("a.txt"))).toBe("text");
    process.kill(pidsOf(server)[0], "SIGKILL");
    expect(errorCodeOf(await stuck)).toBe("upstream-failed");
    expect(textOf(await readFile("a.txt"))).toBe("text");
  });

  test.for([
    ["a call", "wait"],
    ["a question", "interview"],
  ])("a generated server on HTTP, during %s", async ([, tool]) => {
    const first = forThisTest(await listen(sampler.server, "http", ["--token", "a-long-token"]));
    const entry = { url: `${first.url}?key=hidden`, headers: { Authorization: "Bearer a-long-token" } };
    const killThenAgree = async (method) => {
      first.child.kill("SIGKILL");
      await first.exited;
      return agreeable(method);
    };
    const wire = await gateway({ web: entry }, { capabilities: ALL_CAPABILITIES, answer: killThenAgree });
    const call = relay(wire, "web", tool, tool === "wait" ? { ms: 600_000 } : {});
    await expect.poll(() => first.stderr).toContain(tool === "wait" ? "waiting" : "services made");
    if (tool === "wait") await killThenAgree();
    expect(textOf(await call)).toContain("was lost");
    const second = forThisTest(
      await listen(sampler.server, "http", ["--token", "a-long-token", "--port", new URL(first.url).port]),
    );
    expect((await relay(wire, "web", "add", { a: 1, b: 2 })).structuredContent.structured_content).toEqual({ sum: 3 });
    expect(second.stderr).not.toContain("waiting");
    expect((await wire.data("mcp__servers")).servers).toMatchObject([
      { transport: "http", url: first.url, connected: true },
    ]);
  });
});

test.for([HANDSHAKE, STATELESS])(
  "a client of %s answers and cancels calls to a server of 2026-07-28",
  async (revision) => {
    const web = forThisTest(await listen(sampler.server, "http"));
    const wire = await gateway(
      { web: { url: web.url } },
      { revision, capabilities: ALL_CAPABILITIES, answer: agreeable },
    );
    expect(textOf(await relay(wire, "web", "interview"))).toBe("Ada is 36.");
    expect(wire.asked).toHaveLength(2);
    const request = wire.send("tools/call", {
      name: "mcp__call",
      arguments: { server: "web", tool: "wait", args: { ms: 600_000 } },
    });
    await expect.poll(() => web.stderr).toContain("waiting");
    await wire.cancel(request);
    await expect.poll(() => web.stderr).toContain("cut short");
  },
);

test("follows pages and change notices, shows connections, and stops a whole tree", async () => {
  const wire = await gateway({ paged: paged() });
  const uri = "gateway://connections";
  const connections = async () => JSON.parse((await wire.request("resources/read", { uri })).contents[0].text);
  await wire.request("resources/subscribe", { uri });
  expect(await wire.data("mcp__connect", { server: "paged" })).toEqual({ server: "paged", connected: true, tools: 3 });
  const child = Number(textOf(await relay(wire, "paged", "c")));
  await expect.poll(connections).toEqual([{ name: "paged", transport: "stdio", tools: 4 }]);
  expect((await wire.data("mcp__disconnect", { server: "paged" })).result).toBe("stopped");
  expect((await wire.data("mcp__disconnect", { server: "paged" })).result).toBe("unknown");
  await expect.poll(() => isRunning(child)).toBe(false);
  expect(await connections()).toEqual([]);
  expect(wire.notifications("resources/updated")).toHaveLength(3);
});

test("connections belong to the session, and end with it", async () => {
  const wire = await gateway({ paged: paged() }, { transport: "tcp" });
  const child = Number(textOf(await relay(wire, "paged", "a")));
  expect((await (await dial(wire.server.url)).data("mcp__servers")).servers[0].connected).toBe(false);
  wire.close();
  await expect.poll(() => isRunning(child)).toBe(false);
});

test("a server that will not start is told with its stderr and backed off, and one that hangs costs only its own calls", async () => {
  const wire = await gateway({
    broken: node("-e", 'console.error("No licence found"); process.exit(2)'),
    hangs: { ...node("-e", "setInterval(() => {}, 1000)"), timeout: 300 },
    absent: { command: "no-such-program-anywhere" },
    paged: paged(),
  });
  const hanging = relay(wire, "hangs", "a");
  expect((await relay(wire, "paged", "a")).isError).toBeUndefined();
  expect(errorCodeOf(await hanging)).toBe("timeout");
  expect(textOf(await relay(wire, "absent", "a"))).toContain("was not found");
  expect(textOf(await relay(wire, "broken", "a"))).toMatch(/did not start.*exit code 2.*No licence found/s);
  await expect
    .poll(async () => textOf(await relay(wire, "broken", "a")), { timeout: 40_000 })
    .toContain("is not tried again");
});

test("a harmless variable is not masked, and a mask is never written back", async () => {
  const texts = { plain: "For production use.", keys: "token=a-private-value" };
  const root = makeFolder(texts);
  const env = { NODE_ENV: "production", TOKEN: "a-private-value" };
  const wire = await gateway({ files: { ...node(FILESYSTEM, root), env } }, { env: { MCP_PROJECT_ROOT: root } });
  const readBack = async (name) =>
    textOf(await relay(wire, "files", "read_text_file", { path: path.join(root, name) }));
  const write = (name, content) => relay(wire, "files", "write_file", { path: path.join(root, name), content });
  expect(await readBack("plain")).toBe(texts.plain);
  expect((await write("prose", "A [secret] of mine.")).isError).toBeUndefined();

  const content = await readBack("keys");
  expect(content).toBe("token=[secret]");
  expect(errorCodeOf(await write("keys", content))).toBe("would-lose-secret");
  expect(errorCodeOf(await wire.call("fs-write-file", { path: "keys", content }))).toBe("would-lose-secret");
  expect(read(root, "keys")).toBe(texts.keys);
});
