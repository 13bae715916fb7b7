// Installs, builds and names the servers that are compared.
import fs from "node:fs";
import path from "node:path";
import { buildSync } from "esbuild";
import { parse } from "yaml";
import { STATELESS } from "./drivers.mjs";
import { generate, installIn, ROOT } from "./measure.mjs";
import { TOOLBOX, toolbox } from "./toolbox.mjs";

const [PROJECT, PEERS] = ["project", "peers"].map((name) => path.join(ROOT, "test/bench", name));
const OLDER = "2025-06-18";
const OTHER = "The other checkout";

function addMiddleware(dir) {
  const [names, spec] = [["a", "b", "c"], path.join(dir, "specs/tools.yaml")];
  fs.writeFileSync(
    path.join(dir, "pass.ts"),
    names.map((name) => `export const ${name} = (_call, next) => next();\n`).join(""),
  );
  const given = parse(fs.readFileSync(spec, "utf8"));
  given.server.middleware = names.map((name) => `../pass.ts#${name}`);
  fs.writeFileSync(spec, JSON.stringify(given));
}

const server = (args, revision = STATELESS) => ({ args, revision, tools: 2 });

/** The same two tools, and as many more like the larger as make up the count. */
function ownServer(checkout, count, scratch, change) {
  const dir = fs.mkdtempSync(path.join(scratch, "project-"));
  const { order } = parse(fs.readFileSync(path.join(PROJECT, "specs/tools.yaml"), "utf8")).tools;
  const variant = (index) => ({
    ...order,
    handler: "../handlers/order.ts",
    input: { ...order.input, id: { type: "integer", maximum: 1e6 + index } },
  });
  const more = Array.from({ length: count - 2 }, (_, index) => [`order_${index}`, variant(index)]);
  for (const folder of ["specs", "handlers"])
    fs.cpSync(path.join(PROJECT, folder), path.join(dir, folder), { recursive: true });
  fs.writeFileSync(path.join(dir, "specs/more.yaml"), JSON.stringify({ tools: Object.fromEntries(more) }));
  change?.(dir);
  return { ...server([generate(dir, checkout)]), tools: count };
}

function ownServers(name, checkout, scratch) {
  return {
    [name]: ownServer(checkout, 2, scratch),
    [`${name}, 1,000 tools`]: ownServer(checkout, 1000, scratch),
    [`${name}, the bundled server`]: { ...server([path.join(checkout, "dist/server.js")]), tools: 20, onlyLists: true },
  };
}

/** As one CommonJS file, which is how Node starts soonest. */
function bundled(name, scratch) {
  const outfile = path.join(scratch, `${name}.cjs`);
  buildSync({
    entryPoints: [path.join(PEERS, `${name}.mjs`)],
    outfile,
    bundle: true,
    platform: "node",
    supported: { "dynamic-import": false },
    logLevel: "error",
  });
  return outfile;
}

/** It runs no code, so it is sent only the id, and works out the total in SQLite. */
async function toolboxPeer(scratch) {
  const call = async (send, id) => {
    const result = await send("tools/call", { name: "ticket", arguments: { id } });
    if (!result.content?.[0].text.includes(`:${id + 9}}`)) throw new Error(`A wrong answer: ${JSON.stringify(result)}`);
  };
  return {
    ...(await toolbox(scratch, { kind: "sqlite", database: ":memory:" }, "select ? + 9 as total")),
    call,
    tools: 1,
  };
}

async function peers(scratch) {
  installIn(PEERS);
  const peer = (name, revision) => server([path.join(PEERS, `${name}.mjs`)], revision);
  // Two peers use its catalog, and one its validators.
  generate(PROJECT);
  const floor = bundled("floor", scratch);
  return {
    Floor: server([floor]),
    "Floor on Node's HTTP server": { ...server([floor, "--node-http"]), isHttpOnly: true },
    "@modelcontextprotocol/sdk": peer("sdk-1", OLDER),
    "@modelcontextprotocol/server": peer("sdk-2"),
    "The same, low-level and bundled": server([bundled("sdk-2-low-level", scratch)]),
    fastmcp: peer("fastmcp", OLDER),
    tmcp: peer("tmcp"),
    "mcp-lite": { ...peer("mcp-lite", OLDER), isHttpOnly: true },
    [TOOLBOX]: await toolboxPeer(scratch),
  };
}

/** `base` names the one whose calls per second the others are measured against. */
export async function prepareContenders(scratch) {
  const { BENCH_AGAINST: other, BENCH_PEERS } = process.env;
  const hasPeers = BENCH_PEERS !== "0";
  return {
    base: hasPeers ? "Floor" : other ? OTHER : "Toolwright",
    servers: {
      ...ownServers("Toolwright", ROOT, scratch),
      "Toolwright, three middleware": ownServer(ROOT, 2, scratch, addMiddleware),
      ...(other && ownServers(OTHER, path.resolve(other), scratch)),
      ...(hasPeers && (await peers(scratch))),
    },
  };
}
