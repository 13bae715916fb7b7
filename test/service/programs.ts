// Real Redis and nginx, on free loopback ports.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { expect } from "vitest";
import { hasProgram } from "../support/programs.js";
import { makeFolder, read, ROOT } from "../support/project.js";
import { forThisTest } from "../support/server.js";

export const hasRedis = hasProgram("redis-server", "Install redis-server.");
/** Debian keeps it off an ordinary user's path. */
export const NGINX = fs.existsSync("/usr/sbin/nginx") ? "/usr/sbin/nginx" : "nginx";

export async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function startOn(port, program, args) {
  const child = spawn(program, args, { stdio: "ignore" });
  const exited = once(child, "exit");
  const close = () => (child.kill("SIGCONT"), child.kill(), exited);
  forThisTest({ close });
  const isUp = () => {
    const socket = net.connect(port, "127.0.0.1");
    return once(socket, "connect").then(
      () => !!socket.destroy(),
      () => false,
    );
  };
  await expect.poll(isUp).toBe(true);
  return { child, close };
}

/** `restart` keeps its data. */
export async function startRedis(more = []) {
  const [port, dir] = [await freePort(), makeFolder()];
  const args = [
    "--bind",
    "127.0.0.1",
    "--port",
    String(port),
    "--dir",
    dir,
    "--appendonly",
    "yes",
    "--save",
    "",
    ...more,
  ];
  const redis = {
    dir,
    port,
    url: `redis://127.0.0.1:${port}`,
    restart: async () => Object.assign(redis, await startOn(port, "redis-server", args)),
  };
  return redis.restart();
}

/** With the manual's own configuration. Only its addresses change. */
export async function startNginx(replicaUrls) {
  const port = await freePort();
  const [a, b] = replicaUrls.map((url) => new URL(url).host);
  const addresses = { "listen 8080": `listen 127.0.0.1:${port}`, "127.0.0.1:3001": a, "127.0.0.1:3002": b };
  const documented = /```nginx\n(.*?)```/s.exec(read(ROOT, "docs/shared-service.md"))[1];
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  const dir = makeFolder({
    "nginx.conf": `daemon off; master_process off; pid nginx.pid; error_log error.log; events {}
      http { access_log off; ${temporary.join(" ")}
      ${documented.replace(/listen 8080|127\.0\.0\.1:300[12]/g, (address) => addresses[address])} }`,
  });
  await startOn(port, NGINX, ["-p", dir, "-e", "error.log", "-c", path.join(dir, "nginx.conf")]);
  return `http://127.0.0.1:${port}/mcp`;
}
