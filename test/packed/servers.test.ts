// Runs every file of the installed dist/, and of each dist/ that the installed compiler makes. The last test holds that.
import path from "node:path";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { beforeAll, describe, expect, test } from "vitest";
import { agreeable, ALL_CAPABILITIES } from "../server/sampler.js";
import { freePort, hasRedis, startRedis } from "../service/programs.js";
import { reach, WITH_TASKS } from "../service/service.js";
import { hasPostgres, hasSqlite, openSqlite, withDrivers } from "../sql/support.js";
import { compileIn, INSTALL_MS, installedBin, installPackage, makeUserFolder } from "../support/installed.js";
import { mockApi, sendJson } from "../support/mock-api.js";
import { startPostgres } from "../support/postgres.mjs";
import { isRunning } from "../support/processes.js";
import { EMBEDDING, makeFolder, read, ROOT, run, snapshot, TSX } from "../support/project.js";
import { hasSandbox } from "../support/sandbox.js";
import { forThisTest, listen } from "../support/server.js";
import { connect, dial, errorCodeOf, STATELESS, textOf } from "../support/wire.js";
import { CAN_RUN, GROUPS } from "./groups.js";
import { recordLoads } from "./loads.js";

const loads = recordLoads();
// With the cache that other tests have filled, a worker's files would never be unpacked.
const env = { ...loads.env, XDG_CACHE_HOME: makeFolder(), CL_MCP_WORKER_POOL_WARMUP: "0", no_proxy: "*" };
const catalog = JSON.parse(read(ROOT, "generated/catalog.json"));

let bundled, project, hooked, queried;
beforeAll(async () => {
  await installPackage();
  bundled = installedBin("toolwright-server");
  project = makeUserFolder({ ...snapshot(path.join(ROOT, "test/fixtures/backends")), ...EMBEDDING });
  hooked = makeUserFolder(snapshot(path.join(ROOT, "test/fixtures/hooks")));
  queried = withDrivers(makeUserFolder(snapshot(path.join(ROOT, "test/fixtures/databases"))));
  for (const dir of [project, hooked, ...(hasSqlite ? [queried] : [])]) compileIn(dir, "generate");
}, INSTALL_MS);

describe("the bundled groups", () => {
  test.for(catalog.groups.map(({ name }) => name))("%s", { timeout: 180_000 }, async (group, { skip }) => {
    expect(GROUPS, "A new group needs its calls in groups.ts").toHaveProperty([group]);
    skip(CAN_RUN[group] === false);
    const called = new Set();
    await GROUPS[group](async (files, flags = []) => {
      const cwd = makeFolder(files);
      const args = ["--groups", group, "--workspace", cwd, ...flags];
      const wire = await connect(bundled, { cwd, args, env: { ...env, HOME: makeFolder() } });
      const send = async (tool, input, isError) => {
        const result = await wire.call(tool, input);
        expect(result.isError, `${tool}: ${textOf(result)}\n${wire.server.stderr}`).toBe(isError);
        expect(errorCodeOf(result), wire.server.stderr).not.toBe("failed");
        if (!isError) called.add(tool);
        return result;
      };
      return Object.assign(async (tool, input) => (await send(tool, input)).structuredContent, {
        text: async (tool, input) => textOf(await send(tool, input)),
        refused: (tool, input) => send(tool, input, true),
      });
    });
    expect(
      catalog.tools.filter((tool) => tool.group === group && !called.has(tool.name)).map(({ name }) => name),
    ).toEqual([]);
  });

  test("their prompts and resources", async () => {
    const wire = await connect(bundled, { args: ["--groups", "all"], env });
    for (const { name } of catalog.prompts)
      expect((await wire.request("prompts/get", { name })).messages).toHaveLength(1);
    for (const { uri } of catalog.resources)
      expect((await wire.request("resources/read", { uri })).contents).toHaveLength(1);
  });

  test.for([
    ["a.json", '{ "mcpServers": { "one": { "command": "x" } } } // Mine.'],
    ["a.toml", '[mcp_servers.one]\ncommand = "x"'],
    ["a.yaml", "mcp: { servers: { one: { command: x } } }"],
    ["a.edn", '{:mcp {:servers {:one {:command "x"}}}}'],
  ])("the gateway reads %s", async ([name, text]) => {
    const wire = await connect(bundled, { cwd: makeFolder({ [name]: text }), args: ["--gateway-config", name], env });
    expect((await wire.data("mcp__servers")).servers).toMatchObject([{ name: "one" }]);
  });
});

