import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { forThisTest, listen } from "../support/server.js";
import { dial, HANDSHAKE, STATELESS } from "../support/wire.js";
import {
  ALL_CAPABILITIES,
  callOf,
  message,
  MIB,
  post,
  postHead,
  socketTo,
  stateless,
  useStressProject,
} from "./project.js";
import { heapCap, inParallel, PATIENT, report, sized } from "./scale.js";

const project = useStressProject();
/** With these, the server may hold 64 MiB of unfinished messages, and as much of unread replies. */
const LIMITS = ["--max-message-bytes", String(8 * MIB), "--max-requests", "8", "--max-sessions", "40"];
const BUDGET = 64 * MIB;
const [CROWD, LARGE_CLIENTS] = [sized(50, 2000), sized(11, 300)];

async function start(transport, args = LIMITS) {
  const server = forThisTest(await listen(project.server, transport, args, { env: heapCap(256) }));
  const good = await dial(server.url, { revision: STATELESS });
  return { server, good, usage: () => good.data("usage"), before: await good.data("usage") };
}

const written = (socket, data) => new Promise((resolve) => socket.write(data, resolve));
const frame = (transport, body) => (transport === "http" ? post(body) : `${JSON.stringify(body)}\n`);
const halfMessage = (transport, length) =>
  `${transport === "http" ? postHead(length + 1) : ""}{${" ".repeat(length - 1)}`;

async function isServed({ url }, length) {
  const text = "x".repeat(length);
  return (await (await dial(url)).data("echo", { text })).text === text;
}

describe.for(["http", "tcp"])("on %s", (transport) => {
  test("a crowd that stalls in a header or a message keeps nobody out", PATIENT, async () => {
    const { server } = await start(transport);
    await inParallel(CROWD, 10, async (index) => {
      const whole = halfMessage(transport, 100);
      await written(await socketTo(server), index % 2 ? whole : whole.slice(0, 20));
    });
    expect(await isServed(server, 10)).toBe(true);
  });

  test("many large messages that never end are held within the budget, and a whole one gets in", PATIENT, async () => {
    const { server, usage, before } = await start(transport);
    const half = Buffer.from(halfMessage(transport, 7 * MIB));
    const sockets = [];
    await inParallel(LARGE_CLIENTS, 8, async (index) => written((sockets[index] = await socketTo(server)), half));
    const [refusal] = await Promise.race(sockets.map((socket) => once(socket, "data")));
    expect(String(refusal)).toContain("too many large messages");
    const { held, rss } = await usage();
    expect(held - before.held).toBeLessThan(BUDGET + 8 * MIB);
    report(`${LARGE_CLIENTS} unfinished messages of 7 MiB on ${transport}, in MiB`, {
      held: held >> 20,
      rss: rss >> 20,
    });
    expect(await isServed(server, 7 * MIB)).toBe(true);
    for (const socket of sockets) socket.destroy();
    await expect.poll(async () => (await usage()).held - before.held).toBeLessThan(16 * MIB);
  });

  test("those who never read are cut off past the budget", PATIENT, async () => {
    const { server, usage } = await start(transport);
    // Each reply is larger than what the system will buffer.
    const bytes = 20 * MIB;
    const count = sized(4, 100);
    const sockets = [];
    for (let index = 0; index < count; index++) {
      sockets.push(await socketTo(server));
      await written(sockets[index], frame(transport, callOf("flood", { bytes })));
      await expect.poll(async () => (await usage()).floods).toBe(index + 1);
    }
    expect(await isServed(server, MIB)).toBe(true);
    // A client learns that it was cut off only when it writes.
    const stillOpen = () => sockets.filter((socket) => !socket.destroyed && socket.write("\r\n")).length;
    await expect.poll(stillOpen).toBe(Math.floor(BUDGET / bytes));
    report(`${count} unread replies of 20 MiB on ${transport}, in MiB`, { rss: (await usage()).rss >> 20 });
  });

  test("those who vanish in mid-reply leave nothing behind", PATIENT, async () => {
    const { server, usage, before } = await start(transport);
    const [request, headers] = stateless(callOf("flood", { bytes: 200_000, messages: 20 }));
    request.params._meta["io.modelcontextprotocol/logLevel"] = "debug";
    await inParallel(sized(10, 2000), 4, async () => {
      const socket = await socketTo(server);
      socket.write(transport === "http" ? post(request, headers) : frame(transport, request));
      await once(socket, "data");
      socket.resetAndDestroy();
    });
    await expect.poll(async () => (await usage().catch(() => ({}))).held - before.held).toBeLessThan(4 * MIB);
    expect(server.stderr).not.toContain('"level":"error"');
  });
});

describe("on HTTP", () => {
  test("listeners and unanswered questions keep no call out, and a full server still takes answers", async () => {
    const { server, good } = await start("http");
    const listening = post(...stateless(message("subscriptions/listen", { notifications: {} })));
    const statuses = [];
    for (let index = 0; index < 9; index++) {
      const socket = await socketTo(server);
      socket.write(listening);
      statuses.push(String(await once(socket, "data")).slice(9, 12));
    }
    expect(statuses.join(" ")).toBe(`${"200 ".repeat(8)}503`);

    const replies = [];
    const answer = () => new Promise((resolve) => replies.push(resolve));
    const asked = await dial(server.url, { revision: HANDSHAKE, capabilities: ALL_CAPABILITIES, answer });
    const questions = [];
    for (let index = 1; index <= 9; index++) {
      questions.push(asked.call("question"));
      await expect.poll(() => replies.length).toBe(index);
    }
    for (let index = 1; index <= 8; index++) {
      await expect.poll(async () => (await good.data("usage")).jobs).toBe(index - 1);
      void good.send("tools/call", { name: "job" });
    }
    await expect.poll(async () => (await good.send("tools/list")).error?.message).toContain("--max-requests");
    for (const reply of replies) reply({ action: "accept", content: { name: "Ada" } });
    expect((await Promise.all(questions)).filter((result) => result.isError)).toEqual([]);
  });

  test("large requests under way keep out only large ones", async () => {
    const { server, good, usage } = await start("http", LIMITS.slice(0, 2));
    const params = { name: "job", padding: "x".repeat(7.5 * MIB) };
    for (let index = 1; index <= 8; index++) {
      void good.send("tools/call", params);
      await expect.poll(async () => (await usage()).jobs).toBe(index);
    }
    expect((await good.send("tools/call", params)).error.message).toContain("too many large messages");
    expect(await isServed(server, 1000)).toBe(true);
  });

  test("pipelined requests are served in turn, and end with their client", async () => {
    const { server, usage } = await start("http");
    const socket = await socketTo(server);
    let text = "";
    socket.on("data", (chunk) => (text += chunk));
    socket.write(["first", "second"].map((each) => post(callOf("echo", { text: each }))).join(""));
    socket.write(post(callOf("job")).repeat(5));
    await expect.poll(() => text).toMatch(/first.*second/s);
    await expect.poll(async () => (await usage()).jobs).toBeGreaterThan(0);
    socket.destroy();
    await expect.poll(async () => (await usage()).jobs).toBe(0);
  });
});
