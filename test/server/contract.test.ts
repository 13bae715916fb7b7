// One suite for dist/, generated/server.ts and dist/fetch.mjs, on every transport and under both kinds of revision.
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, test } from "vitest";
import { EMBEDDING, install, TSX, writeFiles } from "../support/project.js";
import { connect, errorCodeOf, HANDSHAKE, STATELESS, textOf } from "../support/wire.js";
import { ALL_CAPABILITIES, agreeable, useSampler } from "./sampler.js";
import { buildWebSampler, connectOn, WEB_RUNTIMES } from "./web-runtimes.js";

const sampler = useSampler();
let web;
beforeAll(async () => {
  web = await buildWebSampler();
  writeFiles(sampler.dir, EMBEDDING);
  install(sampler.dir);
});

const PROGRAMS = { "dist/": ["dist/server.js"], "generated/": [...TSX, "serve.ts"] };
const settings = [
  ...["stdio", "tcp", "http"].flatMap((transport) =>
    [STATELESS, HANDSHAKE].map((revision) => ["dist/", transport, revision]),
  ),
  // A start under tsx is slow, so these take each transport once.
  ["generated/", "stdio", HANDSHAKE],
  ["generated/", "tcp", STATELESS],
  ["generated/", "http", STATELESS],
  ...WEB_RUNTIMES.map((runtime) => ["dist/fetch.mjs", runtime, STATELESS]),
];

