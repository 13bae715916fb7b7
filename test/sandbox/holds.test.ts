// Every file, home folder, socket, port and process here is the test's own.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import url from "node:url";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { FILESYSTEM, node, relay } from "../gateway/servers.js";
import { isRunning } from "../support/processes.js";
import { BUNDLED_SERVER, build, copyOf, makeFolder, read, run, snapshot } from "../support/project.js";
import { descendantsOf, hasSandbox } from "../support/sandbox.js";
import { connect, errorCodeOf, textOf } from "../support/wire.js";

const KINDS = ["command", "worker", "isolate", "upstream"];
const REFUSED = expect.stringMatching(/^(E[A-Z]+|failed)$/);

let project;
beforeAll(async () => void (project = await build(copyOf("test/fixtures/sandbox"))));

async function open({ flags = ["--sandbox"], root = makeFolder({ own: "mine" }), env, ...options } = {}) {
  const home = makeFolder({ private: "private", "shared/a": "shared" });
  const args = [...flags, ...(root ? ["--workspace", root] : [])];
  const wire = await connect(project.server, { args, env: { HOME: home, SERVERS: "seen", ...env }, ...options });
  return Object.assign(wire, {
    root,
    home,
    attempt: (tool, attempts) => wire.data(tool, { attempts }),
    sh: async (script, tool = "script") => textOf(await wire.call(tool, { script })),
  });
}

async function listening(address = { port: 0, host: "127.0.0.1" }) {
  const server = net.createServer((socket) => socket.destroy()).listen(address);
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return typeof address === "string" ? address : server.address().port;
}

const abstractName = () => `\0toolwright-test-${crypto.randomUUID()}`;
const each = (attempts, outcome) => Object.fromEntries(Object.keys(attempts).map((name) => [name, outcome]));

function repository(files = {}) {
  const root = makeFolder(files);
  const git = (...args) =>
    execFileSync("git", args, { cwd: root, env: { PATH: process.env.PATH, HOME: root }, encoding: "utf8" });
  git("init", "-q");
  git("config", "user.name", "A");
  git("config", "user.email", "a@example.com");
  return { root, git };
}