describe("the parts that flags bring", () => {
  const listing = (options = {}) => ({
    ...options,
    args: ["--workspace", makeFolder({ a: "" }), ...(options.args ?? [])],
    env,
  });
  const expectListing = async (wire) =>
    expect((await wire.data("fs-list-directory", { path: "." })).entries).toHaveLength(1);

  test("TCP, and the bridge to it", async () => {
    const { url } = forThisTest(await listen(bundled, "tcp", listing().args, { env }));
    const wire = await connect(bundled, { args: ["mcp", "bridge", "--port", new URL(url).port], env });
    expect(await wire.toolNames()).toContain("fs-list-directory");
  });

  test("--search and --compat", async () => {
    const searched = await connect(bundled, listing({ args: ["--search"] }));
    expect(textOf(await searched.call("find_tools", { query: "list directory" }))).toContain("fs-list-directory");
    const adapted = await connect(bundled, listing({ args: ["--compat", "openai"] }));
    expect(await adapted.toolNames()).toContain("fs-list-directory");
    await expectListing(adapted);
  });

  test("--max-result-bytes", async () => {
    const wire = await connect(bundled, listing({ args: ["--max-result-bytes", "256"] }));
    await wire.toolNames();
    const refusal = await wire.call("fs-list-directory", { path: `${"folder/".repeat(60)}a` });
    const [, handle] = /"handle":"(\w+)"/.exec(textOf(refusal));
    expect((await wire.data("read_result", { handle })).text).toContain("folder/");
  });

  test("--confirm, by round trip", async () => {
    const asking = { args: ["--confirm"], revision: STATELESS, capabilities: ALL_CAPABILITIES, answer: agreeable };
    const wire = await connect(bundled, listing(asking));
    expect((await wire.data("fs-write-file", { path: "a", content: "b" })).bytes).toBe(1);
    expect(wire.asked).toHaveLength(1);
  });

  test("HTTP with a token, a rate limit and a subscriber", async () => {
    const args = ["--token", "a-token", "--rate-limit", "100", "--groups", "files,gateway"];
    const wire = await connect(
      bundled,
      listing({ transport: "http", args, headers: { authorization: "Bearer a-token" } }),
    );
    await expectListing(wire);
    expect(await wire.request("resources/subscribe", { uri: "gateway://connections" })).toEqual({});
    expect((await fetch(wire.url)).status).toBe(401);
  });

  test("HTTP with OAuth, metrics and the docs site", async () => {
    const { publicKey, privateKey } = await generateKeyPair("ES256");
    const keys = [await exportJWK(publicKey)];
    const issuer = await mockApi((_request, response) =>
      sendJson(response, { issuer: issuer.url, jwks_uri: issuer.url, keys }),
    );
    const aud = "https://mcp.example.com/mcp";
    const token = new SignJWT({ iss: issuer.url, aud, sub: "ada" })
      .setProtectedHeader({ alg: "ES256" })
      .setExpirationTime("1h");
    const headers = { authorization: `Bearer ${await token.sign(privateKey)}` };
    const args = ["--auth-issuer", issuer.url, "--auth-audience", aud, "--metrics", "--docs"];
    const wire = await connect(bundled, listing({ transport: "http", args, headers }));
    await expectListing(wire);
    for (const route of ["/metrics", "/docs"])
      expect(await (await fetch(new URL(route, wire.url), { headers })).text()).toContain("fs-list-directory");
  });

  test("tasks, in memory and in Redis", async () => {
    for (const args of [[], ...(hasRedis ? [["--redis", (await startRedis()).url]] : [])]) {
      const { url } = forThisTest(await listen(bundled, "http", ["--groups", "gateway", ...args], { env }));
      const wire = await dial(url, WITH_TASKS);
      const task = await wire.call("mcp__call", { server: "none", tool: "a" });
      expect(errorCodeOf((await reach(wire, task, "completed")).result)).toBe("unknown-server");
    }
  });

  test.for([
    ["fs-list-directory --path . --yaml", "name: a"],
    ["--help", "--workspace"],
    ["mcp completion bash", "complete"],
    ["mcp install cursor", "mcp.json"],
    ["mcp install codex", "config.toml"],
  ])("the command line: %s", ([line, printed]) => {
    const cwd = makeFolder({ a: "" });
    const { status, stdout, stderr } = run(bundled, line.split(" "), { cwd, env: { ...env, HOME: cwd } });
    expect([status, stdout], stderr).toEqual([0, expect.stringContaining(printed)]);
  });
});

