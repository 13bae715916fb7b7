import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { WebSocket } from "ws";
import { CODES } from "../../generator/spec/diagnostics.js";
import { SERVER_FLAGS } from "../../runtime/shell/flags.js";
import { build, copyOf, install, linkPackages, makeFolder, ROOT, read, run, typeErrors } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { dial } from "../support/wire.js";
import { filesIn, PAGES } from "./manual.js";

function bundle(dir, entry) {
  const outfile = path.join(dir, "dist/bundled.mjs");
  buildSync({
    entryPoints: [path.join(dir, entry)],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    packages: "external",
  });
  return outfile;
}

test.for(PAGES.filter((page) => Object.keys(filesIn(page)).length > 0))(
  "the files shown in %s compile, type-check and pass",
  async (page) => {
    const dir = makeFolder(filesIn(page));
    linkPackages(dir, ["pg", "@electric-sql/pglite"]);
    const { diagnostics } = await build(dir);
    expect(diagnostics).toEqual([]);
    expect(typeErrors(dir)).toBe("");
    for (const file of Object.keys(filesIn(page)).filter((name) => name.startsWith("test/")))
      expect(run(bundle(dir, file)).status).toBe(0);
  },
);

test("every spec in the manual is such a file", () => {
  expect(PAGES.filter((page) => /^```yaml\n(?!# specs\/)/m.test(read(ROOT, page)))).toEqual([]);
});

test("every link leads to a file and a heading", () => {
  const anchorsOf = (file) =>
    Array.from(read(ROOT, file).matchAll(/^#+ (.*)/gm), ([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  for (const page of PAGES) {
    for (const [, target, anchor] of read(ROOT, page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const file = target ? path.join(path.dirname(page), target) : page;
      expect(fs.existsSync(path.join(ROOT, file)), `${page} links to ${target}`).toBe(true);
      if (anchor) expect(anchorsOf(file), `${page} links to ${target}`).toContain(anchor);
    }
  }
});

test("every diagnostic code and server flag is in the manual", () => {
  const manual = PAGES.map((page) => read(ROOT, page)).join("\n");
  const terms = [...CODES.map((code) => `\`${code}\``), ...SERVER_FLAGS.map(({ name }) => `--${name}`)];
  expect(terms.filter((term) => !manual.includes(term))).toEqual([]);
});

test("the WebSocket example serves both its transports", async () => {
  const { dir } = await build(copyOf("docs/examples/websocket"));
  install(dir, ["ws", "@types/ws"]);
  expect(typeErrors(dir)).toBe("");
  const { url } = forThisTest(await listen(bundle(dir, "main.ts"), "http", [], { env: { PORT: "0" } }));
  const socket = forThisTest(new WebSocket(url));
  await once(socket, "open");
  socket.send('{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"now"}}');
  expect(JSON.parse((await once(socket, "message"))[0]).result.structuredContent.time).toMatch(/^\d{4}-/);
  expect(await (await dial(`${url.replace("ws:", "http:")}/mcp`)).toolNames()).toEqual(["now"]);
  await expect(once(new WebSocket(url, { origin: "https://example.com" }), "open")).rejects.toThrow("401");
});
