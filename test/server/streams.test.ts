// stdio, TCP and the bridge.
import { once } from "node:events";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { run } from "../support/project.js";
import { forThisTest, listen, spawnServer } from "../support/server.js";
import { connect, dial, textOf } from "../support/wire.js";
import { useSampler } from "./sampler.js";

const sampler = useSampler();
const callLine = (id, name, args) =>
  `${JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: args } })}\n`;
const occurrences = (text, word) => text.split(word).length - 1;

/** The value once it has stopped changing. */
async function settled(measure) {
  for (let last; last !== measure() || last === 0; await sleep(300)) last = measure();
  return measure();
}

describe("stdio", () => {
  test("stdout holds only the protocol, and the server leaves after its input despite a timer", () => {
    const { status, stdout, stderr } = run(sampler.server, [], {
      input: callLine(1, "shout") + callLine(2, "wait", { ms: 200 }),
    });
    expect(status).toBe(0);
    expect(
      stdout
        .trim()
        .split("\n")
        .map((line) => textOf(JSON.parse(line).result)),
    ).toEqual(["Shouted.", "Waited."]);
    expect(stderr).toMatch(/printed on import.*written to stdout.*written to the descriptor.*printed by a child/s);
  });

  test("batches are served under 2025-03-26 alone", async () => {
    const batch = JSON.stringify(["a", "b"].map((id) => ({ jsonrpc: "2.0", id, method: "ping" })));
    const [old, newer] = await Promise.all(
      ["2025-03-26", "2025-06-18"].map((revision) => connect(sampler.server, { revision })),
    );
    for (const wire of [old, newer]) wire.writeRaw(batch);
    await expect
      .poll(() => old.received[1])
      .toMatchObject([
        { id: "a", result: {} },
        { id: "b", result: {} },
      ]);
    await expect.poll(() => newer.received[1]?.error.code).toBe(-32600);
  });

  test("a client that does not read stops being served, and loses nothing", async () => {
    const server = forThisTest(spawnServer(sampler.server, ["--max-requests", "4"]));
    server.child.stdin.end(Array.from({ length: 200 }, (_, id) => callLine(id, "big", { length: 200_000 })).join(""));
    expect(await settled(() => occurrences(server.stderr, "big\n"))).toBeLessThan(30);
    let replies = 0;
    for await (const chunk of server.child.stdout) replies += occurrences(String(chunk), "\n");
    expect(replies).toBe(200);
  });

  test("a flood is read no faster than it is served", async () => {
    const server = forThisTest(spawnServer(sampler.server, ["--max-requests", "8"]));
    server.child.stdin.write(Array.from({ length: 50_000 }, (_, id) => callLine(id, "wait", { ms: 600_000 })).join(""));
    expect(await settled(() => occurrences(server.stderr, "waiting"))).toBe(8);
    expect(server.child.stdin.writableLength).toBeGreaterThan(0);
    server.child.kill("SIGKILL");
  });
});

describe("TCP", () => {
  test("gives each of many clients its own session, and cleans up when one leaves", async () => {
    const server = forThisTest(await listen(sampler.server, "tcp"));
    const wires = await Promise.all(Array.from({ length: 20 }, () => dial(server.url)));
    expect(await Promise.all(wires.map((wire) => wire.data("count")))).toEqual(wires.map(() => ({ count: 1 })));
    wires[0].close();
    await expect.poll(() => occurrences(server.stderr, "session cleaned up")).toBe(1);
    expect(await wires[1].data("count")).toEqual({ count: 2 });
  });

  test("closes a connection that starts as HTTP, unheard", async () => {
    const server = forThisTest(await listen(sampler.server, "tcp"));
    const socket = net.connect(Number(new URL(server.url).port), "127.0.0.1").on("error", () => {});
    socket.resume().write(`POST / HTTP/1.1\r\nHost: x\r\n\r\n${callLine(1, "wipe", { what: "all" })}`);
    await once(socket, "close");
    await server.close();
    expect(socket.bytesRead).toBe(0);
    expect(server.stderr).not.toContain("wiped");
  });

  test("mcp bridge reaches it from stdio, and says when it cannot", async () => {
    const server = forThisTest(await listen(sampler.server, "tcp"));
    const { port } = new URL(server.url);
    const wire = await connect(sampler.server, { args: ["mcp", "bridge"], env: { LISP_MCP_PORT: port } });
    expect(await wire.data("add", { a: 1, b: 2 })).toEqual({ sum: 3 });
    await server.close();
    expect(await wire.server.exited).toBe(1);
    expect(run(sampler.server, ["mcp", "bridge", "--port", port])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("--tcp"),
    });
  });
});
