// dist/fetch.mjs on workerd, Deno and Bun.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { parse, stringify } from "yaml";
import { freePort } from "../service/programs.js";
import { isAvailable } from "../support/programs.js";
import { build, copyOf, read, writeFiles } from "../support/project.js";
import { forThisTest } from "../support/server.js";
import { dial } from "../support/wire.js";

const FOLDER = process.env.WEB_RUNTIMES ?? "";
export const WEB_RUNTIMES = isAvailable(
  fs.existsSync(FOLDER),
  "workerd, Deno and Bun",
  "Install them with npm, and set WEB_RUNTIMES to their .bin folder.",
)
  ? ["workerd", "deno", "bun"]
  : [];

/** The sampler, without what needs Node. */
export function buildWebSampler() {
  const dir = copyOf("test/fixtures/sampler");
  const needsNode = (entry) => entry.outputFile || /"path":|#shout/.test(JSON.stringify(entry));
  for (const name of fs.readdirSync(path.join(dir, "specs"))) {
    const spec = parse(read(dir, `specs/${name}`));
    for (const entries of [spec.tools, spec.resources, spec.prompts])
      for (const [key, entry] of Object.entries(entries ?? {})) if (needsNode(entry)) delete entries[key];
    if (spec.server) spec.server.targets = ["node", "fetch"];
    writeFiles(dir, { [`specs/${name}`]: stringify(spec) });
  }
  const sleep = `const sleep = (ms, _, { signal } = {}) => new Promise((resolve, reject) => {
    setTimeout(resolve, ms);
    signal?.addEventListener("abort", () => reject(signal.reason));
  });`;
  const calls = read(dir, "handlers/calls.ts")
    .replace(/import .*"node:timers.*/, sleep)
    .replace(/import .*"node:.*/g, "");
  writeFiles(dir, { "handlers/calls.ts": calls });
  return build(dir);
}

function argumentsFor(runtime, dir, port, env) {
  if (runtime === "deno")
    return [
      "serve",
      "--allow-env",
      "--allow-net",
      "--no-config",
      "--host",
      "127.0.0.1",
      "--port",
      port,
      "dist/fetch.mjs",
    ];
  if (runtime === "bun") {
    writeFiles(dir, {
      "bun.mjs": `import server from "./dist/fetch.mjs";\nBun.serve({ ...server, hostname: "127.0.0.1", port: ${port} });`,
    });
    return ["bun.mjs"];
  }
  const bindings = Object.entries(env).map(([name, text]) => `(name = "${name}", text = ${JSON.stringify(text)})`);
  writeFiles(dir, {
    "workerd.capnp": `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [
    (name = "main", worker = (
      modules = [(name = "main", esModule = embed "dist/fetch.mjs")],
      compatibilityDate = "2025-09-01",
      compatibilityFlags = ["enable_request_signal"],
      bindings = [${bindings.join(", ")}],
    )),
    (name = "internet", network = (allow = ["local"])),
  ],
  sockets = [(name = "http", address = "127.0.0.1:${port}", http = (), service = "main")],
);`,
  });
  return ["serve", "workerd.capnp"];
}

/** Starts a runtime for the current test. What it prints is in `stderr`. */
export async function serveOn(runtime, dir, env = { MCP_ALLOW_UNAUTHENTICATED: "1" }) {
  const port = String(await freePort());
  const options = {
    cwd: dir,
    env: { ...process.env, ...env, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" },
    detached: true,
  };
  const child = spawn(path.join(FOLDER, runtime), argumentsFor(runtime, dir, port, env), options);
  const closed = once(child, "close");
  // npm's launcher of a runtime has it as a child.
  const server = forThisTest({
    url: `http://127.0.0.1:${port}/mcp`,
    stderr: "",
    close: () => (process.kill(-Number(child.pid), "SIGKILL"), closed),
  });
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text) => (server.stderr += text));
  await expect
    .poll(() =>
      fetch(new URL("/healthz", server.url)).then(
        () => "up",
        () => server.stderr,
      ),
    )
    .toBe("up");
  return server;
}

export async function connectOn(runtime, dir, options) {
  const server = await serveOn(runtime, dir, options.env);
  return Object.assign(await dial(server.url, options), { server });
}
