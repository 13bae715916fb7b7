import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { freePort } from "../service/programs.js";
import { isRunning } from "../support/processes.js";
import { makeFolder, ROOT, writeFiles } from "../support/project.js";
import { dial, STATELESS, StreamWire, TAKES_TASKS, textOf } from "../support/wire.js";
import { makeWorkshop, startHttp, startToolwright, toolSpec, wordFile } from "./workshop.js";

test("a task finishes on the build that began it", async () => {
  const hints = ["read-only", "long-running"];
  const dir = makeWorkshop({ "specs/wait.yaml": toolSpec("wait", { hints, input: { file: "string" } }) });
  const dev = await startHttp(dir);
  const wire = await dial(dev.url, { revision: STATELESS, capabilities: TAKES_TASKS });
  const { taskId } = await wire.call("wait", { file: "go" });
  await dev.edit(wordFile("two"));
  expect((await wire.data("who")).word).toBe("two");
  writeFiles(dir, { go: "" });
  const task = () => wire.request("tasks/get", { taskId });
  await expect.poll(task).toMatchObject({ status: "completed", result: { content: [{ text: "one" }] } });
});

test("on stdio, requests wait for room, and the handshake outlasts a server that is stuck in a loop", async () => {
  const dir = makeWorkshop({
    "specs/spin.yaml": toolSpec("spin"),
    "handlers/spin.ts": `import fs from "node:fs";
      export default () => {
        fs.writeFileSync("spinning", "");
        for (const end = Date.now() + 60_000; Date.now() < end && !fs.existsSync("enough"); );
        return "";
      };`,
    "specs/root.yaml": toolSpec("root"),
    "handlers/root.ts": "export default (_, ctx) => ctx.workspace.root();",
  });
  const dev = startToolwright(dir, ["dev", "--", "--max-requests", "1"]);
  const root = fs.realpathSync(makeFolder());
  const options = { capabilities: { elicitation: {} }, answer: () => ({ action: "accept", content: { name: "Ada" } }) };
  const wire = await new StreamWire(dev.child.stdout, dev.child.stdin, options).open({ rootPath: root });
  const answers = await Promise.all(Array.from({ length: 5 }, () => wire.data("who")));
  expect(answers.map(({ word }) => word)).toEqual(Array(5).fill("one"));

  const spinning = wire.send("tools/call", { name: "spin" });
  await expect.poll(() => fs.existsSync(path.join(dir, "spinning"))).toBe(true);
  await dev.edit(wordFile("two"));
  expect(textOf(await wire.call("ask"))).toMatch(/^two .*"Ada"/);
  expect(textOf(await wire.call("root"))).toBe(root);
  await wire.cancel(spinning);
  writeFiles(dir, { enough: "" });
  await expect.poll(() => isRunning(answers[0].pid)).toBe(false);
});

test("a stray variable changes nothing, even under a process manager with a channel", async () => {
  const child = spawn(process.execPath, [path.join(ROOT, "dist/server.js")], {
    env: { ...process.env, TOOLWRIGHT_DEV: String(process.pid + 1) },
    stdio: ["pipe", "pipe", "ignore", "ipc"],
  });
  const closed = once(child, "close");
  onTestFinished(async () => {
    child.kill();
    await closed;
  });
  const wire = await new StreamWire(child.stdout, child.stdin).open();
  expect(wire.greeting.capabilities.tools).toEqual({});
});

test("--inspect follows the newest server, which has the caller and the variables that dev was given", async () => {
  const dir = makeWorkshop({
    "specs/me.yaml": toolSpec("me"),
    "handlers/me.ts": "export default (_, { principal }) => `${principal.id} ${process.env.FROM_FILE}`;",
    ".env": "FROM_FILE=read",
  });
  const port = await freePort();
  const dev = startToolwright(dir, [
    "dev",
    "--inspect-port",
    String(port),
    "--principal",
    '{"id":"u1"}',
    "--dotenv",
    ".env",
  ]);
  const wire = await new StreamWire(dev.child.stdout, dev.child.stdin).open();
  expect(textOf(await wire.call("me"))).toBe("u1 read");
  const debugged = async () => {
    const [target] = await (await fetch(`http://127.0.0.1:${port}/json`)).json();
    const socket = new WebSocket(target.webSocketDebuggerUrl);
    await once(socket, "open");
    socket.send(JSON.stringify({ id: 1, method: "Runtime.evaluate", params: { expression: "process.pid" } }));
    const [reply] = await once(socket, "message");
    socket.terminate();
    return JSON.parse(reply).result.result.value;
  };
  const first = (await wire.data("who")).pid;
  await expect.poll(debugged).toBe(first);
  await dev.edit(wordFile("two"));
  const second = (await wire.data("who")).pid;
  expect(second).not.toBe(first);
  await expect.poll(debugged).toBe(second);
  await dev.edit({ ".env": "FROM_FILE=again" });
  expect(textOf(await wire.call("me"))).toBe("u1 again");
});
