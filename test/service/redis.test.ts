// Redis as teams run it: with failover, behind TLS, and in ways that would lose tasks.
import { once } from "node:events";
import net from "node:net";
import tls from "node:tls";
import { Redis } from "ioredis";
import { describe, expect, test } from "vitest";
import { run } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { dial } from "../support/wire.js";
import { freePort, hasRedis, startRedis } from "./programs.js";
import { reach, useService, WITH_TASKS } from "./service.js";

const service = useService();

async function command({ url }, ...words) {
  const client = new Redis(url);
  return client.call(...words).finally(() => client.disconnect());
}

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  forThisTest({ close: () => void server.close() });
  return server.address().port;
}

describe.runIf(hasRedis)("Redis", () => {
  test("after a failover, the server leaves the old one, which still answers", async () => {
    const [first, second] = [await startRedis(), await startRedis()];
    let primary = first;
    // As with a name that has moved: open connections stay where they are.
    const port = await listening(
      net.createServer((socket) => {
        const far = net.connect(primary.port, "127.0.0.1");
        socket.pipe(far).pipe(socket);
        for (const each of [socket, far])
          each.on("error", () => {}).on("close", () => (socket.destroy(), far.destroy()));
      }),
    );
    const server = forThisTest(await listen(service.server, "http", ["--redis", `redis://127.0.0.1:${port}`]));
    const wire = await dial(server.url, WITH_TASKS);
    await reach(wire, await wire.call("once", { id: "before" }), "completed");
    primary = second;
    await command(first, "REPLICAOF", "127.0.0.1", second.port);
    await expect.poll(() => server.logged("redis.back").length).toBe(1);
    await reach(wire, await wire.call("once", { id: "after" }), "completed");
  });

  test.for([
    [
      "is a cluster",
      async () => ["--cluster-enabled", "yes", "--cluster-port", String(await freePort())],
      "Redis Cluster",
    ],
    ["evicts keys", () => ["--maxmemory", "100mb", "--maxmemory-policy", "allkeys-lru"], "evicts keys (allkeys-lru)"],
  ])("one that %s is refused at the start", async ([, flags, cause]) => {
    const redis = await startRedis(await flags());
    expect(run(service.server, ["--http", "--port", "0", "--redis", redis.url])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
  });

  test("rediss:// names its host to the server", async () => {
    const names = [];
    const port = await listening(
      tls.createServer({ SNICallback: (name, done) => (names.push(name), done(new Error("Heard."))) }),
    );
    forThisTest(await listen(service.server, "http", ["--redis", `rediss://localhost:${port}`]));
    await expect.poll(() => names[0]).toBe("localhost");
  });
});