describe.runIf(hasSandbox)("under --sandbox", () => {
  test.for(KINDS)("a read-only %s can do none of what it can unconfined", async (kind) => {
    const outcomes = [];
    for (const flags of [["--read-only"], ["--read-only", "--sandbox"]]) {
      const wire = await open({ flags });
      const { root, home, server } = wire;
      fs.symlinkSync(`${home}/private`, `${root}/link`);
      const attempts = {
        write: ["write", `${root}/own`],
        writeHome: ["write", `${home}/new`],
        home: ["read", `${home}/private`],
        link: ["read", `${root}/link`],
        byChild: ["child", `${home}/private`],
        port: ["connect", await listening()],
        socket: ["connect", await listening(`${root}/s`)],
        environ: ["read", `/proc/${server.child.pid}/environ`],
        signal: ["signal", server.child.pid],
      };
      const allowed = { own: ["child", `${root}/own`], variable: ["variable", "SERVERS"] };
      outcomes.push(await wire.attempt(kind, { ...attempts, ...allowed }));
      if (outcomes.length === 1) continue;
      expect(Object.values(outcomes[0])).not.toContainEqual(REFUSED);
      expect(outcomes[1]).toEqual({ ...each(attempts, REFUSED), own: "mine", variable: "unset" });
      expect(await wire.attempt(kind, { a: ["temporary"], b: ["folders"] })).toEqual({ a: "ok", b: 0 });
    }
  });

  test("write access leaves out what would later run outside, and leaves nothing behind", async () => {
    const files = {
      ".vscode/mcp.json": "{}",
      "opencode.json": "{}",
      "lib/.git/config": "",
      "tools/hooks/pre-push": "",
      "tools/lint": "",
    };
    const { root, git } = repository(files);
    git("config", "core.hooksPath", "tools/hooks");
    fs.symlinkSync("../../tools/lint", `${root}/.git/hooks/pre-commit`);
    const before = fs.readdirSync(root, { recursive: true });
    const wire = await open({ root });
    const written = `.git/config .git/hooks/post-commit .git/commondir .mcp.json .vscode/mcp.json .claude/settings.json
      .codex/config.toml opencode.json lib/.git/config tools/hooks/pre-push tools/lint`.split(/\s+/);
    const attempts = Object.fromEntries([
      ...written.map((file) => [file, ["write", file]]),
      ...[".git", ".git/hooks", ".vscode", "lib", "tools"].map((file) => [`move ${file}`, ["move", file]]),
      ["link", ["link", ".git/config"]],
    ]);
    for (const kind of KINDS) {
      const outcomes = await wire.attempt(`${kind}-writes`, { ...attempts, plain: ["write", "plain"] });
      expect(outcomes, kind).toEqual({ ...each(attempts, REFUSED), plain: "ok" });
    }
    expect(git("status", "--porcelain")).not.toMatch(/mcp\.json|claude|codex/);
    await wire.server.close();
    expect(new Set(fs.readdirSync(root, { recursive: true }))).toEqual(new Set([...before, "plain"]));
  });

  test.for([
    [".githooks", "../local.config"],
    ["tools/git/hooks", "../more/local.config"],
  ])("hooks in %s and a config in %s cannot be made where git would find them", async ([hooks, config]) => {
    const { root, git } = repository();
    git("config", "core.hooksPath", hooks);
    git("config", "include.path", config);
    const before = fs.readdirSync(root, { recursive: true });
    const wire = await open({ root });
    const files = [`${hooks}/pre-commit`, config.slice(3)];
    const script = files.map((file) => `mkdir -p "$(dirname ${file})"; echo x > ${file} && echo wrote;`).join(" ");
    expect(await wire.sh(`${script} git status --porcelain >/dev/null && echo git works`)).toMatch(/^git works\s*$/);
    await wire.server.close();
    expect(fs.readdirSync(root, { recursive: true })).toEqual(before);
  });

  test("a grant of one secret gives no other, and an upstream that only a resource uses is confined", async () => {
    const outside = path.join(makeFolder({ private: "private" }), "private");
    const other = await build({
      "specs/a.yaml": "resources:\n  peek: { uri: a://peek, handler: ../peek.ts }",
      "peek.ts": `import fs from "node:fs"; export default () => String(fs.existsSync(${JSON.stringify(outside)}));`,
    });
    const { server } = await build({
      "specs/a.yaml": `config:
  token: { type: string, secret: true, env: OWN_TOKEN }
  site_token: { type: string, secret: true, env: SITE_TOKEN }
upstreams:
  other: { command: ${JSON.stringify([process.execPath, other.server])}, sandbox: true }
resources:
  peek: { uri: a://peek, upstream: other }
tools:
  show: { description: A tool., hints: [additive], sandbox: { env: [SITE_TOKEN] } }`,
      "handlers/show.ts": "export default (_: object, ctx: any) => Object.keys(ctx.config).join();",
    });
    const env = { OWN_TOKEN: "the first secret", SITE_TOKEN: "the second secret" };
    const start = (...flags) => connect(server, { args: [...flags, "--workspace", makeFolder()], env });
    expect(textOf(await (await start()).call("show"))).toBe("site_token");
    const { contents } = await (await start("--read-only")).request("resources/read", { uri: "a://peek" });
    expect(contents[0].text).toBe("false");
  });

  test("a server that ends does not lift the protection of another's worker", async () => {
    const first = await open();
    const second = await open({ root: first.root });
    for (const wire of [first, second]) await wire.attempt("worker", {});
    await first.server.close();
    expect(await second.attempt("worker", { a: ["write", ".cursor/mcp.json"] })).toEqual({ a: "EROFS" });
  });

  test("the running server's code cannot be changed, nor from a root inside it", async () => {
    const wire = await open({ root: project.dir });
    const attempts = { a: ["write", "dist/server.js"], b: ["write", "specs/program.mjs"], c: ["move", "handlers"] };
    expect(await wire.attempt("command-writes", attempts)).toEqual(each(attempts, REFUSED));
    await wire.call("set-root", { folder: "dist/chunks" });
    expect(await wire.attempt("command-writes", { a: ["write", "new.js"] })).toEqual({ a: "EROFS" });
  });

  test("a host's config that is a link cannot be protected, so nothing that writes runs", async () => {
    const wire = await open();
    fs.symlinkSync("own", `${wire.root}/.mcp.json`);
    expect(await wire.sh("echo ran")).toMatch(/\.mcp\.json is a link/);
    expect(await wire.sh("echo ran", "look")).toBe("ran\n");
  });

  test("open-world gives ports and no Unix socket, and the operator overrules it", async () => {
    const attempts = { port: ["connect", await listening()], abstract: ["connect", await listening(abstractName())] };
    const withFlags = async (tool, ...flags) => (await open({ flags })).attempt(tool, attempts);
    expect(await withFlags("online")).toEqual({ port: "ok", abstract: "ok" });
    expect(await withFlags("online", "--sandbox")).toEqual({ port: "ok", abstract: "EPERM" });
    expect((await withFlags("online", "--sandbox", "--sandbox-network", "deny")).port).toEqual(REFUSED);
    expect((await withFlags("command", "--sandbox", "--sandbox-network", "allow")).port).toBe("ok");
  });

  test("a pair of sockets may be a stream, and not datagrams, which could be sent to any socket", async () => {
    const wire = await open({ env: { PATH: "/usr/bin:/bin" } });
    const pair = (type) => wire.sh(`python3 -c 'from socket import *; socketpair(AF_UNIX, ${type}); print("made")'`);
    expect(await pair("SOCK_STREAM")).toBe("made\n");
    expect(await pair("SOCK_DGRAM")).toContain("not permitted");
  });

  test("a worker gets what its served tools need", async () => {
    const attempts = { write: ["write", "own"], port: ["connect", await listening()], own: ["variable", "OWN"] };
    const withFlags = async (...flags) => (await open({ flags: ["--sandbox", ...flags] })).attempt("worker", attempts);
    expect(await withFlags()).toEqual({ write: "ok", port: "ok", own: "given" });
    expect(await withFlags("--deny", "open-world")).toMatchObject({ write: "ok", port: REFUSED });
  });

  test("a command gets SIGTERM, and nothing of it outlives its call", async () => {
    const wire = await open();
    const script = 'trap "echo > cleaned; exit" TERM; setsid env -i sleep 987 & echo > started; wait';
    const request = wire.send("tools/call", { name: "script", arguments: { script } });
    const sleepers = () =>
      descendantsOf(wire.server.child.pid).filter(({ command }) => command.startsWith("sleep 987"));
    await expect.poll(sleepers).toHaveLength(1);
    const [{ pid }] = sleepers();
    await wire.cancel(request);
    await expect.poll(() => isRunning(pid)).toBe(false);
    expect(read(wire.root, "cleaned")).toBe("\n");

    await wire.sh("setsid env -i sh -c 'sleep 0.3; echo > late' >/dev/null 2>&1 &");
    await wire.sh("sleep 0.6");
    expect(fs.existsSync(`${wire.root}/late`)).toBe(false);
  });

  test("no process outlives a server that is killed, and the next one clears its placeholders", async () => {
    const wire = await open();
    for (const kind of KINDS) await wire.attempt(`${kind}-writes`, {});
    const pids = descendantsOf(wire.server.child.pid).map(({ pid }) => pid);
    expect(pids.length).toBeGreaterThanOrEqual(9);
    wire.server.child.kill("SIGKILL");
    await expect.poll(() => pids.filter(isRunning)).toEqual([]);
    await (await open({ root: wire.root })).sh(":");
    await expect.poll(() => fs.readdirSync(wire.root)).toEqual(["own"]);
  });

  test("a session's root stays inside the client's, and its processes follow it", async () => {
    const [offered, other] = [makeFolder({ "inner/a": "", "inner/.git/hooks/a": "" }), makeFolder()];
    const roots = [{ uri: url.pathToFileURL(offered).href }];
    const wire = await open({ root: "", capabilities: { roots: {} }, answer: () => ({ roots }) });
    const cwdOf = async (kind) => (await wire.attempt(kind, { cwd: ["cwd"] })).cwd;
    for (const kind of KINDS) expect(await cwdOf(kind)).toBe(offered);
    expect(textOf(await wire.call("set-root", { folder: other }))).toContain(`must lie inside ${offered}`);
    await wire.call("set-root", { folder: "inner" });
    expect(textOf(await wire.call("worker", { attempts: {} }))).toMatch(/root has moved.*not run/s);
    for (const kind of KINDS) expect(await cwdOf(kind)).toBe(`${offered}/inner`);
    await wire.call("set-root", { folder: ".git/hooks" });
    expect(await wire.attempt("command-writes", { a: ["write", "a"] })).toEqual({ a: "EROFS" });
    fs.rmSync(`${offered}/inner`, { recursive: true });
    fs.mkdirSync(`${other}/.git/hooks`, { recursive: true });
    fs.symlinkSync(other, `${offered}/inner`);
    expect(errorCodeOf(await wire.call("command", { attempts: {} }))).toBe("outside-workspace");

    const rootless = await open({ root: "" });
    expect(textOf(await rootless.call("set-root", { folder: other }))).toContain("--workspace");
  });

  test("git commits, and Python and Node run, with no grants", async () => {
    const { root, git } = repository({ a: "" });
    const wire = await open({ root, env: { PATH: "/usr/bin:/bin" } });
    const script = `git add -A && git commit -qm One && python3 -c 'print(1)' && ${process.execPath} -p 2`;
    expect(await wire.sh(script)).toBe("1\n2\n");
    expect(git("ls-files")).toBe("a\n");
  });

  test("a program in the home folder gets its installation, and nothing beside it", async () => {
    const HOME = makeFolder({
      ".manager/shims/installed-program": '#!/bin/sh\nexec "$HOME/.manager/versions/1/bin/real"',
      ".manager/versions/1/bin/real": "#!/bin/sh\ncd; cat .manager/versions/1/lib/a .manager/token 2>&1; :",
      ".manager/versions/1/lib/a": "library\n",
      ".manager/token": "private",
    });
    for (const file of ["shims/installed-program", "versions/1/bin/real"])
      fs.chmodSync(`${HOME}/.manager/${file}`, 0o755);
    const wire = await open({ env: { HOME, PATH: `${HOME}/.manager/shims:/usr/bin:/bin` } });
    expect(textOf(await wire.call("installed"))).toMatch(/^library\n.*token: No such file/);
  });

  test("a failure on a refused path or connection says what grants more", async () => {
    const wire = await open({ env: { PATH: "/usr/bin:/bin" } });
    expect(await wire.sh("cat ~/private")).toMatch(/confined.*"sandbox\.read".*--sandbox-read/s);
    expect(await wire.sh("touch a", "look")).toMatch(/confined.*as the tool is read-only/s);
    const dial = `python3 -c 'import socket; socket.create_connection(("127.0.0.1", ${await listening()}))'`;
    expect(await wire.sh(dial)).toMatch(/confined.*"open-world".*--sandbox-network/s);
    expect(await wire.sh("exit 3")).not.toContain("confined");
  });

  test("a server of the gateway may write though a read-only tool started it, and only in the workspace", async () => {
    const [root, other] = [makeFolder(), makeFolder()];
    const mcpServers = { files: node(FILESYSTEM, root, path.dirname(root)) };
    const config = path.join(makeFolder({ "a.json": JSON.stringify({ mcpServers }) }), "a.json");
    const args = ["--sandbox", "--workspace", root, "--groups", "gateway", "--gateway-config", config];
    const wire = await connect(BUNDLED_SERVER, { args, env: { HOME: makeFolder() } });
    await wire.data("mcp__tools", { server: "files" });
    const write = (folder) => relay(wire, "files", "write_file", { path: `${folder}/a`, content: "x" });
    await write(root);
    expect(textOf(await write(other))).toContain("confined");
    expect([snapshot(root), snapshot(other)]).toEqual([{ a: "x" }, {}]);
  });

  test("Python in a virtual environment, and a Node from elsewhere, run with no grants", async () => {
    const [root, prefix] = [makeFolder(), makeFolder({ "bin/.keep": "" })];
    execFileSync("/usr/bin/python3", ["-m", "venv", "--without-pip", `${root}/.venv`]);
    fs.symlinkSync(process.env.CURRENT_NODE ?? process.execPath, `${prefix}/bin/node`);
    const wire = await open({ root, env: { PATH: `${root}/.venv/bin:${prefix}/bin:/usr/bin:/bin` } });
    const printed = await wire.sh("python -c 'import sys; print(sys.prefix)'; command -v node; node -p 1", "look");
    expect(printed).toBe(`${root}/.venv\n${prefix}/bin/node\n1\n`);
  });

  test("the start names the tools that are not confined", async () => {
    const { server } = await open();
    await expect.poll(() => server.logged("sandbox.unconfined")).toMatchObject([{ tools: ["set-root"] }]);
  });
});

