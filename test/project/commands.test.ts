// Runs the manual's shell blocks, line by line. Only addresses and paths are changed, to ones that a test may use.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { freePort, hasRedis, startRedis } from "../service/programs.js";
import { hasPostgres } from "../sql/support.js";
import { mockApi, sendJson } from "../support/mock-api.js";
import { startPostgres } from "../support/postgres.mjs";
import { hasProgram } from "../support/programs.js";
import {
  BUNDLED_SERVER,
  build,
  copyOf,
  install,
  linkPackages,
  makeFolder,
  read,
  ROOT,
  writeFiles,
} from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { filesIn, linesIn, PAGES } from "./manual.js";

const contacts = async () => (await build(copyOf("docs/examples/contacts"))).dir;
const port = async () => String(await freePort());
const AS_ROOT = process.getuid?.() === 0 ? " --no-sandbox" : "";
/** package.test.ts runs these, in a fresh clone. `npm test` is what runs this file. */
const ELSEWHERE = /^npm (start|test|run generate|init|pkg|install) ?/;

/** For each page: its folder, what to replace in its lines, what they must print, and the programs that they need. */
const SETTINGS = {
  "README.md": { prepare: async () => ({ dir: await contacts() }), prints: "1   Front Desk  desk@example.com  work" },
  "docs/start.md": {
    async prepare() {
      const free = await port();
      return {
        dir: makeFolder(filesIn("docs/start.md")),
        swaps: { "--http": `--http --port ${free}`, ":3000": `:${free}` },
      };
    },
    prints: '"structuredContent":{"words":',
  },
  "docs/wrap-database.md": {
    needs: () => hasPostgres,
    async prepare() {
      const files = filesIn("docs/wrap-database.md");
      const { url } = forThisTest(await startPostgres(files["db/schema.sql"]));
      const dir = makeFolder(files);
      linkPackages(dir, ["pg", "@electric-sql/pglite"]);
      return { dir, swaps: { "postgres://localhost/desk": url } };
    },
    prints: "1   Broken window",
  },
  "docs/wrap-api.md": {
    async prepare() {
      const api = await mockApi(({ url }, response) => sendJson(response, { code: url, qty: 3 }));
      const servers = `servers: [{ url: "${api.url}" }]`;
      const stock = `{ openapi: 3.1.0, ${servers}, paths: { /bins: { get: { tags: [bins] } } } }`;
      const dir = makeFolder({ ...filesIn("docs/wrap-api.md"), "stock.yaml": stock });
      return { dir, swaps: { "https://stock.example.com": api.url } };
    },
    prints: "/v1/bins/A7",
  },
  "docs/wrap-program.md": {
    prepare: () => ({ dir: makeFolder(filesIn("docs/wrap-program.md")) }),
    prints: "3:    description: Find the lines",
  },
  "docs/ship.md": {
    prepare: async () => ({
      dir: (await build({ ...filesIn("docs/wrap-program.md"), ".config/desk.env": "" })).dir,
      swaps: { 3000: "0" },
    }),
    prints: ".mcp.json",
  },
  "docs/command-line.md": { prepare: async () => ({ dir: await contacts() }), prints: "desk@example.com" },
  "docs/developing.md": {
    prepare: async () => ({ dir: await contacts(), swaps: { "/path/to/project": ".", "/path/to/work": "specs" } }),
  },
  "docs/openapi.md": {
    prepare: () => ({
      dir: makeFolder({ "stock.yaml": "{ openapi: 3.1.0, paths: { /bins: { get: { tags: [bins] } } } }" }),
    }),
    prints: "Generated 1 tool",
  },
  "docs/other-servers.md": {
    async prepare() {
      const { url } = forThisTest(await listen(BUNDLED_SERVER, "http", ["--groups", "files", "--token", "TOKEN"]));
      const tools = [{ name: "saved", inputSchema: {} }];
      const dir = makeFolder({ ".cursor/mcp.json": '{ "mcpServers": {} }', "tools.json": JSON.stringify({ tools }) });
      const everything = path.join(ROOT, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");
      return {
        dir,
        swaps: {
          "https://example.com/mcp": url,
          "npx --yes @modelcontextprotocol/server-memory": `node ${everything}`,
        },
      };
    },
    prints: "Created specs/tools.yaml",
  },
  "docs/shared-service.md": {
    needs: () => hasRedis,
    async prepare() {
      const swaps = {
        3001: "0",
        "redis://127.0.0.1:6379": (await startRedis()).url,
        "https://id.example.com": (await mockApi()).url,
      };
      return { dir: (await build(filesIn("docs/shared-service.md"))).dir, swaps };
    },
  },
  "docs/browser.md": {
    needs: () => hasProgram("chromium", "Install chromium."),
    prepare: () => ({
      dir: makeFolder(),
      swaps: {
        "google-chrome": `chromium --headless --disable-background-networking --disable-component-update${AS_ROOT}`,
        9222: "0",
      },
    }),
  },
  "docs/images.md": {
    needs: () => hasProgram("chromium", "Install chromium."),
    prepare: () => ({
      dir: makeFolder({ "hero.png": fs.readFileSync(path.join(ROOT, "docs/examples/sheet/board.png")) }),
    }),
    prints: "hello.png",
  },
  "docs/comfyui.md": {
    prepare: async () => ({ dir: makeFolder(), swaps: { "http://127.0.0.1:8188": (await mockApi()).url } }),
  },
  "docs/desktop.md": {
    needs: () => hasProgram("Xvfb", "Install xvfb and xterm.", ["-help"]),
    prepare: async () => ({
      dir: makeFolder(),
      swaps: { ":99": `:${await port()}`, Xvfb: "Xvfb -nolisten tcp -displayfd 1" },
    }),
  },
  "docs/examples/sheet/README.md": {
    prepare: () => ({ dir: copyOf("docs/examples/sheet"), swaps: { 8003: "0" } }),
    prints: "Buy milk",
  },
};

/** Resolves with what a line has printed, once it has ended well or, if it is one that stays, once it is ready. */
async function runLine(line, dir) {
  const env = {
    ...process.env,
    HOME: dir,
    PATH: path.join(dir, "node_modules/.bin") + path.delimiter + process.env.PATH,
  };
  const child = spawn("bash", ["-c", line.replace(/ &$/, "")], {
    cwd: dir,
    env,
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  const ended = once(child, "exit").then(([code, signal]) => code ?? signal);
  const isOver = () => child.exitCode !== null || child.signalCode !== null;
  forThisTest({ close: () => isOver() || (process.kill(-Number(child.pid)), ended) });
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (printed += text));
  if (!/ &$|--http/.test(line)) expect(await once(child, "close").then(() => ended), `${line}\n${printed}`).toBe(0);
  else if (!line.includes("xterm"))
    await expect.poll(() => printed, { timeout: 30_000, message: line }).toMatch(/listening on|^\d+$/m);
  return printed;
}

const runnable = (page) => linesIn(page).filter((line) => !ELSEWHERE.test(line));

describe.runIf(process.platform !== "win32")("the manual's commands", () => {
  test.for(PAGES.filter((page) => runnable(page).length > 0))("%s", async (page, { skip }) => {
    expect(SETTINGS, "A page with commands needs an entry").toHaveProperty([page]);
    const { needs = () => true, prepare, prints = "" } = SETTINGS[page];
    if (!needs()) skip();
    const { dir, swaps = {} } = await prepare();
    install(dir);
    writeFiles(dir, { "node_modules/.bin/.keep": "" });
    for (const [name, file] of Object.entries(JSON.parse(read(ROOT, "package.json")).bin))
      fs.symlinkSync(path.join(ROOT, file), path.join(dir, "node_modules/.bin", name));
    let printed = "";
    for (const line of runnable(page))
      printed += await runLine(
        Object.entries(swaps).reduce((text, [old, now]) => text.replaceAll(old, now), line),
        dir,
      );
    expect(printed).toContain(prints);
  });
});
