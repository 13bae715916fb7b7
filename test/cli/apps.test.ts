import { spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { check } from "../../generator/compile.js";
import { hasProgram } from "../support/programs.js";
import { build, makeFolder, ROOT } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { connect, textOf } from "../support/wire.js";
import { BOOK, useContacts } from "./contacts.js";

const contacts = useContacts();
const specOf = (resource, app) => ({
  "specs/a.yaml": JSON.stringify({
    groups: { g: {} },
    resources: { view: resource },
    tools: { t: { description: "d", hints: ["read-only"], app } },
  }),
  "handlers/t.ts": 'export default () => "Plain words.";',
  "specs/view.ts": 'export default () => "<p>A view";',
});

test("an app's options are in its listing and its contents, and the tool gives only its own text", async () => {
  const app = {
    border: false,
    displayMode: "pip",
    csp: { connectDomains: ["wss://example.com"] },
    permissions: ["camera"],
  };
  const { server } = await build(
    specOf({ uri: "ui://view", handler: "view.ts", app }, { resource: "view", visibility: ["app"] }),
  );
  const wire = await connect(server);
  const ui = { prefersBorder: false, preferredDisplayMode: "pip", csp: app.csp, permissions: { camera: {} } };
  const shared = { uri: "ui://view", mimeType: "text/html;profile=mcp-app", _meta: { ui } };
  expect(wire.greeting.capabilities.extensions).toEqual({ "io.modelcontextprotocol/ui": {} });
  expect((await wire.request("resources/list")).resources).toEqual([{ ...shared, name: "view" }]);
  expect((await wire.request("resources/read", { uri: "ui://view" })).contents).toEqual([
    { ...shared, text: "<p>A view" },
  ]);
  expect((await wire.request("tools/list")).tools[0]._meta).toEqual({
    ui: { resourceUri: "ui://view", visibility: ["app"] },
  });
  expect(textOf(await wire.call("t"))).toBe("Plain words.");
});

test.for([
  [{ uri: "ui://view", text: "" }, "veiw"],
  [{ uri: "notes://view", text: "" }, "view"],
  [{ uri: "ui://view", text: "", group: "g" }, "view"],
  [{ uri: "ui://view", text: "", mimeType: "text/html" }, "view"],
])("the resource %j as the app %s is a compile error", async ([resource, app]) => {
  expect((await check(makeFolder(specOf(resource, app)))).diagnostics).toMatchObject([{ code: "bad-app" }]);
});

test.runIf(hasProgram("chromium", "On Debian: apt install chromium"))(
  "in Chromium, the dashboard gets a result and calls a tool back",
  async () => {
    const script = buildSync({
      entryPoints: [path.join(ROOT, "test/cli/app-host.js")],
      bundle: true,
      format: "esm",
      write: false,
    }).outputFiles[0].text;
    const page = http.createServer((request, response) => {
      if (request.method === "POST") void json(request).then((report) => page.emit("report", report));
      response.setHeader("content-type", request.url === "/host.js" ? "text/javascript" : "text/html");
      response.end(
        request.url === "/host.js" ? script : '<!doctype html><body><script type="module" src="/host.js"></script>',
      );
    });
    await once(forThisTest(page).listen(0, "127.0.0.1"), "listening");
    const origin = `http://127.0.0.1:${page.address().port}`;
    const server = forThisTest(
      await listen(contacts.server, "http", ["--allow-origin", origin], { cwd: makeFolder(BOOK) }),
    );

    const quiet = [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ];
    const flags = [
      "--headless",
      "--remote-debugging-pipe",
      ...quiet,
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      `--user-data-dir=${makeFolder()}`,
    ];
    const browser = spawn("chromium", [...flags, `${origin}/?server=${server.url}`], {
      stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
    });
    onTestFinished(async () => {
      if (browser.kill()) await once(browser, "exit");
    });
    expect((await once(page, "report"))[0]).toEqual({
      received: ["Front Desk", "Chess <b>Club</b>"],
      filtered: ["Front Desk"],
    });
  },
);
