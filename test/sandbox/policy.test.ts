import { expect, test } from "vitest";
import { changesBetween } from "../../generator/commands/diff/index.js";
import { factsOf } from "../../runtime/features/site/facts.js";
import { layOut } from "../../runtime/sandbox/layout.js";
import { seatbeltArguments } from "../../runtime/sandbox/seatbelt.js";
import { build, makeFolder, read } from "../support/project.js";

const SPEC = `
server:
  sandbox: { env: [ALL] }
config:
  outDir?: string
groups:
  site:
    sandbox: { read: [~/.config/site] }
workers:
  main: { command: [cat], group: site }
tools:
  publish:
    description: Publish.
    group: site
    hints: [additive, open-world]
    command: [make]
    sandbox: { write: ["{config.outDir}"] }
  ask: { description: Ask., hints: [read-only], worker: main }
  inside: { description: Look., hints: [additive], group: site, handler: ../a.mjs }
  apart: { description: Look., hints: [read-only], handler: ../a.mjs, sandbox: true }
  free: { description: Look., hints: [read-only], command: [ls], sandbox: false }
`;

async function compile(spec) {
  const { dir } = await build({ "specs/a.yaml": spec, "a.mjs": "export default () => 1;" });
  return { catalog: JSON.parse(read(dir, "generated/catalog.json")), docs: read(dir, "docs/tools.md") };
}

test("policies follow from hints and grants, are shown, and are compared", async () => {
  const { catalog, docs } = await compile(SPEC);
  const tools = Object.fromEntries(catalog.tools.map((tool) => [tool.name, tool]));
  const none = { writesWorkspace: false, network: false, read: [], write: [], env: ["ALL"] };
  const ofWorker = { ...none, writesWorkspace: true, read: ["~/.config/site"] };
  expect(tools.publish.sandbox).toEqual([{ ...ofWorker, network: true, write: ["{config.outDir}"] }]);
  expect(tools.ask.sandbox).toEqual([ofWorker]);
  expect(tools.inside.sandbox).toEqual([{ ...ofWorker, worker: "main" }]);
  expect(tools.apart.sandbox).toEqual([none]);
  expect(tools.free.sandbox).toBeUndefined();

  const words = "It may read the workspace, see the variable ALL, and no more.";
  expect(docs).toContain(`Sandbox: ${words}`);
  expect(docs).toContain("Sandbox: It runs inside the server, and is not confined. The worker main may");
  expect(factsOf({ kind: "tool", entry: tools.apart })).toContainEqual({ label: "Sandbox", words });

  const wider = SPEC.replace("sandbox: true", "isolate: true, sandbox: false").replace("site] }", "site, /srv] }");
  const after = (await compile(wider)).catalog;
  expect(changesBetween(catalog, after)).toEqual(
    [
      "tool apart: it is no longer confined.",
      "tool ask: in the sandbox, it may now read /srv.",
      "tool inside: in the sandbox, its worker main may now read /srv.",
      "tool publish: in the sandbox, it may now read /srv.",
    ].map((text) => ({ verdict: "unsafe", text })),
  );
  expect(new Set(changesBetween(after, catalog).map(({ verdict }) => verdict))).toEqual(new Set(["behavior"]));
});

test("what no sandbox could keep is an error", async () => {
  const spec = `
config:
  key: { type: string, secret: true, env: KEY }
upstreams:
  far: { url: "https://example.com/mcp", sandbox: true }
tools:
  a: { description: A., hints: [read-only], http: { url: "https://example.com/" }, sandbox: true }
  b: { description: B., command: [ls], sandbox: { read: ["{folder}", "/{principal.id}", "{config.key}"] } }
  c: { description: C., handler: ../a.mjs, sandbox: true, isolate: false }
`;
  const said = await compile(spec).catch((error) => error.message);
  expect(said.match(/starts no process/g)).toHaveLength(2);
  expect(said.match(/may name only settings/g)).toHaveLength(2);
  expect(said).toMatch(/"key" is a secret/);
  expect(said).toMatch(/must be isolated/);
});

// macOS is not at hand, so this holds only the profile's text.
test("a Seatbelt profile takes paths as parameters, and denies after it allows", () => {
  const root = makeFolder({ ".git/config": "" }, 'a") (allow default) ("');
  const layout = layOut({ area: { root, bound: root }, writesRoot: true });
  const [, profile, ...parameters] = seatbeltArguments(layout);
  const lineOf = (file) => {
    const name = parameters.find((each) => each.endsWith(`=${file}`)).match(/^-D(\w+)/)[1];
    return profile.split("\n").findIndex((line) => line.includes(`(param "${name}")`));
  };
  expect(profile).not.toMatch(/allow default|network/);
  expect(profile.split("\n")[lineOf(`${root}/.git/config`)]).toMatch(/^\(deny file-write\*/);
  expect(lineOf(`${root}/.mcp.json`)).toBeGreaterThan(lineOf(root));
  expect(seatbeltArguments({ ...layout, network: true })[1]).toContain("(remote ip)");
});
