import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import * as jsonc from "jsonc-parser";
import toml from "smol-toml";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { SERVER_FLAGS } from "../../runtime/shell/flags.js";
import { entryFor } from "../../runtime/shell/install/entry.js";
import { CLIENTS } from "../../runtime/system/clients.js";
import { BUNDLED_SERVER, build, makeFolder, read, run, snapshot } from "../support/project.js";
import { connect } from "../support/wire.js";
import { useContacts } from "./contacts.js";

const contacts = useContacts();

function mcp(cwd, ...args) {
  const home = path.join(cwd, "home");
  const env = {
    HOME: home,
    USERPROFILE: home,
    APPDATA: home,
    XDG_CONFIG_HOME: "",
    CODEX_HOME: "",
    CLAUDE_CONFIG_DIR: "",
    GEMINI_CLI_HOME: "",
  };
  return run(contacts.server, ["mcp", ...args], { cwd, env });
}

const fitted = (profile, bytes) => ["--compat", profile, "--max-result-bytes", String(bytes)];

test.for([
  ["claude-code", ".mcp.json", "mcpServers", fitted("claude-code", 40000)],
  ["claude-desktop", "claude_desktop_config.json", "mcpServers"],
  ["cursor", ".cursor/mcp.json", "mcpServers"],
  ["vscode", ".vscode/mcp.json", "servers"],
  ["codex", ".codex/config.toml", "mcp_servers", fitted("codex", 38000)],
  ["zed", ".zed/settings.json", "context_servers"],
  ["gemini", ".gemini/settings.json", "mcpServers", fitted("gemini", 38000)],
  ["opencode", "opencode.json", "mcp", fitted("opencode", 48000)],
])(
  "%s gets an entry that starts the server, and loses it again",
  async ([client, ending, key, added = ["--compat", "portable"]]) => {
    const cwd = makeFolder();
    expect(mcp(cwd, "install", client, "--dry-run").stdout).toContain("Would set");
    expect(snapshot(cwd)).toEqual({});
    expect(mcp(cwd, "install", client, "--", "--read-only", "--workspace", ".").status).toBe(0);
    const [[file, text]] = Object.entries(snapshot(cwd));
    expect([file.endsWith(ending), file.startsWith("home")]).toEqual([true, client === "claude-desktop"]);
    const entry = (client === "codex" ? toml : JSON).parse(text)[key].contacts;
    const [command, ...args] = client === "opencode" ? entry.command : [entry.command, ...entry.args];
    expect(args).toEqual([contacts.server, "--read-only", "--workspace", cwd, ...added]);
    expect(await (await connect(args[0], { node: command, args: args.slice(1) })).toolNames()).toEqual([
      "list-contacts",
      ...(added.length > 2 ? ["read_result"] : []),
    ]);
    mcp(cwd, "uninstall", client);
    expect(snapshot(cwd)).toEqual({});
    mcp(cwd, "install", client, "--scope", "user");
    expect(Object.keys(snapshot(cwd))).toEqual([expect.stringMatching(/^home\//)]);
  },
);

const JSONC =
  '\ufeff// Mine.\r\n{\r\n\t"servers": {\r\n\t\t// The other one.\r\n\t\t"other": {\r\n\t\t\t"command": "x"\r\n\t\t}, // Keep.\r\n\t},\r\n}\r\n';
const TOML = '# Mine.\nnote = """\n[mcp_servers.contacts]\n"""\n\n[mcp_servers.other] # Keep.\ncommand = "x"\n';

test.for([
  ["vscode", ".vscode/mcp.json", JSONC],
  ["codex", ".codex/config.toml", TOML],
])("%s keeps comments and other entries, through a repeat and an uninstall", ([client, file, before]) => {
  const cwd = makeFolder({ [file]: before });
  mcp(cwd, "install", client);
  const installed = read(cwd, file);
  expect(installed).toMatch(/Mine\..*Keep\./s);
  expect(installed).toContain(path.basename(contacts.server));
  expect(mcp(cwd, "install", client).stdout).toContain("already");
  expect(read(cwd, file)).toBe(installed);
  mcp(cwd, "uninstall", client);
  expect(read(cwd, file)).toBe(before);
});

test("a second install changes the flags, and keeps what the person added to the entry", () => {
  const cwd = makeFolder({
    ".mcp.json": '{ "mcpServers": { "contacts": { "command": "old", "env": { "A": "1" } } } }',
    ".codex/config.toml":
      '[mcp_servers.contacts]\nargs = [\n  "old",\n]\ncwd = "here"\n[mcp_servers.contacts.env]\nA = "1"\n',
  });
  for (const client of ["claude-code", "codex"]) mcp(cwd, "install", client, "--plain", "--", "--confirm");
  const entry = { command: expect.stringMatching(/node|nvm/), args: [contacts.server, "--confirm"], env: { A: "1" } };
  expect(jsonc.parse(read(cwd, ".mcp.json")).mcpServers.contacts).toEqual(entry);
  expect(toml.parse(read(cwd, ".codex/config.toml")).mcp_servers.contacts).toEqual({
    ...entry,
    cwd: "here",
    env_vars: ["CONTACTS_FILE"],
    env: { A: "1", MCP_PROJECT_ROOT: "." },
  });
});

test.for([
  [["install", "claude-code"], { ".mcp.json": '{\n"mcpServers": {' }, 1, "at line 2"],
  [["install", "claude-code"], { ".mcp.json": '{ "mcpServers": [] }' }, 1, "not an object"],
  [["install", "codex"], { ".codex/config.toml": "\na = " }, 1, "at line 2"],
  [
    ["install", "codex"],
    { ".codex/config.toml": "mcp_servers = { contacts = { command = 'x' } }" },
    1,
    "left as it is",
  ],
  [["install", "cursr"], {}, 2, 'Did you mean "cursor"?'],
  [["install", "claude-desktop", "--scope", "project"], {}, 2, "no project scope"],
  [["install", "zed", "--", "--groups", "none"], {}, 2, "Unknown group"],
])("%j with %j is refused, and changes nothing", ([args, files, status, message]) => {
  const cwd = makeFolder(files);
  expect(mcp(cwd, ...args)).toMatchObject({ status, stderr: expect.stringContaining(message) });
  expect(snapshot(cwd)).toEqual(files);
});

test.skipIf(process.platform === "win32")("a file that is a link stays one", () => {
  const cwd = makeFolder({ "dotfiles/mcp.json": "{}" });
  fs.symlinkSync("dotfiles/mcp.json", path.join(cwd, ".mcp.json"));
  mcp(cwd, "install", "claude-code");
  expect(read(cwd, "dotfiles/mcp.json")).toContain("contacts");
});

let needy;
beforeAll(async () => {
  ({ server: needy } = await build({
    "specs/a.yaml": `server: { name: needy }
groups: { extra: { enabled: false }, switched: { enabled: false, enabledBy: switch } }
config:
  key: { type: string, secret: true, env: API_KEY }
  site: string
  given: { type: string, env: GIVEN }
  region?: { type: string, env: REGION }
  switch: { type: string, env: SWITCH, group: switched }
  unneeded: { type: string, group: extra, env: UNNEEDED }`,
  }));
});

function installNeedy(client, files, ...flags) {
  const cwd = makeFolder(files);
  const { stdout, stderr } = run(needy, ["mcp", "install", client, "--", "--set", "given=1", ...flags], { cwd });
  expect(stderr).toBe("");
  return {
    advice: stdout.split("\n").slice(1, -1),
    text: read(cwd, /^Added "needy" to (.*)\. R/.exec(stdout)[1].slice(cwd.length)),
  };
}

test("the required settings that an entry lacks are named", () => {
  expect(installNeedy("cursor").advice).toEqual([
    "Give it these variables there: API_KEY.",
    "It cannot start yet. Install it again, and add after --: --set site=VALUE",
  ]);
});

test("Codex is told to pass the settings' variables and its folder, and the person about trust", () => {
  const { advice, text } = installNeedy("codex");
  expect(toml.parse(text).mcp_servers.needy).toMatchObject({
    env_vars: ["API_KEY", "REGION", "SWITCH"],
    env: { MCP_PROJECT_ROOT: "." },
  });
  expect(advice.slice(0, 2)).toEqual([
    expect.stringContaining("trusts"),
    "Set these variables where you start it: API_KEY.",
  ]);
});

test.for([
  ['env = { A = "1" }', { A: "1", MCP_PROJECT_ROOT: "." }],
  ['env.A = "1"\nenv."b.c" = \'"\'', { A: "1", "b.c": '"', MCP_PROJECT_ROOT: "." }],
  ['[mcp_servers.needy.env]\nMCP_PROJECT_ROOT = "mine"', { MCP_PROJECT_ROOT: "mine" }],
])("Codex's variables are added to %j", ([old, env]) => {
  const before = `[mcp_servers.needy]\nenv_vars = ["MINE", { name = "B", source = "local" }]\n${old as string}`;
  const entry = toml.parse(installNeedy("codex", { ".codex/config.toml": before }).text).mcp_servers.needy;
  expect([entry.env, entry.env_vars]).toEqual([
    env,
    ["MINE", { name: "B", source: "local" }, "API_KEY", "REGION", "SWITCH"],
  ]);
});

test("the person's own profile and the variables of --dotenv stand", () => {
  const { advice, text } = installNeedy(
    "codex",
    { ".env": "API_KEY=k\nMCP_PROJECT_ROOT=." },
    "--compat=openai",
    "--dotenv",
    ".env",
  );
  expect(text + advice).not.toMatch(/API_KEY|MCP_PROJECT_ROOT|"--compat"/);
});

test("the person's own bound and time limit stand", () => {
  const files = { ".codex/config.toml": "[mcp_servers.needy]\ntool_timeout_sec = 5" };
  const { args, tool_timeout_sec } = toml.parse(installNeedy("codex", files, "--max-result-bytes=0").text).mcp_servers
    .needy;
  expect([args.filter((word) => word.includes("bytes")), tool_timeout_sec]).toEqual([["--max-result-bytes=0"], 5]);
});

test.for([
  [8000, undefined, []],
  [8000, 90_000, ["--max-result-bytes", "8000"]],
  [90_000, 500, []],
  [90_000, undefined, ["--max-result-bytes", "38000"]],
])("a server's bound of %s, and a tool's of %s, are never raised", ([maxResult, own, flags]) => {
  const definition = {
    maxResult,
    tools: [{ name: "t", hints: [], maxResult: own }],
    groups: [],
    settings: [],
    resources: [],
    prompts: [],
  };
  const request = { clientName: "codex", client: CLIENTS.get("codex"), words: [], known: SERVER_FLAGS };
  expect(entryFor(definition, request).members({}).args.slice(1)).toEqual(["--compat", "codex", ...flags]);
});

test("Gemini CLI is told to pass the variables that it would withhold", () => {
  const before = '{ "mcpServers": { "needy": { "env": {\n// Mine.\n"A": "1" } } } }';
  const { text } = installNeedy("gemini", { ".gemini/settings.json": before });
  expect(jsonc.parse(text).mcpServers.needy.env).toEqual({ A: "1", API_KEY: "${API_KEY}" });
  expect(text).toContain("// Mine.");
});

test("opencode's entry goes into the file that the project has", () => {
  expect(installNeedy("opencode", { "opencode.jsonc": "// Mine.\n{}" }).text).toMatch(/Mine.*"type": "local"/s);
});

const [STORE, USUAL] = ["local/Packages/Claude_abc/LocalCache/Roaming", "roaming"].map(
  (folder) => `${folder}/Claude/claude_desktop_config.json`,
);

test.for([
  ["claude-desktop", "win32", {}, USUAL],
  ["claude-desktop", "win32", { "local/Packages/Claude_abc/a": "" }, STORE],
  ["claude-desktop", "win32", { [STORE]: "", [USUAL]: "" }, STORE],
  // The app reads the usual file as long as it has none of its own.
  ["claude-desktop", "win32", { "local/Packages/Claude_abc/a": "", [USUAL]: "" }, USUAL],
  ["gemini", "linux", {}, "gemini/.gemini/settings.json"],
  ["zed", "darwin", {}, "home/.config/zed/settings.json"],
  ["zed", "linux", {}, "xdg/zed/settings.json"],
  ["opencode", "darwin", { "xdg/opencode/opencode.jsonc": "" }, "xdg/opencode/opencode.jsonc"],
])("the user's file of %s on %s, beside %j", ([client, platform, files, expected]) => {
  const dir = makeFolder(files);
  const folders = {
    HOME: "home",
    USERPROFILE: "home",
    APPDATA: "roaming",
    LOCALAPPDATA: "local",
    XDG_CONFIG_HOME: "xdg",
    GEMINI_CLI_HOME: "gemini",
  };
  for (const [name, folder] of Object.entries(folders)) vi.stubEnv(name, path.join(dir, folder));
  const spy = vi.spyOn(process, "platform", "get").mockReturnValue(platform);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    spy.mockRestore();
  });
  expect(CLIENTS.get(client).user()).toBe(path.join(dir, expected));
});

test.skipIf(process.platform === "win32").for([
  ["Homebrew", "Cellar/node@22/22.1.0/bin/node", "opt/node@22/bin/node"],
  ["nvm", "versions/node/v22.1.0/bin/node", "nvm-exec"],
  ["fnm", "node-versions/v22.1.0/installation/bin/node", "aliases/default/bin/node"],
  ["Volta", "tools/image/node/22.1.0/bin/node", "bin/node"],
  ["mise", "installs/node/22.1.0/bin/node", "installs/node/latest/bin/node"],
])("an entry made under %s outlasts the version of Node that made it", ([, versioned, lasting]) => {
  const script = lasting === "nvm-exec" ? '[ "$NODE_VERSION $1" = "node node" ] && shift && ' : "";
  const cwd = makeFolder({ [lasting]: `#!/bin/sh\n${script}exec "${process.execPath}" "$@"` });
  fs.chmodSync(path.join(cwd, lasting), 0o755);
  const pretend = `data:text/javascript,process.execPath=${JSON.stringify(path.join(cwd, versioned))}`;
  run(["--import", pretend, BUNDLED_SERVER], ["mcp", "install", "cursor"], { cwd });
  const { command, args, env } = JSON.parse(read(cwd, ".cursor/mcp.json")).mcpServers.toolwright;
  expect(spawnSync(command, [...args, "--version"], { env, encoding: "utf8" }).stdout).toMatch(/^toolwright/);
});

test.for(["claude-code", "codex", "opencode"])("installing for %s again names the flags that it drops", (client) => {
  const cwd = makeFolder();
  expect(mcp(cwd, "install", client, "--", "--read-only", "--workspace=.").stdout).not.toContain("drops");
  for (const flags of [["--dry-run"], []])
    expect(mcp(cwd, "install", client, ...flags, "--", "--workspace", ".").stdout).toContain("earlier --read-only.");
});