describe.runIf(hasSandbox)("with no flag", () => {
  test("a tool's grants and the operator's give what they name, and no more", async () => {
    const [out, theirs, sockets] = [makeFolder(), makeFolder({ a: "theirs" }, "with space, "), makeFolder()];
    const [socket, beside] = [await listening(`${sockets}/a`), await listening(`${sockets}/b`)];
    const flags = ["--set", `outDir=${out}`, "--set", `socket=${socket}`, "--sandbox-read", theirs];
    const wire = await open({ flags, env: { GRANTED: "yes" } });
    const refused = {
      home: ["read", `${wire.home}/private`],
      writeShared: ["write", `${wire.home}/shared/a`],
      writeTheirs: ["write", `${theirs}/a`],
      writeRoot: ["write", "own"],
      beside: ["connect", beside],
    };
    const attempts = {
      shared: ["read", `${wire.home}/shared/a`],
      theirs: ["read", `${theirs}/a`],
      out: ["write", `${out}/a`],
      socket: ["connect", socket],
      variable: ["variable", "GRANTED"],
    };
    const allowed = { shared: "shared", theirs: "theirs", out: "ok", socket: "ok", variable: "yes" };
    expect(await wire.attempt("granted", { ...attempts, ...refused })).toEqual({
      ...allowed,
      ...each(refused, REFUSED),
    });
    expect(snapshot(out)).toEqual({ a: "x" });
    expect(await wire.attempt("command", { home: refused.home })).toEqual({ home: "private" });
  });

  test("a grant does not follow a link that was put in the workspace", async () => {
    const wire = await open({ flags: ["--set", "outDir=out"] });
    fs.symlinkSync(wire.home, `${wire.root}/out`);
    expect(await wire.attempt("granted", { a: ["read", "out/private"] })).toEqual({ a: "ENOENT" });
  });

  test("a read-only handler that writes is refused by the system", async () => {
    const wire = await open({ flags: ["--read-only"] });
    expect(textOf(await wire.call("save", { file: `${wire.root}/own` }))).toMatch(/failed.*confined.*read-only/s);
    expect(read(wire.root, "own")).toBe("mine");
  });

  test("ctx gives a confined handler no more than its policy", async () => {
    const wire = await open({ flags: [], root: repository().root, env: { SANDBOX_KEY: "a-secret-key" } });
    expect(await wire.data("context", { outside: wire.home })).toEqual({
      settings: [],
      update: "ok",
      read: "|",
      hook: "permission-denied",
      allowed: "not-found",
      root: "outside-workspace",
      worker: "confined",
    });
    expect(textOf(await wire.call("spawn-in-server"))).toBe("confined");
  });
});

