import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { beforeAll, onTestFinished } from "vitest";
import { build, copyOf } from "../support/project.js";
import { STATELESS, statelessMeta } from "../support/wire.js";

export const HAS_PROC = process.platform === "linux";
export const MIB = 1024 * 1024;
export const ALL_CAPABILITIES = { elicitation: {}, extensions: { "io.modelcontextprotocol/tasks": {} } };

/** The stress project, generated once for the test file that calls this. */
export function useStressProject() {
  const project = {};
  beforeAll(async () => void Object.assign(project, await build(copyOf("test/fixtures/stress"))));
  return project;
}

/** The workers that a server has now, zombies included. The watchdog is a shell, and no worker. */
export function workersOf({ child }) {
  return fs.readdirSync("/proc").flatMap((name) => {
    try {
      const [, program, parent] = /^\d+ \((.*)\) \S (\d+)/s.exec(fs.readFileSync(`/proc/${name}/stat`, "latin1"));
      return Number(parent) === child.pid && program !== "sh" ? Number(name) : [];
    } catch {
      return [];
    }
  });
}

export function descriptorsOf({ child }) {
  return fs.readdirSync(`/proc/${child.pid}/fd`).length;
}

/** A bare connection, which reads nothing until it is told to. */
export async function socketTo({ url }, { isKept = true } = {}) {
  const socket = net.connect({ host: "127.0.0.1", port: Number(new URL(url).port), noDelay: true });
  await once(
    socket.on("error", () => {}),
    "connect",
  );
  if (isKept) onTestFinished(() => void socket.destroy());
  return socket;
}

export function message(method, params, id = 1) {
  return { jsonrpc: "2.0", id, method, params };
}

export function callOf(name, args = {}, id = 1) {
  return message("tools/call", { name, arguments: args }, id);
}

/** The message under 2026-07-28, and the headers that go with it. */
export function stateless(request, capabilities) {
  const { name, uri, taskId } = request.params;
  const named = name ?? uri ?? taskId;
  return [
    { ...request, params: { ...request.params, _meta: { ...statelessMeta(capabilities), ...request.params._meta } } },
    { "mcp-protocol-version": STATELESS, "mcp-method": request.method, ...(named && { "mcp-name": named }) },
  ];
}

export function postHead(length, headers) {
  const all = {
    host: "127.0.0.1",
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    "content-length": length,
    ...headers,
  };
  const lines = Object.entries<string | number | undefined>(all).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}: ${value}\r\n`,
  );
  return `POST /mcp HTTP/1.1\r\n${lines.join("")}\r\n`;
}

export function post(body, headers) {
  const json = JSON.stringify(body);
  return postHead(Buffer.byteLength(json), headers) + json;
}
