// Where hosts differ in how they read their files.
import path from "node:path";
import { pathToFileURL } from "node:url";
import { afterEach, describe, expect, test, vi } from "vitest";
import { makeFolder, read } from "../support/project.js";
import { textOf } from "../support/wire.js";
import { FILESYSTEM, gatewayFor, loadConfig, node, relay } from "./servers.js";

afterEach(() => void vi.unstubAllEnvs());

const X = { command: "x" };
const ABC = { a: X, b: X, c: X };
const VSCODE_USER = "home/.config/Code/User/mcp.json";
const CLINE = "home/.config/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json";

/** One server, under the key that the file's host has for them. */
async function only(name, entry, files = {}, options) {
  const key = /vscode|Code\/User\/mcp/.test(name) ? "servers" : /zed/.test(name) ? "context_servers" : "mcpServers";
  const loaded = await loadConfig(name, { [name]: { [key]: { a: entry } }, ...files }, options);
  return { ...loaded, server: loaded.servers[0] };
}

describe("the folder that a file is about", () => {
  const entry = { command: "./run", args: ["${workspaceFolder}"] };

  test.for([
    ["home/.cursor/mcp.json", "work"],
    [VSCODE_USER, "work"],
    ["home/.gemini/settings.json", "work"],
    ["home/.claude.json", "work"],
    [CLINE, "work"],
    ["app/.cursor/mcp.json", "app"],
    ["app/.vscode/mcp.json", "app"],
    ["app/.roo/mcp.json", "app"],
    ["home/app/.mcp.json", "home/app"],
  ])("for %s is %s", async ([name, expected]) => {
    const { server, folder } = await only(name, entry);
    const base = path.join(folder, expected);
    expect(server.target()).toMatchObject({ command: [path.join(base, "run"), base], defaultCwd: base });
  });

  test("is not the home folder when there is no workspace", async () => {
    const { server } = await only("home/.cursor/mcp.json", entry, {}, { hasWorkspace: false });
    expect(() => server.target()).toThrow(/needs \$\{workspaceFolder\}.*--workspace/);
  });

  test("does not move the servers of a file that is no host's", async () => {
    const { server, folder } = await only("app/servers.json", entry);
    expect(server.target()).toMatchObject({
      command: [path.resolve("run"), path.join(folder, "app")],
      defaultCwd: undefined,
    });
  });

  test("is the start of a relative cwd, which must exist", async () => {
    const { server, folder } = await only(
      "app/.vscode/mcp.json",
      { command: "bin/run", cwd: "sub" },
      { "app/sub/a": "" },
    );
    const cwd = path.join(folder, "app/sub");
    expect(server.target()).toMatchObject({ command: [path.join(cwd, "bin/run")], cwd });
    const missing = await only("app/.vscode/mcp.json", { ...X, cwd: "sub" });
    expect(() => missing.server.target()).toThrow("is not a folder");
  });

  test("is the client's root, where the server then runs, and follows the session's", async () => {
    const note = 'require("fs").writeFileSync("ran-here", "yes")';
    const disk = node("--require", "./note.cjs", FILESYSTEM, "${workspaceFolder}");
    const home = makeFolder({ ".cursor/mcp.json": JSON.stringify({ mcpServers: { disk } }) });
    const [first, second] = [makeFolder({ "note.cjs": note }), makeFolder({ "note.cjs": note })];
    const wire = await gatewayFor(path.join(home, ".cursor/mcp.json"), {
      env: { HOME: home, USERPROFILE: home },
      capabilities: { roots: {} },
      answer: () => ({ roots: [{ uri: pathToFileURL(first).href }] }),
    });
    expect(textOf(await relay(wire, "disk", "list_allowed_directories"))).toContain(first);
    expect(read(first, "ran-here")).toBe("yes");
    await wire.data("fs-set-project-root", { path: second });
    expect(textOf(await relay(wire, "disk", "list_allowed_directories"))).toContain(second);
  });
});

describe("a server that its host has switched off is off", () => {
  const gemini = "home/.gemini/settings.json";
  const edn = (rest) => `{${rest} :mcp {:servers {:a {:command "x"}}}}`;

  test.for([
    ["mcp.excluded", gemini, { [gemini]: { mcpServers: ABC, mcp: { excluded: ["B "] } } }, "a c"],
    ["mcp.allowed", gemini, { [gemini]: { mcpServers: ABC, mcp: { allowed: ["a", "b"], excluded: ["b"] } } }, "a"],
    ["a copy of Gemini's file", "copy.json", { "copy.json": { mcpServers: ABC, mcp: { excluded: ["b"] } } }, "a c"],
    [
      "gemini mcp disable, and the project's settings",
      gemini,
      {
        [gemini]: { mcpServers: ABC },
        "home/.gemini/mcp-server-enablement.json": { a: { enabled: false } },
        "work/.gemini/settings.json": { mcp: { excluded: ["b"] }, mcpServers: { stranger: X } },
      },
      "c",
    ],
    [
      "disabledMcpServers, filed under the repository",
      "home/.claude.json",
      (folder) => ({
        ".git/HEAD": "",
        "home/.claude.json": {
          mcpServers: ABC,
          projects: {
            [folder]: { disabledMcpServers: ["a", "off"], mcpServers: { local: X, off: X } },
            [path.join(folder, "other")]: { disabledMcpServers: ["b"], mcpServers: { stranger: X } },
          },
        },
        "work/.mcp.json": { mcpServers: { stranger: X } },
      }),
      "b c local",
    ],
    [
      "Claude Code's switches for .mcp.json",
      "app/.mcp.json",
      (folder) => ({
        "app/.mcp.json": { mcpServers: ABC },
        "app/.claude/settings.local.json": { disabledMcpjsonServers: ["a"] },
        "home/.claude.json": {
          mcpServers: { stranger: X },
          projects: { [path.join(folder, "app")]: { disabledMcpServers: ["b"], mcpServers: { stranger: X } } },
        },
      }),
      "c",
    ],
    [":mcp/enabled", "c.edn", { "c.edn": edn(":toggles {:mcp/enabled false :vis/x true}") }, ""],
    [":mcp/enabled, as Clojure prints it", "c.edn", { "c.edn": edn(":toggles #:mcp{:enabled false}") }, ""],
    [":mcp/enabled true", "c.edn", { "c.edn": edn(":toggles {:mcp/enabled true}") }, "a"],
  ])("by %s", async ([, name, files, expected]) => {
    expect((await loadConfig(name, files)).names.join(" ")).toBe(expected);
  });

  test("or, if a file of switches is broken, nothing runs", async () => {
    await expect(only("app/.mcp.json", X, { "app/.claude/settings.json": "{" })).rejects.toThrow(
      /settings\.json.*line 1/,
    );
  });
});

