import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { Redis } from "ioredis";
import { beforeAll, describe, expect, test } from "vitest";
import { WebSocket } from "ws";
import { agreeable, ALL_CAPABILITIES } from "../../server/sampler.js";
import { hasRedis, startRedis } from "../../service/programs.js";
import { reach, WITH_TASKS } from "../../service/service.js";
import {
  compileIn,
  INSTALL_DIR,
  INSTALL_MS,
  installPackage,
  makeUserFolder,
  PACKAGE_DIR,
} from "../../support/installed.js";
import { mockApi, sendJson } from "../../support/mock-api.js";
import { hasProgram } from "../../support/programs.js";
import { makeFolder, read, run, tsc, TSX } from "../../support/project.js";
import { forThisTest, listen } from "../../support/server.js";
import { connect, dial, errorCodeOf, HANDSHAKE, STATELESS, textOf } from "../../support/wire.js";

const PROJECTS = path.join(import.meta.dirname, "projects");
const STORED = path.join(import.meta.dirname, "stored");
/** What the programs' own authors would install. */
const PACKAGES = ["@modelcontextprotocol/sdk", "@modelcontextprotocol/client", "ws", "@types/ws"];

let dir;
const inProject = (...names) => path.join(dir, ...names);
const serverOf = (project) => inProject(project, "dist/server.js");

beforeAll(async () => {
  await installPackage();
  dir = makeUserFolder({}, PACKAGES);
  fs.cpSync(PROJECTS, dir, { recursive: true });
  // This one is upgraded: it still has the output that was committed with the release.
  fs.cpSync(path.join(STORED, "contacts"), inProject("contacts"), { recursive: true });
  for (const project of fs.readdirSync(PROJECTS, { withFileTypes: true }))
    if (project.isDirectory()) compileIn(inProject(project.name), "generate");
}, INSTALL_MS);

test("every project and program passes strict tsc", () => {
  expect(tsc(dir)).toBe("");
});

