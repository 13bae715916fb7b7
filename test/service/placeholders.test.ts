// `{principal.id}` and `{principal.claims.NAME}`, in every backend.
import { beforeAll, expect, test } from "vitest";
import { check } from "../../generator/compile.js";
import { mockApi } from "../support/mock-api.js";
import { build, makeFolder, run, writeFiles } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { connect, dial, errorCodeOf, STATELESS, textOf } from "../support/wire.js";

const NODE = JSON.stringify(process.execPath);
const FILES = {
  "specs/all.yaml": `
server: { authenticate: ../auth.js }
config:
  api?: { type: string, env: API }
workers:
  own: { command: [${NODE}, ./worker.mjs, "{principal.id}"], env: { TENANT: "{principal.claims.tenant}" } }
upstreams:
  other: { command: [${NODE}, ./other.mjs, --set, "api={principal.claims.tenant}"] }
tools:
  get:
    description: Asks.
    hints: [read-only]
    http:
      url: "{config.api}/tenants/{principal.claims.tenant}/tickets"
      query: { org: "{principal.claims.https://example.com/org}", role: "{principal.claims.realm.roles}" }
      headers: { X-User: "{principal.id}" }
  print:
    description: Runs.
    hints: [read-only]
    command: [${NODE}, ./print.mjs, "{principal.claims.tenant}", [--role, "{principal.claims.realm.roles}"]]
  work: { description: Works., hints: [read-only], worker: own }
  setting: { description: Shows., hints: [read-only], input: { who?: string }, handler: ../setting.js }
  forward: { description: Forwards., hints: [read-only], upstream: other/setting, with: { who: "{principal.id}" } }
`,
  "auth.js": 'export default ({ headers }) => JSON.parse(headers.get("x-caller"));',
  "setting.js": "export default ({ who }, { config }) => `${who} ${config.api}`;",
  "specs/other.mjs": 'await import("../dist/server.js");',
  "specs/print.mjs": "console.log(JSON.stringify(process.argv.slice(2)));",
  "specs/worker.mjs": `import readline from "node:readline";
for await (const line of readline.createInterface({ input: process.stdin }))
  console.log(JSON.stringify({ jsonrpc: "2.0", id: JSON.parse(line).id, result: process.argv[2] + " " + process.env.TENANT }));`,
};
const CLAIMS = { tenant: "north", "https://example.com/org": "a&b", realm: { roles: ["x", "y"] } };

let project;
beforeAll(async () => void (project = await build(FILES)));

async function start() {
  const api = await mockApi();
  const { url } = forThisTest(await listen(project.server, "http", [], { env: { API: api.url } }));
  const as = (claims, id = "u1") =>
    dial(url, {
      revision: STATELESS,
      headers: { "x-caller": JSON.stringify({ id, claims: { ...CLAIMS, ...claims } }) },
    });
  return { api, as };
}

test("the caller reaches each backend, and is no argument", async () => {
  const { api, as } = await start();
  const wire = await as({ tenant: "a/b c" });
  await wire.call("get");
  expect([api.last.url, api.last.headers["x-user"]]).toEqual([
    "/tenants/a%2Fb%20c/tickets?org=a%26b&role=x&role=y",
    "u1",
  ]);
  expect(JSON.parse(textOf(await wire.call("print")))).toEqual(["a/b c", "--role", "x", "--role", "y"]);
  expect(textOf(await wire.call("work"))).toBe("u1 a/b c");
  expect(textOf(await wire.call("forward"))).toBe("u1 a/b c");
  expect(errorCodeOf(await wire.call("get", { principal: { claims: { tenant: "south" } } }))).toBe("invalid-arguments");
});