describe.for(settings)("%s on %s under %s", ([program, transport, revision]) => {
  const isStateless = revision === STATELESS;
  // It has no flags, and its process is not its own.
  const isWeb = program === "dist/fetch.mjs";
  // In this repository's folder, tsx would follow its tsconfig.json to the runtime's source.
  const open = (options) =>
    isWeb
      ? connectOn(transport, web.dir, { revision, ...options })
      : connect(PROGRAMS[program], { cwd: sampler.dir, transport, revision, ...options });
  const askable = (options) => open({ capabilities: ALL_CAPABILITIES, answer: agreeable, ...options });

  test("introduces itself, lists in one page and calls a tool", async () => {
    const wire = await open();
    expect(isStateless ? await wire.request("server/discover") : wire.greeting).toMatchObject({
      instructions: "Try everything.",
      capabilities: { tools: {}, prompts: {}, resources: { subscribe: true } },
    });
    const list = await wire.request("tools/list");
    expect(list.tools.map((tool) => tool.name)).toContain("add");
    expect(list.nextCursor).toBeUndefined();
    expect(typeof list.ttlMs).toBe(isStateless ? "number" : "undefined");
    expect(await wire.call("add", { a: 1, b: "2" })).toMatchObject({
      content: [{ type: "text", text: '{"sum":3}' }],
      structuredContent: { sum: 3 },
    });
    await expect(wire.call("ad")).rejects.toMatchObject({ code: -32602, message: expect.stringContaining('"add"') });
    await expect(wire.request("no/such")).rejects.toMatchObject({ code: -32601 });
  });

  test("answers a quick call while a slow one runs, and cancels the slow one", async ({ skip }) => {
    const wire = await open();
    const slow = wire.send("tools/call", { name: "wait", arguments: { ms: 600_000 } });
    await expect.poll(() => wire.server.stderr).toContain("waiting");
    expect(await wire.data("add", { a: 1, b: 1 })).toEqual({ sum: 2 });
    skip(["workerd", "deno"].includes(transport), "It does not always report a hang-up before a response has begun.");
    await wire.cancel(slow);
    await expect.poll(() => wire.server.stderr).toContain("cut short");
    await wire.call("add", { a: 1, b: 1 });
    expect(wire.received.filter((message) => message.id === slow.id)).toEqual([]);
  });

  test("sends rising progress, and messages from the chosen level up", async () => {
    const wire = await open();
    if (!isStateless) await wire.request("logging/setLevel", { level: "info" });
    const level = isStateless ? { "io.modelcontextprotocol/logLevel": "info" } : {};
    const result = await wire.call("report", {}, { _meta: { progressToken: "p", ...level } });
    expect(wire.notifications("progress")).toEqual(
      [1, 2].map((progress) => ({ progressToken: "p", progress, total: 2, message: `step ${progress}` })),
    );
    expect(wire.notifications("message")).toEqual([{ level: "warning", data: "A worry." }]);
    expect(result.content).toHaveLength(1);
  });

  test("asks in turn and together", async () => {
    const wire = await askable();
    expect(textOf(await wire.call("interview"))).toBe("Ada is 36.");
    expect(wire.asked.map(({ params }) => params.message)).toEqual(["Name?", "Age of Ada?"]);
    expect(textOf(await wire.call("survey"))).toBe("Ada, a rhyme, 1 root");
    expect(wire.received.filter(({ result }) => result?.resultType === "input_required")).toHaveLength(
      isStateless ? 3 : 0,
    );
  });

  test("stops the deadline while a person is waited for", async () => {
    const wire = await askable({ answer: (method) => sleep(700).then(() => agreeable(method)) });
    expect(textOf(await wire.call("interview"))).toBe("Ada is 36.");
  });

  test("ends a call at a refusal, even if the handler goes on", async () => {
    const wire = await askable({ answer: () => ({ action: "decline" }) });
    expect(errorCodeOf(await wire.call("be-sure"))).toBe("declined");
  });

  test.skipIf(isWeb)(
    "says what was needed when the client cannot be asked, and never asks a model instead",
    async () => {
      const wire = await askable({ args: ["--confirm"], capabilities: { sampling: {} } });
      const { result, error } = await wire.send("tools/call", { name: "wipe", arguments: { what: "all" } });
      expect(error?.code).toBe(isStateless ? -32021 : undefined);
      expect(error?.message ?? textOf(result)).toMatch(/Run wipe.*elicitation/s);
      expect(wire.asked).toEqual([]);
      expect(wire.server.stderr).not.toContain("wiped");
    },
  );

  test.skipIf(isWeb)("with --confirm, shows a destructive tool's arguments first", async () => {
    const wire = await askable({ args: ["--confirm"] });
    await wire.call("add", { a: 1, b: 2 });
    expect(textOf(await wire.call("wipe", { what: "the attic" }))).toBe("Wiped.");
    expect(wire.asked.map(({ params }) => params.message)).toEqual([expect.stringContaining('"what": "the attic"')]);
  });

  test.skipIf(isWeb)("with --read-only, a writing tool is unlisted and never runs", async () => {
    const wire = await open({ args: ["--read-only"] });
    expect(await wire.toolNames()).not.toContain("wipe");
    await expect(wire.call("wipe", { what: "all" })).rejects.toThrow("--read-only");
    await wire.server.close();
    expect(wire.server.stderr).not.toContain("wiped");
  });

  test("reads resources, gets prompts and completes arguments", async () => {
    const wire = await open();
    expect((await wire.request("resources/read", { uri: "sampler://motto" })).contents).toEqual([
      { uri: "sampler://motto", mimeType: "text/plain", text: "Measure twice." },
    ]);
    await expect(wire.request("resources/read", { uri: "sampler://none" })).rejects.toMatchObject({
      code: isStateless ? -32602 : -32002,
    });
    const prompt = await wire.request("prompts/get", { name: "review", arguments: { code: "a < b && {{c}}" } });
    expect(prompt.messages).toEqual([
      { role: "user", content: { type: "text", text: "Be gentle about: a < b && {{c}}" } },
    ]);
    const typed = { ref: { type: "ref/prompt", name: "review" }, argument: { name: "tone", value: "g" } };
    expect((await wire.request("completion/complete", typed)).completion.values).toEqual(["gentle", "grim"]);
  });

  test("tells a subscriber of changes to its resources alone", async () => {
    const wire = await open();
    const uri = "sampler://motto";
    if (isStateless) {
      void wire.send("subscriptions/listen", { notifications: { resourceSubscriptions: [uri] } });
      await expect.poll(() => wire.notifications("subscriptions/acknowledged")).toHaveLength(1);
    } else {
      await wire.openStream?.();
      await wire.request("resources/subscribe", { uri });
    }
    await wire.call("touch", { uri: "sampler://style" });
    await wire.call("touch", { uri });
    await expect.poll(() => wire.notifications("resources/updated").map((params) => params.uri)).toEqual([uri]);
  });

  test("keeps state in the session", async () => {
    const wire = await open();
    const { session } = await wire.data("start-counting");
    expect(typeof session).toBe(isStateless ? "string" : "undefined");
    expect(await wire.data("count", { session })).toEqual({ count: 2 });
  });

  test("answers bad input with the specification's error, and goes on", async () => {
    const wire = await open();
    const cases = [
      ["{broken", -32700],
      [Buffer.from('{"jsonrpc":"2.0","id":"u","method":"\xff"}', "latin1"), -32700],
      ["[".repeat(1001) + "]".repeat(1001), -32700],
      ['{"id":"e","method":"tools/list"}', -32600],
      ['{"jsonrpc":"2.0","id":{},"method":"tools/list"}', -32600],
      ["7", -32600],
      ["[]", -32600],
      [`{"jsonrpc":"2.0","id":"l","method":"${"x".repeat(16 * 1024 * 1024)}"}`, -32600],
    ];
    for (const [data, code] of cases) {
      const before = wire.received.length;
      await wire.writeRaw(data);
      await expect.poll(() => wire.received[before]?.error?.code).toBe(code);
    }
    expect(await wire.data("add", { a: 2, b: 2 })).toEqual({ sum: 4 });
  });

  test.skipIf(process.platform === "win32" || isWeb)(
    "on SIGTERM, finishes its calls and then disposes of services",
    async () => {
      const wire = await open();
      const call = wire.call("wait", { ms: 300 });
      await expect.poll(() => wire.server.stderr).toContain("waiting");
      wire.server.child.kill("SIGTERM");
      expect(textOf(await call)).toBe("Waited.");
      expect(await wire.server.exited).toBe(0);
      expect(wire.server.stderr).toMatch(/waited\n.*services closed/s);
    },
  );
});