describe("programs, under tsx", () => {
  test.for(fs.readdirSync(path.join(PROJECTS, "desk/programs")))("%s", (name) => {
    const { status, stdout, stderr } = run([...TSX, "--test-reporter=tap", `programs/${name}`], [], {
      cwd: inProject("desk"),
    });
    expect(status, stdout + stderr).toBe(0);
    expect(stdout).toMatch(/^# pass [1-9]/m);
  });

  test("the manual's unit test", () => {
    const { status, stderr } = run([...TSX, inProject("manual/test/archive.test.ts")]);
    expect(status, stderr).toBe(0);
  });

  test("the WebSocket example", async () => {
    const main = [...TSX, inProject("websocket/main.ts")];
    const server = forThisTest(await listen(main, "http", [], { env: { PORT: "0" } }));
    const socket = forThisTest(new WebSocket(server.url));
    await once(socket, "open");
    socket.send('{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"now"}}');
    expect(JSON.parse((await once(socket, "message"))[0]).result.structuredContent.time).toMatch(/^\d{4}-/);
    expect(await (await dial(`${server.url.replace("ws:", "http:")}/mcp`)).toolNames()).toEqual(["now"]);
  });
});

describe("projects", () => {
  test("contacts, on the command line and over MCP", async () => {
    const cwd = makeFolder({ "more.csv": "Bo, bo@example.com\nnobody\n" });
    const command = (...args) => JSON.parse(run(serverOf("contacts"), [...args, "--json"], { cwd }).stdout);
    expect(command("contacts", "add", "Al", "al@example.com")).toMatchObject({ id: 1, circle: "friends" });
    expect(command("contacts", "import", "more.csv")).toEqual({ added: 1, skipped: 1 });
    const wire = await connect(serverOf("contacts"), { cwd });
    expect(errorCodeOf(await wire.call("add-contact", { name: "Al", email: "al@example.com" }))).toBe("known");
    const contents = async (uri) => (await wire.request("resources/read", { uri })).contents[0];
    expect(JSON.parse((await contents("contacts://2")).text).name).toBe("Bo");
    expect((await contents("ui://contacts/dashboard")).mimeType).toBe("text/html;profile=mcp-app");
    const { messages } = await wire.request("prompts/get", { name: "write-to", arguments: { name: "Bo" } });
    expect(messages[0].content.text).toBe("Find Bo with list-contacts, and draft a warm message to them.");
    expect(await wire.toolNames()).not.toContain("reset-contacts");
  });

  test.runIf(hasProgram("git", "Install git."))("git", async () => {
    const cwd = makeFolder({ "a.txt": "-one\n" });
    execFileSync("git", ["init", "-q"], { cwd });
    const wire = await connect(serverOf("git"), { args: ["--workspace", cwd] });
    await wire.data("git_add", { paths: ["a.txt"] });
    expect(textOf(await wire.call("git_grep", { patterns: ["-one"] }))).toContain("a.txt:1:-one");
  });

  test.runIf(hasProgram("python3", "Install Python 3."))("python-worker", async () => {
    const wire = await connect(serverOf("python-worker"));
    await wire.data("add-to-tally", { amount: 2 });
    expect(await wire.data("add-to-tally", { amount: 3 })).toEqual({ total: 5 });
    expect(textOf(await wire.call("add-to-tally", { amount: -9 }))).toContain("cannot fall below 0");
  });

  test("sheet", async () => {
    expect(compileIn(inProject("sheet"), "test")).toContain("2 passed");
    const wire = await connect(serverOf("sheet"), { args: ["--board", path.join(makeFolder(), "board.json")] });
    await wire.request("resources/subscribe", { uri: "sheet://board" });
    const { id } = await wire.data("add_shape", { kind: "rect", x: 1, y: 2 });
    expect(await wire.data("move_shape", { id, x: 3, y: 4 })).toMatchObject({ x: 3, y: 4, color: "blue" });
    await expect.poll(() => wire.notifications("resources/updated")[0]).toEqual({ uri: "sheet://board" });
  });

  test("the files of the manual, with include: toolwright/files", async () => {
    const api = await mockApi((_request, response) => sendJson(response, { items: [1] }));
    const wire = await connect(serverOf("manual"), {
      args: ["--workspace", makeFolder({ "a.txt": "one two\n" }), "--set", `baseUrl=${api.url}`],
      env: { STOCK_TOKEN: "a-long-token" },
      capabilities: ALL_CAPABILITIES,
      answer: () => ({ action: "accept", content: { days: 7 } }),
    });
    expect(await wire.data("add-note", { title: "Milk" })).toEqual({ id: 1 });
    expect(await wire.data("count-words", { file: "a.txt" })).toEqual({ words: 2 });
    expect(await wire.data("archive")).toEqual({ days: 7 });
    expect((await wire.data("fs-read-file", { path: "a.txt" })).text).toBe("one two\n");
    expect(textOf(await wire.call("search_text", { patterns: ["two"], paths: ["a.txt"] }))).toContain("1:one two");
    expect(textOf(await wire.call("fill_bin", { code: "a b", size: ["s", "xl"], qty: 2 }))).toBe("[1]");
    expect(api.last).toMatchObject({
      method: "PUT",
      url: "/bins/a%20b?size=s,xl",
      headers: { authorization: "Bearer a-long-token" },
      body: '{"qty":2}',
    });
  });

  test("the other bundled groups, and a project under a prefix, are included", async () => {
    const cwd = makeFolder({ "a.lisp": "(defun one () 1)\n", "mcp.json": '{ "mcpServers": {} }' });
    const args = ["--groups", "all", "--workspace", cwd, "--gateway-config", "mcp.json"];
    const wire = await connect(serverOf("bundled"), { cwd, args, env: { CL_MCP_WORKER_POOL_WARMUP: "0" } });
    const tools = "chrome_targets browser_open comfyui_status desktop_type image_caption_bar mcp__call repl-eval";
    expect(await wire.toolNames()).toEqual(expect.arrayContaining(tools.split(" ")));
    expect(textOf(await wire.call("clgrep-search", { pattern: "defun one" }))).toContain("a.lisp");
    await wire.data("work-add-contact", { name: "Al", email: "al@example.com" });
    expect(read(cwd, "work.json")).toContain("al@example.com");
  });

  test.for([HANDSHAKE, STATELESS])("desk's handlers have all of ctx under %s", async (revision) => {
    const wire = await connect(serverOf("desk"), { revision, capabilities: ALL_CAPABILITIES, answer: agreeable });
    expect(textOf(await wire.call("survey"))).toBe("ADA 36.0 a rhyme m 1");
    expect((await wire.call("show")).content).toEqual([
      { type: "text", text: "a" },
      { type: "image", data: "Yg==", mimeType: "image/png" },
      { type: "audio", data: "Yw==", mimeType: "audio/wav" },
      { type: "resource_link", uri: "desk://d", name: "d" },
      { type: "resource", resource: { uri: "desk://e", mimeType: "text/plain", text: "e" } },
    ]);
    expect((await wire.data("new-note", { title: "Milk" })).id).toBe(1);
    const typed = { ref: { type: "ref/resource", uri: "desk://notes/{id}" }, argument: { name: "id", value: "" } };
    expect((await wire.request("completion/complete", typed)).completion.values).toEqual(["1"]);
    const { messages } = await wire.request("prompts/get", { name: "sum-up", arguments: { tone: "brief" } });
    expect(messages.map(({ role, content }) => `${role}: ${content.text}`)).toEqual([
      "user: Be brief.",
      "assistant: I will.",
    ]);
  });

  test("desk's handlers reach workers, programs, APIs and other servers", async () => {
    const peer = forThisTest(await listen(serverOf("desk"), "http"));
    const api = await mockApi((_request, response) => response.writeHead(418).end("tea"));
    const wire = await connect(serverOf("desk"), { args: ["--set", `peer=${peer.url}`] });
    expect(await wire.data("add-apart")).toEqual({ sum: 3, max: 2, exitCode: 7, killed: true });
    expect(await wire.data("name-functions", { code: "(defun one ())" })).toEqual({ result: ["ONE"] });
    expect(await wire.data("post", { url: api.url })).toEqual({ status: 418, body: "tea" });
    expect(api.last).toMatchObject({ method: "PUT", body: "hello" });
    expect(await wire.data("peer-note", { text: "Hi" })).toEqual({ id: 1, title: "Hi!", color: "green" });
    expect(JSON.parse(textOf(await wire.call("ask-peer")))).toEqual({
      isListed: true,
      name: "desk",
      note: { id: 2, title: "Far", color: "red" },
      isKept: true,
    });
  });
});

describe("stored data", () => {
  test("committed output is replaced, and nothing of it is left over", () => {
    expect(() => compileIn(inProject("contacts"), "generate", "--check")).not.toThrow();
  });

  test.for([
    ["contacts", "contacts/generated/catalog.json"],
    ["desk", "desk-catalog.json"],
  ])("diff finds no change between %s and its catalog", ([project, catalog]) => {
    expect(compileIn(inProject(project), "diff", "--against", path.join(STORED, catalog))).toMatch(
      /^Nothing has changed/,
    );
  });

  test("diff finds a break against a catalog", () => {
    const edited = makeUserFolder();
    fs.cpSync(path.join(PROJECTS, "desk"), edited, { recursive: true });
    fs.writeFileSync(
      path.join(edited, "specs/desk.yaml"),
      read(edited, "specs/desk.yaml").replace("code: string", "code: integer"),
    );
    const diff = () => compileIn(edited, "diff", "--against", path.join(STORED, "desk-catalog.json"));
    expect(diff).toThrow(/ended with 1.*name-functions.*code/s);
  });

  test.runIf(hasRedis)("queued tasks are run to their end", async () => {
    const { url } = await startRedis();
    const redis = new Redis(url);
    const stored = read(STORED, "redis.jsonl");
    for (const line of stored.trim().split("\n")) await redis.call(...JSON.parse(line));
    redis.disconnect();
    const wire = await connect(serverOf("desk"), { ...WITH_TASKS, transport: "http", args: ["--redis", url] });
    const results = [];
    for (const [, taskId] of stored.matchAll(/:task:([\w-]+)/g))
      results.push((await reach(wire, { taskId }, "completed")).result.structuredContent);
    expect(results).toEqual(["top", "bottom"].map((shelf) => ({ shelf, by: "anonymous" })));
  });
});

describe("paths that the manual gave", () => {
  test.runIf(hasProgram("sbcl", "Install Debian's sbcl."))(
    "the Lisp worker loads into a person's own REPL",
    async () => {
      const forms = [
        '(load "node_modules/toolwright/runtime/toolkits/lisp/worker/toolwright.lisp")',
        "(toolwright:start-listener)",
      ];
      const image = spawn("sbcl", ["--noinform", "--no-userinit", ...forms.flatMap((form) => ["--eval", form])], {
        cwd: INSTALL_DIR,
      });
      forThisTest({ close: () => void image.kill("SIGKILL") });
      let said = "";
      for (const stream of [image.stdout, image.stderr]) stream.on("data", (text) => (said += text));
      await expect.poll(() => said, { timeout: 50_000 }).toMatch(/MCP_LISP_ATTACH=\S+\n/);
      const env = { MCP_LISP_ATTACH: /MCP_LISP_ATTACH=(\S+)/.exec(said)[1] };
      const wire = await connect(path.join(PACKAGE_DIR, "dist/server.js"), { env });
      expect(textOf(await wire.call("repl-eval", { code: "(sb-posix:getpid)" }))).toContain(String(image.pid));
    },
  );

  test.for(["spec.schema.json", "specs/lisp/guides/repl-driven-development.md", "generator/templates/tools.md.hbs"])(
    "%s",
    (file) => {
      expect(read(PACKAGE_DIR, file)).not.toBe("");
    },
  );
});
