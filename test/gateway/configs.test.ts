import path from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { makeFolder } from "../support/project.js";
import { textOf } from "../support/wire.js";
import { gatewayFor, loadConfig } from "./servers.js";

afterEach(() => void vi.unstubAllEnvs());

const load = (name, text) => loadConfig(name, { [name]: text });

const LOCAL = { command: ["run", "k"], env: { A: "k" } };
const REMOTE = { url: "https://example.com/mcp", headers: { Authorization: "Bearer k" } };

test.for([
  [
    ".mcp.json",
    `\ufeff{"mcpServers": {"a": {"command": "\${NONE:-run}", "args": ["\${KEY}"], "env": {"A": "\${KEY}"}}, "off": {"command": "x", "disabled": true},
      "b": {"type": "http", "url": "https://example.com/mcp", "headers": {"Authorization": "Bearer \${KEY}"}},
      "self": {"command": "toolwright-server", "args": ["--gateway-config", "./.mcp.json"]}}}`,
  ],
  [
    ".vscode/mcp.json",
    `// Mine.\r\n{"servers": {"a": {"type": "stdio", "command": "run", "args": ["\${env:KEY}"], "env": {"A": "\${env:KEY}"},},
      "b": {"url": "https://example.com/mcp", "headers": {"Authorization": "Bearer \${env:KEY}"}}}}`,
  ],
  [
    ".gemini/settings.json",
    '{"mcpServers": {"a": {"command": "run", "args": ["k"], "env": {"A": "$KEY"}}, "b": {"httpUrl": "https://example.com/mcp", "headers": {"Authorization": "Bearer k"}}}}',
  ],
  [
    "config.toml",
    '[mcp_servers.a]\ncommand = "run"\nargs = ["k"]\nenv = { A = "k" }\n[mcp_servers.off]\ncommand = "x"\nenabled = false\n[mcp_servers.b]\nurl = "https://example.com/mcp"\nbearer_token_env_var = "KEY"\n',
  ],
  [
    "config.yml",
    "mcp:\n  servers:\n    a: { command: run, args: ['${KEY}'], env: { A: '${KEY}' } }\n    off: { command: x, enabled: false }\n    b: { url: 'https://example.com/mcp', headers: { Authorization: 'Bearer ${KEY}' } }\n",
  ],
  [
    "config.edn",
    '; Mine (\n{:mcp {:servers {:a {:transport :stdio, :command "run" :args ["k"] :env {"A" "k"}}\n "b" {:url "https://example.com/mcp" :headers {"Authorization" "Bearer k"}}}}}',
  ],
])("%s is read by its own rules", async ([name, text]) => {
  const { servers } = await load(name, text);
  expect(servers.map((server) => [server.name, server.target()])).toMatchObject([
    ["a", LOCAL],
    ["b", REMOTE],
  ]);
});

test("what a host does not expand stays text", async () => {
  const argumentOf = async (name, text) => (await load(name, text)).servers[0].target().command.slice(1);
  expect(await argumentOf("a.json", '{"mcpServers": {"a": {"command": "x", "args": ["$KEY"]}}}')).toEqual(["$KEY"]);
  expect(await argumentOf("a.toml", '[mcp_servers.a]\ncommand = "x"\nargs = ["${KEY}"]')).toEqual(["${KEY}"]);
  expect(await argumentOf("a.yaml", "mcp: { servers: { a: { command: x, args: ['${NONE}', 1.10] } } }")).toEqual([
    "${NONE}",
    "1.10",
  ]);
});

test("a server is off however YAML spells that", async () => {
  const switches = ["disabled: TRUE", "disabled: yes", "enabled: False", "enabled: off", "disabled: no"];
  const entries = switches.map((line, index) => `  s${index}:\n    command: x\n    ${line}\n`);
  expect((await load("a.yaml", `mcpServers:\n${entries.join("")}`)).servers).toMatchObject([{ name: "s4" }]);
});

test("a fault in one entry costs only that server, and tool lists and time limits are kept", async () => {
  const mcpServers = {
    unset: { command: "${NONE}" },
    asks: { command: "${input:key}" },
    blank: {},
    worded: { command: "x", timeout: "2 min" },
    some: { command: "x", includeTools: ["a", "b"], excludeTools: ["b"], timeout: 9000 },
  };
  const [unset, asks, blank, worded, some] = (await load("a.json", JSON.stringify({ mcpServers }))).servers;
  expect(() => unset.target()).toThrow("variable NONE");
  expect(() => asks.target()).toThrow("${input:key}");
  expect(() => worded.target()).toThrow('"timeout" is not a number');
  expect(() => blank.target()).toThrow("neither a command nor a url");
  expect([["a", "b", "c"].filter((tool) => some.allows(tool)), some.timeoutSeconds]).toEqual([["a"], 9]);
});

test.for([
  ["a.json", '{\n "token": "private" "b"}', /a\.json.*line 2, column 21/],
  ["a.toml", 'a = 1\ntoken = "private', /a\.toml.*line 2/],
  ["a.yaml", "a: 1\ntoken: private: b", /a\.yaml.*line 2/],
  ["a.edn", '{:token "private"\n :mcp {:servers [}}', /a\.edn.*line 2, column 18/],
  ["a.json", '{"token": "private"}', /has no mcpServers/],
])("the broken %s %j gets its place and cause, and is not quoted", async ([name, text, message]) => {
  const wire = await gatewayFor(path.join(makeFolder({ [name]: text }), name));
  const said = textOf(await wire.call("mcp__servers"));
  expect(said).toMatch(message);
  expect(said + wire.server.stderr).not.toContain('"private');
});

test("a file saved as UTF-16 is read, and one in Latin-1 is refused", async () => {
  const text = '{"mcpServers": {"a": {"command": "café"}}}';
  const marked = () => Buffer.from(`\ufeff${text}`, "utf16le");
  for (const bytes of [marked(), marked().swap16()])
    expect((await load("a.json", bytes)).servers[0].target().command).toEqual(["café"]);
  await expect(load("a.json", Buffer.from(text, "latin1"))).rejects.toThrow(/a\.json.*Save it as UTF-8/);
});