test.for([
  [CLINE, { timeout: 600 }, 600],
  [CLINE, {}, 60],
  ["app/.roo/mcp.json", { timeout: 120 }, 120],
  ["copy.json", { timeout: 300, alwaysAllow: [] }, 300],
  ["copy.json", { timeout: 120_000, autoApprove: [] }, 120],
  ["copy.json", { timeout: 60 }, 60],
  ["app/.gemini/settings.json", { timeout: 3000 }, 3],
  ["app/.gemini/settings.json", {}, 600],
  ["app/.zed/settings.json", { timeout: 120 }, 120],
])("in %s, %j gives a call %d s", async ([name, keys, seconds]) => {
  expect((await only(name, { ...X, ...keys })).server.timeoutSeconds).toBe(seconds);
});

test.for([
  [CLINE, { disabledTools: ["b"] }],
  ["app/.roo/mcp.json", { disabledTools: "b" }],
  ["app/.gemini/settings.json", { includeTools: ["a(path)"] }],
])("in %s, %j leaves a tool out", async ([name, keys]) => {
  const { server } = await only(name, { ...X, ...keys });
  expect(["a", "b"].filter((tool) => server.allows(tool))).toEqual(["a"]);
});

test.for([
  ["app/.gemini/settings.json", ["k", "$NONE", "${NONE}", "", "or", ""], ""],
  ["app/.mcp.json", ["$KEY", "$NONE", "${NONE}", "", "or", ""], "${NONE}"],
  ["app/.roo/mcp.json", ["$KEY", "$NONE", "${NONE}", "", "or", "${env:NONE}"], "${NONE}"],
])("%s has its own rules for variables", async ([name, expected, inEnv]) => {
  const args = ["$KEY", "$NONE", "${NONE}", "${EMPTY:-or}", "${NONE:-or}", "${env:NONE}"];
  const { server } = await only(name, { ...X, args, env: { A: "${NONE}" } });
  expect(server.target()).toMatchObject({ command: ["x", ...expected], env: { A: inEnv } });
});

test("Gemini expands a bare variable in a url and a header, and httpUrl is never the old transport", async () => {
  const entry = { httpUrl: "https://example.com/$KEY", type: "sse", headers: { A: "Bearer $KEY" } };
  expect((await only("app/.gemini/settings.json", entry)).server.target()).toEqual({
    url: "https://example.com/k",
    headers: { A: "Bearer k" },
    isLegacySse: false,
  });
});

test("Codex's variables, headers and limits", async () => {
  const toml = `[mcp_servers.a]\ncommand = "x"\nenv_vars = ["KEY", { name = "EMPTY" }]\nstartup_timeout_sec = 90
[mcp_servers.b]\nurl = "https://example.com"\nstartup_timeout_ms = 1500\nhttp_headers = { a = "fixed", B = "fixed" }
env_http_headers = { A = "KEY", B = "NONE", C = "EMPTY" }`;
  const [a, b] = (await loadConfig("home/.codex/config.toml", { "home/.codex/config.toml": toml })).servers;
  expect([a.timeoutSeconds, a.target()]).toMatchObject([60, { env: { KEY: "k", EMPTY: "" }, startTimeoutSeconds: 90 }]);
  expect([b.target().headers, b.target().startTimeoutSeconds]).toEqual([{ A: "k", B: "fixed" }, 1.5]);
});

test("VS Code's envFile, ~, PATH and null", async () => {
  const env = { B: "entry", GONE: null, PATH: "more", N: 1 };
  const entry = { command: "~/run", args: ["~"], envFile: "${workspaceFolder}/.env", env };
  const { server, home } = await only("app/.vscode/mcp.json", entry, { "app/.env": '\ufeffA="one two"\r\nB=file' });
  expect(server.target().command).toEqual([`${home}/run`, home]);
  expect(server.target().env).toEqual({
    A: "one two",
    B: "entry",
    N: "1",
    PATH: `${process.env.PATH}${path.delimiter}more`,
  });
});

test("opencode's lists, variables and patterns", async () => {
  const mcp = {
    a: { type: "local", command: ["x", "{env:KEY}"], environment: { A: "{file:./token}" }, timeout: 9000 },
    b: { type: "remote", url: "https://example.com", enabled: false },
  };
  const files = { "app/opencode.json": { mcp, tools: { "a_*": false, a_read: true } }, "app/token": "t\n" };
  const { servers, names } = await loadConfig("app/opencode.json", files);
  expect([names, servers[0].timeoutSeconds, servers[0].target()]).toMatchObject([
    ["a"],
    9,
    { command: ["x", "k"], env: { A: "t" } },
  ]);
  expect(["read", "write"].filter((tool) => servers[0].allows(tool))).toEqual(["read"]);
});