describe.for([
  ["dist/server.js", []],
  ["serve.ts", TSX],
])("a project's backends, from %s", ([file, flags]) => {
  async function start(base, more, args = []) {
    const peer = forThisTest(await listen(bundled, "http", ["--groups", "files", "--workspace", project]));
    const settings = { MCP_PROJECT_ROOT: project, BASE: base, PEER: peer.url };
    return connect([...flags, file], { cwd: project, args, env: { ...env, ...settings, ...more } });
  }

  test("a command, a request, a worker, an isolated handler and another server", async () => {
    const api = await mockApi();
    const wire = await start(api.url);
    expect(textOf(await wire.call("print"))).toContain("42");
    await wire.data("upload", { file: "worker/echo.mjs" });
    expect(api.last.headers["content-type"]).toContain("javascript");
    expect(await wire.data("echo", { word: "hi" })).toMatchObject({ word: "hi" });
    expect((await wire.data("apart")).pid).not.toBe(wire.server.child.pid);
    expect(textOf(await wire.call("look"))).toContain("serve.ts");
    expect(
      (await wire.request("prompts/get", { name: "greet", arguments: { name: "Ada" } })).messages[0].content.text,
    ).toBe("Greet Ada.");
  });

  test.runIf(hasSandbox)("the same in the sandbox", async () => {
    const wire = await start((await mockApi()).url, {}, ["--sandbox"]);
    expect(textOf(await wire.call("print"))).toContain("42");
    expect(await wire.data("echo", { word: "hi" })).toMatchObject({ word: "hi" });
    expect((await wire.data("apart")).pid).toBe(2);
  });

  test("the watchdog ends the worker of a server that is killed", async () => {
    const wire = await start((await mockApi()).url);
    const { pid } = await wire.data("echo", { word: "hi" });
    wire.server.child.kill("SIGKILL");
    await expect.poll(() => isRunning(pid)).toBe(false);
  });

  test.for(["http", "https"])("an %s request through a proxy", async (scheme) => {
    const [api, proxy, seen] = [
      await mockApi(),
      await mockApi((request, response) => (seen.push(request.url), response.end())),
      [],
    ];
    proxy.server.on("connect", (request, socket) => (seen.push(request.url), socket.end("HTTP/1.1 403 No\r\n\r\n")));
    const wire = await start(api.url.replace("http", scheme), {
      [`${scheme}_proxy`]: proxy.url,
      no_proxy: "",
      NO_PROXY: "",
    });
    await wire.call("upload", { file: "worker/echo.mjs" });
    expect(seen).toEqual([expect.stringContaining(new URL(api.url).host)]);
  });
});

test("a project's hooks and credentials, with --dotenv and --trace", async () => {
  const api = await mockApi((_request, response) =>
    sendJson(response, { access_token: "a-long-token", token_type: "Bearer" }),
  );
  const collector = await mockApi();
  const cwd = makeFolder({
    ".env": `BASE=${api.url}\nSECRET=a-long-secret\nOTEL_EXPORTER_OTLP_ENDPOINT=${collector.url}\nOTEL_BSP_SCHEDULE_DELAY=20\n`,
  });
  const wire = await connect(path.join(hooked, "dist/server.js"), {
    transport: "http",
    cwd,
    args: ["--dotenv", ".env", "--trace"],
    env,
  });

  await wire.data("mine", { p: 2 });
  expect(api.last).toMatchObject({ url: "/users/ada?page=2", headers: { authorization: "Bearer a-long-token" } });
  await expect.poll(() => wire.server.stderr).toMatch(/before mine.*after mine/s);
  await expect.poll(() => collector.last?.body).toContain("tools/call mine");
});

test.runIf(hasPostgres && hasSqlite)("a query on each kind of database", async () => {
  const postgres = forThisTest(await startPostgres("select"));
  openSqlite(path.join(queried, "notes.db")).close();
  const wire = await connect(path.join(queried, "dist/server.js"), { env: { ...env, DATABASE_URL: postgres.url } });
  for (const tool of ["ask-postgres", "ask-sqlite"]) expect(await wire.data(tool)).toEqual({ n: 42 });
});

test("a handler that embeds the server, through fetch", async () => {
  const cwd = makeUserFolder({
    "specs/a.yaml": "tools: { embed: { description: Ask a second server., hints: [read-only] } }",
    "handlers/embed.ts": `import { createServer } from "../generated/server.js";
      const init = { method: "POST", headers: { "content-type": "application/json" }, body: '{"jsonrpc":"2.0","id":1,"method":"ping"}' };
      export default async () =>
        (await createServer({ allowUnauthenticated: true }).fetch(new Request("http://127.0.0.1/mcp", init))).text();`,
  });
  compileIn(cwd, "generate");
  const wire = await connect(path.join(cwd, "dist/server.js"), { env });
  expect(JSON.parse(textOf(await wire.call("embed"))).result).toEqual({});
});

test("the part that serves behind toolwright dev, with a debugger", async () => {
  const { url } = await mockApi();
  const wire = await connect(installedBin("toolwright"), {
    cwd: project,
    args: ["dev", "--inspect-port", String(await freePort())],
    env: { ...env, BASE: url, PEER: url },
  });
  expect(textOf(await wire.call("print"))).toContain("42");
});

test("a bundled group's threads start under tsx", async () => {
  const files = { ...EMBEDDING, "specs/a.yaml": "include: [toolwright/lisp]", "a.lisp": "(defun one () 1)" };
  const cwd = makeUserFolder(files);
  compileIn(cwd, "generate");
  const wire = await connect([...TSX, "serve.ts"], { cwd, env: { ...env, MCP_PROJECT_ROOT: cwd } });
  expect((await wire.data("clgrep-search", { pattern: "one" })).matches).toMatchObject([{ file: "a.lisp" }]);
});

test.runIf(hasRedis && hasSandbox && hasPostgres && hasSqlite && Object.values(CAN_RUN).every(Boolean))(
  "no file of any dist/ is left that never ran",
  () => {
    // The watchdog takes no preload, so its own test shows that it ran.
    const left = loads.neverRun(
      path.dirname(bundled),
      path.join(project, "dist"),
      path.join(hooked, "dist"),
      path.join(queried, "dist"),
    );
    expect(left, "A new lazy part needs a test above that runs it").toEqual([
      expect.stringContaining("runtime/pool/watchdog"),
    ]);
  },
);
