import fs from "node:fs";
import path from "node:path";
import * as jsonc from "jsonc-parser";
import toml from "smol-toml";
import { expect, test } from "vitest";
import { build, makeFolder, read, run, snapshot } from "../support/project.js";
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
  };
  return run(contacts.server, ["mcp", ...args], { cwd, env });
}

test.for([
  ["claude-code", ".mcp.json", "mcpServers"],
  ["claude-desktop", "claude_desktop_config.json", "mcpServers"],
  ["cursor", ".cursor/mcp.json", "mcpServers"],
  ["vscode", ".vscode/mcp.json", "servers"],
  ["codex", ".codex/config.toml", "mcp_servers"],
  ["zed", ".zed/settings.json", "context_servers"],
  ["gemini", ".gemini/settings.json", "mcpServers"],
])("%s gets an entry that starts the server, and loses it again", async ([client, ending, key]) => {
  const cwd = makeFolder();
  expect(mcp(cwd, "install", client, "--dry-run").stdout).toContain("Would set");
  expect(snapshot(cwd)).toEqual({});
  expect(mcp(cwd, "install", client, "--", "--read-only", "--workspace", ".").status).toBe(0);
  const [[file, text]] = Object.entries(snapshot(cwd));
  expect([file.endsWith(ending), file.startsWith("home")]).toEqual([true, client === "claude-desktop"]);
  const { command, args } = (client === "codex" ? toml : JSON).parse(text)[key].contacts;
  expect(args).toEqual([contacts.server, "--read-only", "--workspace", cwd]);
  expect(await (await connect(args[0], { node: command, args: args.slice(1) })).toolNames()).toEqual(["list-contacts"]);
  mcp(cwd, "uninstall", client);
  expect(snapshot(cwd)).toEqual({});
  mcp(cwd, "install", client, "--scope", "user");
  expect(Object.keys(snapshot(cwd))).toEqual([expect.stringMatching(/^home\//)]);
});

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
  for (const client of ["claude-code", "codex"]) mcp(cwd, "install", client, "--", "--confirm");
  const entry = { command: process.execPath, args: [contacts.server, "--confirm"], env: { A: "1" } };
  expect(jsonc.parse(read(cwd, ".mcp.json")).mcpServers.contacts).toEqual(entry);
  expect(toml.parse(read(cwd, ".codex/config.toml")).mcp_servers.contacts).toEqual({ ...entry, cwd: "here" });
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

test("the required settings that an entry lacks are named", async () => {
  const { dir } = await build({
    "specs/a.yaml": `groups: { extra: { enabled: false } }
config:
  key: { type: string, secret: true, env: API_KEY }
  site: string
  given: { type: string, env: GIVEN }
  unneeded: { type: string, group: extra }`,
  });
  const args = ["mcp", "install", "cursor", "--", "--set", "given=1"];
  const { stdout } = run(path.join(dir, "dist/server.js"), args, { cwd: dir });
  expect(stdout.split("\n").slice(1)).toEqual([
    "Give it these variables there: API_KEY.",
    "It cannot start yet. Install it again, and add after --: --set site=VALUE",
    "",
  ]);
});
