// Whatever the runtime loads, opens, spawns or connects for the first time while descriptors are short works afterwards.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { hasSqlite, openSqlite, sqlProject } from "../sql/support.js";
import { mockApi } from "../support/mock-api.js";
import { build, makeFolder, read, ROOT, writeFiles } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { connect, dial, STATELESS, TAKES_TASKS, textOf } from "../support/wire.js";

const tool = (backend, hints = ["read-only"]) => ({ description: "A tool.", hints, ...backend });
const TOOLS = {
  handler: tool({ handler: "../plain.ts" }),
  sharing: tool({ handler: "../sharing.ts" }),
  reading: tool({ handler: "../reading.ts" }),
  isolated: tool({ handler: "../plain.ts", isolate: true }),
  program: tool({ command: ["node", "-p", "1"] }),
  request: tool({ http: { url: "{config.base}/a" } }),
  echo: tool({ worker: "peer", input: { id: { default: 1 } } }),
  upstream: tool({ upstream: "peer/echo" }),
  file: tool({ input: { file: { type: "string", path: "write", default: "made.txt" } }, handler: "../write.ts" }, [
    "additive",
  ]),
  cut: tool({ handler: "../plain.ts#long", maxResult: 500 }),
  task: tool({ handler: "../plain.ts" }, ["read-only", "long-running"]),
};
const FILES = {
  "specs/more.yaml": JSON.stringify({
    config: { base: { type: "string", env: "BASE", default: "" } },
    workers: { peer: { command: ["node", "../peer.mjs"], spares: 0 } },
    upstreams: { peer: { command: ["node", "../peer.mjs"] } },
    tools: { ...TOOLS, hoard: tool({ input: { left: "integer" }, handler: "../hoard.ts" }) },
    resources: { note: { uri: "notes://a", text: "A." } },
    prompts: { ask: { description: "A prompt.", template: "A." } },
  }),
  "peer.mjs": read(ROOT, "test/fixtures/numbers/peer.mjs"),
  "answer.mjs": read(ROOT, "test/fixtures/numbers/answer.mjs"),
  "shared.ts": "export const words = [String(process.pid)];",
  "plain.ts":
    'import { words } from "./shared.js"; export default () => words; export const long = () => "x".repeat(999);',
  "sharing.ts": 'import { words } from "./shared.js"; export default () => words;',
  "reading.ts": `import fs from "node:fs";
const opened = [];
try {
  while (opened.length < 40) opened.push(fs.openSync(process.execPath, "r"));
} finally {
  for (const each of opened) fs.closeSync(each);
}
export default () => "read";`,
  "write.ts": 'export default ({ file }, { workspace }) => workspace.writeFile(file, "a");',
  "hoard.ts": `import fs from "node:fs";
const held = [];
export default ({ left }) => {
  try {
    for (;;) held.push(fs.openSync(process.execPath, "r"));
  } catch {
    for (const each of held.splice(0, left)) fs.closeSync(each);
  }
};`,
  "limited.sh": `#!/bin/sh\nulimit -n 256\nexec "${process.execPath}" "$@"\n`,
};

describe.runIf(process.platform === "linux")("with 256 descriptors", () => {
  let project, options;
  beforeAll(async () => {
    const query = { sql: "select 1 as one", output: { rows: "object[]" } };
    const dir = hasSqlite ? sqlProject("sqlite", undefined, { query }) : makeFolder();
    writeFiles(dir, FILES);
    fs.chmodSync(path.join(dir, "limited.sh"), 0o755);
    if (hasSqlite) openSqlite(path.join(dir, "a.db")).close();
    project = await build(dir);
    options = { node: path.join(dir, "limited.sh"), env: { DATABASE_URL: path.join(dir, "a.db") } };
  });

  // A few descriptors let each step begin, and fail further on.
  test.for([0, 2, 5, 26, 32])("each first use with %i left is followed by one that works", async (left) => {
    const wire = await connect(project.server, {
      ...options,
      revision: STATELESS,
      capabilities: TAKES_TASKS,
      args: ["--workspace", project.dir],
      env: { ...options.env, BASE: (await mockApi()).url, no_proxy: "*" },
    });
    const uses = [
      ...[...Object.keys(TOOLS), ...(hasSqlite ? ["query"] : [])].map((name) => ["tools/call", { name }]),
      ["tools/list", {}],
      ["resources/read", { uri: "notes://a" }],
      ["prompts/get", { name: "ask" }],
    ];
    const failureOf = async ([method, params]) => {
      const { result, error } = await wire.send(method, params);
      return error || result.isError ? `${params.name ?? method}: ${error?.message ?? textOf(result)}` : [];
    };
    const failures = [];
    for (const use of uses) {
      await wire.call("hoard", { left });
      failures.push(await failureOf(use));
    }
    expect(failures.flat()).not.toEqual([]);
    await wire.call("hoard", { left: 256 });
    expect((await Promise.all(uses.map(failureOf))).flat()).toEqual([]);
  });

  test("300 idle connections do not stop a tool's first call", async () => {
    const server = forThisTest(await listen(project.server, "http", [], options));
    for (let i = 0; i < 300; i++) {
      const socket = net.connect(new URL(server.url).port, "127.0.0.1").on("error", () => {});
      forThisTest({ close: () => socket.destroy() });
      await once(socket, "connect");
    }
    const wire = await dial(server.url, { revision: STATELESS });
    expect(textOf(await wire.call("sharing"))).toContain(String(server.child.pid));
  });
});