test("a claim that is absent, empty or unsafe refuses the call", async () => {
  const { api, as } = await start();
  for (const tenant of [undefined, null, "", []])
    for (const tool of ["get", "print", "work", "forward"])
      expect(textOf(await (await as({ tenant })).call(tool))).toContain('claim "tenant", which is absent or empty');
  // To drop a filter would widen the query.
  expect(errorCodeOf(await (await as({ realm: {} })).call("get"))).toBe("no-identity");
  expect(textOf(await (await as({ tenant: ".." })).call("get"))).toContain("leads to another path");
  expect(textOf(await (await as({ tenant: "--eval" })).call("print"))).toContain("read as an option");
  expect(textOf(await (await as({}, "-e")).call("work"))).toContain("read as an option");
  expect(api.requests).toEqual([]);
  expect(textOf(await (await connect(project.server)).call("print"))).toContain("the caller has no identity");
});

test("a process that was started for one tenant never serves the same caller's other tenant", async () => {
  const { as } = await start();
  const [north, south] = [await as({}), await as({ tenant: "south" })];
  expect([textOf(await north.call("forward")), textOf(await south.call("forward"))]).toEqual(["u1 north", "u1 south"]);
  expect(textOf(await north.call("work"))).toBe("u1 north");
  expect(textOf(await south.call("work"))).toContain("started for other claims");
});

test("--principal names the caller on the command line, and --dotenv yields to the real environment", () => {
  const caller = ["--principal", JSON.stringify({ id: "u1", claims: CLAIMS })];
  expect(JSON.parse(run(project.server, [...caller, "print"]).stdout)[0]).toBe("north");
  const cwd = makeFolder();
  const text = '\ufeff# Saved on Windows\r\nexport API="from file" # a note\r\n';
  for (const encoding of ["utf8", "utf16le"]) {
    writeFiles(cwd, { ".env": Buffer.from(text, encoding) });
    expect(run(project.server, ["--dotenv", ".env", "setting", "--who", "u1"], { cwd }).stdout).toBe("u1 from file\n");
  }
  expect(
    run(project.server, ["--dotenv", ".env", "setting", "--who", "u1"], { cwd, env: { API: "real" } }).stdout,
  ).toBe("u1 real\n");
});

test.each([
  [
    'tools: { t: { description: d, http: { url: "https://{principal.claims.tenant}.example.com/x" } } }',
    "error",
    "could change the host",
  ],
  ['upstreams: { u: { url: "https://example.com{principal.id}" } }', "error", "could change the host"],
  ['tools: { t: { description: d, command: ["{principal.id}"] } }', "error", "choose any program"],
  ['tools: { t: { description: d, command: { run: [ls], cwd: "a/{principal.id}" } } }', "error", 'the whole of "cwd"'],
  [
    'workers: { w: { command: [node, "{principal.id}"], shared: true } }',
    "error",
    "A shared worker serves every caller",
  ],
  [
    'workers: { w: { command: [node], env: { A: "{principal.id}" }, spares: 1 } }',
    "error",
    "A spare starts before anyone calls",
  ],
  [
    'tools: { t: { description: d, http: { url: "https://example.com", headers: { A: "{principal.token}" } } } }',
    "warning",
    "never passed on",
  ],
  ...["principal.tenant", "ctx.principal.claims.tenant", "claims.tenant"].map((name) => [
    `tools: { t: { description: d, command: [echo, "{${name}}"] } }`,
    "warning",
    'mean "{principal.claims.tenant}"',
  ]),
  [
    '{ config: { api: string }, tools: { t: { description: d, http: { url: "{confg.api}/x" } } } }',
    "warning",
    '"{config.api}"',
  ],
  [
    'tools: { t: { description: d, http: { url: "https://example.com", auth: missing } } }',
    "error",
    "is not a credential",
  ],
  [
    "credentials: { c: { grant: client-credentials, tokenUrl: 'https://example.com', clientId: a, clientSecret: plain } }",
    "error",
    "would be published",
  ],
  [
    "tools: { t: { description: d, command: [ls], examples: [{ before: [{ tool: tt }] }] } }",
    "error",
    '"tt" is not a tool',
  ],
])("%s is reported", async (spec, severity, message) => {
  const { diagnostics } = await check(makeFolder({ "specs/a.yaml": spec }));
  expect(diagnostics).toContainEqual(expect.objectContaining({ severity, message: expect.stringContaining(message) }));
});
