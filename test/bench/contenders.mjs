// Installs, builds and names the servers that are compared.
import { execSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { buildSync } from "esbuild";
import { parse } from "yaml";
import { STATELESS } from "./drivers.mjs";
import { generate, ROOT } from "./measure.mjs";

const [PROJECT, PEERS] = ["project", "peers"].map((name) => path.join(ROOT, "test/bench", name));
const OLDER = "2025-06-18";

/** The same two tools, and 998 more like the larger. */
function generateLarge(scratch) {
  const { order } = parse(fs.readFileSync(path.join(PROJECT, "specs/tools.yaml"), "utf8")).tools;
  const variant = (index) => ({
    ...order,
    handler: "../handlers/order.ts",
    input: { ...order.input, id: { type: "integer", maximum: 1e6 + index } },
  });
  const tools = Object.fromEntries(Array.from({ length: 998 }, (_, index) => [`order_${index}`, variant(index)]));
  for (const folder of ["specs", "handlers"])
    fs.cpSync(path.join(PROJECT, folder), path.join(scratch, folder), { recursive: true });
  fs.writeFileSync(path.join(scratch, "specs/more.yaml"), JSON.stringify({ tools }));
  return generate(scratch);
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

export function prepareContenders(scratch) {
  if (!fs.existsSync(path.join(PEERS, "node_modules")))
    execSync("npm install --ignore-scripts --no-package-lock --no-audit --no-fund", {
      cwd: PEERS,
      stdio: ["ignore", 2, 2],
    });
  const server = (args, revision = STATELESS) => ({ args, revision, tools: 2 });
  const peer = (name, revision) => server([path.join(PEERS, `${name}.mjs`)], revision);
  const own = server([generate(PROJECT)]);
  const floor = bundled("floor", scratch);
  return {
    Toolwright: own,
    "Toolwright, 1,000 tools": { ...server([generateLarge(scratch)]), tools: 1000 },
    Floor: server([floor]),
    "Floor without the checks": server([floor, "--unchecked"]),
    "@modelcontextprotocol/sdk": peer("sdk-1", OLDER),
    "@modelcontextprotocol/server": peer("sdk-2"),
    "The same, low-level and bundled": server([bundled("sdk-2-low-level", scratch)]),
    fastmcp: peer("fastmcp", OLDER),
    tmcp: peer("tmcp"),
    "mcp-lite": { ...peer("mcp-lite", OLDER), isHttpOnly: true },
  };
}