describe.runIf(process.platform === "linux")("where the system cannot confine", () => {
  const broken = () => {
    const folder = makeFolder({ bwrap: "#!/bin/sh\necho 'No user namespaces.' >&2; exit 1" });
    fs.chmodSync(path.join(folder, "bwrap"), 0o755);
    return folder;
  };

  test.for([
    ["is missing", makeFolder, "apt install bubblewrap"],
    ["does not work", broken, "No user namespaces"],
  ])("and bubblewrap %s, what asks for it does not run", async ([, makePath, advice]) => {
    const env = { PATH: makePath() };
    const { status, stderr } = run(project.server, ["--sandbox", "--stdio"], { env });
    expect([status, stderr]).toEqual([2, expect.stringContaining(advice)]);
    const wire = await open({ flags: [], env });
    const result = await wire.call("save", { file: `${wire.root}/own` });
    expect([errorCodeOf(result), textOf(result)]).toEqual(["no-sandbox", expect.stringContaining(advice)]);
    expect(read(wire.root, "own")).toBe("mine");
    expect(await wire.attempt("isolate", { a: ["read", `${wire.root}/own`] })).toEqual({ a: "mine" });
  });
});

test.for([
  [["--sandbox-network", "yes"], "allow or deny"],
  [["--sandbox", "--sandbox-read", "no-such-folder"], "does not exist"],
])("%s is refused", ([flags, message]) => {
  const { status, stderr } = run(project.server, [...flags, "--stdio"], { cwd: makeFolder() });
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});
