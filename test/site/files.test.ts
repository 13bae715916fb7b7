import { execSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { decodeHTML } from "entities";
import { parse as parseToml } from "smol-toml";
import { beforeAll, expect, test } from "vitest";
import { serveSite } from "../../runtime/features/site/serve.js";
import { Backlog } from "../../runtime/protocol/backlog.js";
import { CLIENTS } from "../../runtime/system/clients.js";
import { assemble } from "../../runtime/server.js";
import { NodeRequest, NodeResponse } from "../../runtime/transports/http/adapter.js";
import { commandOf } from "../../runtime/features/site/facts.js";
import { siteFiles } from "../../runtime/features/site/files.js";

import { build, makeFolder, ROOT, read, run, snapshot, toolwright, writeFiles } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { MARKUP, makeShop } from "./shop.js";

let shop;
let catalog;
beforeAll(async () => {
  shop = await build(makeShop());
  catalog = JSON.parse(read(shop.dir, "generated/catalog.json"));
});

const docs = (dir, out) => toolwright(["docs", "--dir", dir, "--out", out]);
const linksIn = (text) =>
  Array.from(text.matchAll(/(?:href|src|action)="([^"#]+)|\]\(([^)]+)\)/g), (m) => m[1] ?? m[2]);

const blocksOn = (page, client) =>
  Array.from(
    page
      .split(`id="${client}"`)[1]
      .split("</details>")[0]
      .matchAll(/<pre.*?><code>(.*?)<\/code>/gs),
    (match) => decodeHTML(match[1]),
  );
const parseEntry = (text, client) => (client === "codex" ? parseToml(text) : JSON.parse(text));
const entryOn = (page, client) => parseEntry(blocksOn(page, client).at(-1), client);

test.for([...CLIENTS.keys()])("the entry by hand for %s is the one that the page's command writes", (client) => {
  const home = makeFolder();
  const page = siteFiles(catalog, {})
    .get("setup.html")()
    .replaceAll("/path/to/dist/server.js", fs.realpathSync(shop.server))
    .replaceAll("/path/to/project", home);
  const [, server, ...words] = blocksOn(page, client)[0].split(" ");
  expect(run(server, words, { cwd: home, env: { HOME: home, XDG_CONFIG_HOME: home } }).status).toBe(0);
  const [written] = Object.values(snapshot(home));
  const withNode = written.replace(/"[^"]*\/node"/, '"node"');
  expect(entryOn(page, client)).toEqual(parseEntry(withNode, client));
  expect(written.includes("--workspace")).toBe(["claude-desktop", "zed"].includes(client));
});

test("every link leads to a file, and only the site's own files are replaced or deleted", () => {
  const dir = makeShop();
  const theirs = { "tools/mine.html": "Mine.", "tools/a.ts": `// ${catalog.$comment}`, ".nojekyll": "", CNAME: "x" };
  const out = makeFolder(theirs);
  expect(docs(dir, out)).toMatchObject({ status: 0, stdout: expect.stringContaining("5 tools") });
  const site = snapshot(out);
  for (const [file, text] of Object.entries(site).filter(([name]) => /\.(html|txt)$/.test(name))) {
    const targets = linksIn(text).filter((link) => link !== "data:,");
    expect(Object.keys(site)).toEqual(
      expect.arrayContaining(targets.map((link) => path.posix.join(path.posix.dirname(file), link))),
    );
  }
  expect(site["llms.txt"]).toMatch(
    /^# Shop &lt;img.*\n<!--.*\n\n> An MCP server with 4 tools, 1 resource and 1 prompt/,
  );
  expect(site["llms.txt"]).toContain("- [find-item](tools/find-item.md): Find an item. (read-only)");
  expect(site["tools/find-item.md"]).toContain("The workspace holds stock.txt:\n\n```text\nmilk\n```");
  expect(site["tools/drop-stock.md"]).toContain("- `list` (`string`): A workspace path to read.");
  expect(site["prompts/haggle.md"]).toContain('- `tone` (`"kind" | "firm"`, default `"kind"`)');
  expect(site["tools/drop-stock.html"]).toContain("setup.html#workspace");
  expect(site["setup.html"]).toContain("--http --workspace /path/to/project");
  expect(site["setup.html"]).toContain("till-of-the-spec");

  writeFiles(dir, { "specs/shop.yaml": "server:\n  name: shop\n" });
  writeFiles(out, { "setup.html": "Mine too." });
  expect(docs(dir, out)).toMatchObject({ status: 1, stderr: expect.stringContaining("setup.html:1:1: error foreign") });
  expect(snapshot(out)).toEqual({ ...site, "setup.html": "Mine too." });
  fs.rmSync(path.join(out, "setup.html"));
  expect(docs(dir, out).status).toBe(0);
  const {
    "index.html": index,
    "setup.html": _,
    "llms.txt": __,
    "site.css": css,
    "site.js": js,
    ...rest
  } = snapshot(out);
  expect([rest, css, js]).toEqual([theirs, site["site.css"], site["site.js"]]);
  expect(index).toContain("0 tools");
});

test("names that a disk would confuse or refuse get pages of their own", () => {
  const tools = ["a.b", "a-b", "A-B", "con", "../up"].map((name) => ({ name, hints: [], inputSchema: {} }));
  const files = [...siteFiles({ ...catalog, tools }, {}).keys()].filter((file) => /^tools.*html$/.test(file));
  expect(new Set(files.map((file) => file.toLowerCase())).size).toBe(5);
  for (const file of files) expect(file).toMatch(/^tools\/(?!con\.)[\w-]+\.html$/);
});

test("a server shows only what it serves, and no setting's value", async () => {
  const flags = ["--docs", "--read-only", "--deny", "open-world", "--set", "till=till-of-the-flag"];
  const { url } = forThisTest(await listen(shop.server, "http", flags, { env: { SHOP_KEY: "key-of-the-variable" } }));
  const get = (page, init) => fetch(new URL(page, url), init);
  const home = await get("/docs");
  expect(new URL(home.url).pathname).toBe("/docs/");
  expect(home.headers.get("content-security-policy")).toMatch(
    /^default-src 'none'; script-src 'self'; style-src 'self';/,
  );
  const pages = ["index.html", "setup.html", "llms.txt", "tools/find-item.html", "prompts/haggle.md", "site.js"];
  const texts = await Promise.all(pages.map(async (page) => (await get(`/docs/${page}`)).text()));
  expect(texts[0]).toContain("1 tool and 1 prompt");
  expect(texts[1]).toContain(`claude mcp add --transport http shop ${url}`);
  expect(texts[1]).toContain("SHOP_TILL");
  expect(texts.join()).not.toMatch(/drop-stock|weather|audit|wipe|office|hours|ledger|-of-the-|outputFile|id="call"/);
  for (const page of [
    "tools/wipe.html",
    "tools/audit.md",
    "tools/drop-stock.html",
    "dev.js",
    "build.json",
    "%24comment",
  ]) {
    expect((await get(`/docs/${page}`)).status).toBe(404);
  }
  expect(entryOn(texts[1], "zed")).toEqual({ context_servers: { shop: { url } } });
  expect(entryOn(texts[1], "claude-desktop").mcpServers.shop.args).toContain(url);
  const missing = await get("/docs/a/b/c");
  expect(missing.headers.get("content-type")).toContain("text/html");
  expect(await missing.text()).toContain('href="../../site.css"');
  expect((await get("/docs/", { method: "POST" })).status).toBe(405);
});

test("a caller sees only the entries that its scopes allow, at the address that it used", async () => {
  const { definition } = await import(path.join(shop.dir, "generated/server.ts"));
  const scopesOf = { "find-item": ["shop:read"], "drop-stock": ["shop:write"] };
  const tools = catalog.tools.map((tool) => ({
    ...tool,
    scopes: scopesOf[tool.name],
    hints: [...tool.hints, "long-running"],
  }));
  const core = assemble({ ...definition, catalog: async () => ({ default: { ...catalog, tools } }) });
  const principal = { id: "reader", scopes: ["shop:read"], claims: {} };
  const server = http.createServer((request, response) => {
    request.originalUrl = `/mounted${request.url}`;
    void serveSite(
      core,
      Object.assign(new NodeRequest(request), { principal }),
      new NodeResponse(response, Backlog.ofOutput(core.limits)),
    );
  });
  await once(forThisTest(server).listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  const get = async (page) => (await fetch(`${origin}/docs/${page}`)).text();
  expect(await get("tools/find-item.md")).toMatch(
    /Also called: `seek`\n- Needs scopes: `shop:read`\n.*\n- Task: May run/,
  );
  expect(await get("llms.txt")).toContain(`at ${origin}/mounted/mcp.`);
  expect((await get("")) + (await get("tools/find-item.html"))).not.toContain("drop-stock");
  expect(await get("tools/drop-stock.html")).toContain("no such page");
});

test.skipIf(process.platform === "win32")("an example's command runs in a shell as it is shown", () => {
  const tool = catalog.tools.find(({ name }) => name === "find-item");
  const printed = execSync(commandOf(catalog, tool, tool.examples[0]), { cwd: shop.dir, encoding: "utf8" });
  expect(printed).toBe(`text: ${MARKUP}\nmost: 2\n`);
});

test("the site's scripts pass strict type-checking, and the server's entry holds none of the site", () => {
  const tsc = path.join(ROOT, "node_modules/typescript/bin/tsc");
  expect(run(tsc, ["--project", path.join(ROOT, "generator/templates/site")])).toMatchObject({ status: 0, stdout: "" });
  expect(read(shop.dir, "dist/server.js")).not.toMatch(/doctype|color-scheme/);
});
