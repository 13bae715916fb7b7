import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { hasProgram } from "../../support/programs.js";
import { BUNDLED_SERVER, makeFolder, read } from "../../support/project.js";
import { forThisTest } from "../../support/server.js";
import { connect, textOf } from "../../support/wire.js";
import { expectError } from "./calls.js";
import { closedPort, serveSite } from "./site.js";
import { startChrome } from "./users-chrome.mjs";

const attach = (cdp, root = makeFolder()) =>
  connect(BUNDLED_SERVER, { args: ["--groups", "chrome", "--cdp", cdp, "--workspace", root] });

const referenceOf = (tree, line) => new RegExp(`(@e\\d+) ${line}`).exec(tree)[1];

describe.skipIf(!hasProgram("chromium", "Install Debian's chromium."))("the chrome group", () => {
  let chrome;
  let site;
  beforeAll(async () => ([chrome, site] = await Promise.all([startChrome(makeFolder()), serveSite()])));
  afterAll(async () => {
    site?.close();
    await chrome?.close();
  });

  /** A tab of its own for the test. Its methods take a tool's name without the prefix. */
  async function open(page, { root, cdp = chrome.url, background } = {}) {
    const wire = await attach(cdp, root);
    const { id } = await wire.data("chrome_new_tab", { url: site.url + page, background });
    onTestFinished(() => fetch(`${chrome.url}/json/close/${id}`));
    const call = (tool, args, params) => wire.call(`chrome_${tool}`, { targetId: id, ...args }, params);
    const text = async (tool, args) => textOf(await call(tool, args));
    const data = (tool, args) => wire.data(`chrome_${tool}`, { targetId: id, ...args });
    const value = async (code) => JSON.parse(await text("evaluate", { expression: `JSON.stringify(${code})` }));
    return { wire, id, call, text, data, value };
  }

  describe("tabs", () => {
    test("are listed, found and closed, and a closed one is an error that says so", async () => {
      const { wire, id, call, value } = await open("/plain?mine");
      const listed = { id, type: "page", title: "Plain", url: `${site.url}/plain?mine` };
      await expect.poll(async () => (await wire.data("chrome_targets")).targets).toContainEqual(listed);
      expect(await wire.data("chrome_find_tab", { urlPattern: "?mine", titlePattern: "" })).toEqual(listed);
      expectError(await wire.call("chrome_find_tab", { urlPattern: "?mine", titlePattern: "plain" }), "no-tab");
      const waiting = call("evaluate", { expression: "began = true; new Promise((keep) => (kept = keep))" });
      await expect.poll(() => value("!!window.began")).toBe(true);
      await call("close_tab");
      expectError(await waiting, "tab-closed");
      expectError(await call("click", { selector: "p" }), "tab-closed", "chrome_targets");
    });

    test("a crash is an error that says so, and navigating cures it", async () => {
      const { id, call, text, data } = await open("/plain");
      const socket = forThisTest(new WebSocket(`ws://127.0.0.1:${chrome.port}/devtools/page/${id}`));
      await once(socket, "open");
      socket.send('{"id":1,"method":"Page.crash"}');
      expectError(await call("wait_for_selector", { selector: "#none" }), "tab-crashed");
      await data("navigate", { url: `${site.url}/plain` });
      expect(await text("get_html")).toContain("Hello");
    });

    test("navigation reports where it ended, and why it failed", async () => {
      const { call, data } = await open("/slow");
      expect(await data("navigate", { url: `${site.url}/moved` })).toEqual({
        url: `${site.url}/plain`,
        title: "Plain",
        status: 200,
      });
      expect((await data("navigate", { url: `${site.url}/plain#p` })).url).toMatch(/#p$/);
      expect((await data("navigate", { url: `${site.url}/none` })).status).toBe(404);
      const url = `http://127.0.0.1:${await closedPort()}/`;
      expectError(await call("navigate", { url }), "navigation-failed", "ERR_CONNECTION_REFUSED");
      expectError(await call("navigate", { url: "no scheme" }), "bad-url");
    });

    test("a file outside the workspace is refused, however the tab is to get there", async () => {
      const outside = path.join(makeFolder({ "a.html": "outside" }), "a.html");
      const url = pathToFileURL(outside).href;
      const root = makeFolder({ "in.html": `<title>In</title><a href="${url}">out</a>` });
      fs.symlinkSync(outside, path.join(root, "link.html"));
      const inRoot = (name) => ({ url: pathToFileURL(path.join(root, name)).href });
      const { wire, call, data } = await open("/plain", { root });
      expectError(await call("navigate", { url }), "outside-workspace");
      expectError(await wire.call("chrome_new_tab", { url }), "outside-workspace");
      expectError(await call("navigate", inRoot("link.html")), "outside-workspace");
      expectError(await call("navigate", { url: `view-source:${url}` }), "bad-url");
      expect((await data("navigate", inRoot("in.html"))).title).toBe("In");
      await data("click", { selector: "a" });
      expectError(await call("get_html"), "outside-workspace");
    });
  });

  describe("reading", () => {
    test("chrome_evaluate gives strings bare, data as JSON, and exceptions as errors", async () => {
      const { call, text } = await open("/plain");
      const cases = {
        "document.title": "Plain",
        "Promise.resolve({ a: [1, null, 'é'], b: {} })": '{"a":[1,null,"é"],"b":{}}',
        "const n = await Promise.resolve(2); n": "2",
        "const n = [true]; [n, n]": "[[true],[true]]",
        "[[[[[[[[1]]]]]]], new Date(0)]": '[[[[[[[[1]]]]]]],"1970-01-01T00:00:00.000Z"]',
        "const ring = {}; ring.ring = ring; ring": "Object",
        "Promise.resolve('late')": "late",
        "document.querySelector('p')": "p#p",
        "void 0": "undefined",
        "0 / 0": "NaN",
        "2n": "2n",
      };
      for (const [expression, shown] of Object.entries(cases))
        expect(await text("evaluate", { expression }), expression).toBe(shown);
      expectError(await call("evaluate", { expression: "missing()" }), "page-exception", "missing is not defined");
      expectError(await call("evaluate", { expression: "Promise.reject('no')" }), "page-exception", "threw no");
      const leaving = "location = '/slow'; new Promise((keep) => (kept = keep))";
      expectError(await call("evaluate", { expression: leaving }), "page-navigated");
    });

    test("cancelling an endless loop frees the tab", async () => {
      const { wire, id, text, value } = await open("/plain");
      expect(await value("0")).toBe(0);
      const expression = "console.log('looping'); for (;;);";
      const request = wire.send("tools/call", { name: "chrome_evaluate", arguments: { targetId: id, expression } });
      // Calls start in order, so the loop has been sent once a later one is answered.
      await wire.call("chrome_targets");
      await wire.call("chrome_targets");
      await wire.cancel(request);
      expect(await value("1 + 1")).toBe(2);
      expect(await text("console")).toContain("looping");
    });

    test("HTML is cleaned, and results can go to files", async () => {
      const root = makeFolder();
      const { call, text, data } = await open("/plain", { root });
      await data("get_html", { selector: "", outputFile: "page.html" });
      expect(read(root, "page.html")).toBe('<body><p id="p" data-k="v">Hello <b>there</b></p></body>');
      await data("screenshot", { outputFile: "page.png" });
      expect(read(root, "page.png").slice(1, 4)).toBe("PNG");
      expect(await text("snapshot", { selector: "body" })).toMatch(/@e\d+ text "there"/);
      expectError(await call("get_html", { selector: "#none", timeoutMs: 0 }), "no-element", "#none");
    });

    test("waiting sees a late, fixed element, and a timeout is no error", async () => {
      const { data, value } = await open("/buttons");
      await value("addLate()");
      expect((await data("wait_for_selector", { selector: "#late" })).found).toBe(true);
      expect((await data("wait_for_selector", { selector: "#hidden", timeoutMs: 50 })).found).toBe(false);
      expect((await data("wait_for_selector", { selector: "#hidden", visible: false })).found).toBe(true);
    });

    test("the console has earlier messages and errors, and the network log starts when asked", async () => {
      const { text, data, value } = await open("/plain");
      await value("[console.log('%s items', 2, { a: 'b' }), setTimeout(() => missing())]");
      await expect.poll(() => text("console")).toMatch(/^\[info\] 2 items .*\n\[error\] Uncaught ReferenceError/);
      expect((await data("console", { level: "error", clear: true })).messages).toHaveLength(1);
      await value("[console.warn({ a: 'b' }, [1])]");
      expect(await text("console")).toBe('[warning] {a: "b"} [1]');

      expect(await text("network")).toContain("Recording starts now");
      await value(`await fetch("/moved").then(() => fetch("http://127.0.0.1:${await closedPort()}/")).catch(() => 0)`);
      await expect
        .poll(async () => (await data("network")).requests)
        .toMatchObject([{ method: "GET", status: 302 }, { status: 200 }, { error: "net::ERR_CONNECTION_REFUSED" }]);
      expect(await data("network", { urlPattern: site.url, limit: 1 })).toMatchObject({
        requests: [{ url: `${site.url}/plain` }],
        omitted: 1,
      });
    });
  });

  describe("input", () => {
    test("clicks and keys are trusted events, also in a tab that is not in front", async () => {
      const { data, value } = await open("/buttons", { background: true });
      await value("addLate()");
      for (const selector of ["#late", "#far", "#shadowed", `[title="a'b\\" >>> \${c}"]`])
        await data("click", { selector });
      await data("press", { key: "Shift+a", selector: "" });
      const names = ["late", "far", "shadowed", "odd", "Shift", "A"];
      expect(await value("events")).toEqual(names.map((name) => [name, true]));
      expect(await data("click", { selector: "#link" })).toMatchObject({ navigatedTo: `${site.url}/slow` });
      expect(await value("document.title")).toBe("Slow");
    });

    test("a click that cannot land says why, and sends nothing", async () => {
      const { call, value } = await open("/buttons");
      const click = (selector) => call("click", { selector, timeoutMs: 0 });
      expectError(await click("#none"), "no-element");
      expectError(await click("#hidden"), "element-not-ready", "not visible");
      expectError(await click("#off"), "element-not-ready", "disabled");
      expectError(await click("#under"), "element-not-ready", "covered by div#veil");
      expectError(await click("'); events.push(1); ('"), "bad-selector");
      expectError(await call("press", { key: "Enterr" }), "bad-key");
      expect(await value("events")).toEqual([]);
    });

    test("React hears of every kind of field, also when calls come together", async () => {
      const { call, data, value } = await open("/form");
      const name = "'\"`${x}</script>\\ 漢😀";
      const fields = { "label[for=name]": name, "#size": "Large", "#day": "2031-02-03", "#notes": "a\nb" };
      await Promise.all(Object.entries(fields).map(([selector, text]) => data("fill", { selector, text })));
      expect(await data("fill", { selector: "#code", text: "12345" })).toMatchObject({ altered: true });
      await data("click", { selector: "#agreed" });
      await data("press", { key: "Enter", selector: "#name" });
      expect(await value("state")).toEqual({
        name,
        sent: name,
        size: "l",
        day: "2031-02-03",
        notes: "a\nb",
        code: "123",
        agreed: true,
      });
      await data("fill", { selector: "#notes", text: "" });
      await data("press", { key: "ControlOrMeta+a", selector: "#name" });
      await data("press", { key: "+" });
      expect(await value("state")).toMatchObject({ notes: "", name: "+" });
      expectError(await call("fill", { selector: "#size", text: "Huge" }), "bad-value", '["Small","Large"]');
      expectError(await call("fill", { selector: "#day", text: "May" }), "bad-value");
      expectError(await call("fill", { selector: "h1", text: "x" }), "not-a-field");
    });

    test.for([
      ["#notes", "state.notes"],
      ["#editor", "editor.innerText.replaceAll('\\xa0', ' ')"],
    ])("200 KB of lines arrive whole in %s", async ([selector, held]) => {
      const { data, value } = await open("/form");
      const text = Array.from({ length: 5000 }, (_, line) => `  ${line} <b>é&amp;</b> ${"x".repeat(20)}`).join("\n");
      expect(await data("fill", { selector, text })).toEqual({ selector, characters: text.length, files: 0 });
      expect((await value(held)) === text).toBe(true);
    });

    test("a long text reaches an editor that handles pastes itself", async () => {
      const { data, value } = await open("/editor");
      const text = `${"line\n".repeat(500)}end😀`;
      expect((await data("fill", { selector: "#editor", text })).altered).toBeUndefined();
      expect(await value("model")).toBe(text);
    });

    test("attachments are fenced whatever they hold, and stay inside the workspace", async () => {
      const root = makeFolder({ "a.md": "````js\nx\n````\n", "src/b.ts": "1" });
      const { call, data, value } = await open("/form", { root });
      await data("fill", { selector: "#notes", text: "See:", attachFiles: ["a.md", "src/b.ts"] });
      expect(await value("state.notes")).toBe(
        "See:\n\n## File: a.md\n`````md\n````js\nx\n````\n`````\n\n## File: src/b.ts\n```ts\n1\n```",
      );
      expectError(await call("fill", { selector: "#notes", text: "", attachFiles: ["../a"] }), "outside-workspace");
    });
  });

  describe("snapshots", () => {
    test("references work as selectors until the page navigates", async () => {
      const { call, text, data, value } = await open("/form");
      await data("wait_for_selector", { selector: "form" });
      const tree = await text("snapshot");
      expect(tree).toContain('heading "Order" level=1');
      expect(tree).toContain('editable value="draft"');
      const selector = referenceOf(tree, 'textbox "Name" value="old"');
      await data("fill", { selector, text: "Ada" });
      await data("click", { selector: referenceOf(tree, 'button "Send"') });
      expect(await value("state.sent")).toBe("Ada");
      expect(await text("snapshot", { selector: "#root" })).toContain(`${selector} textbox "Name" value="Ada"`);
      await data("navigate", { url: `${site.url}/form` });
      expectError(await call("click", { selector }), "stale-reference");
    });

    test.for(["near", "far"])("reach into the %s frame", async (frame) => {
      const { text, data } = await open("/frames", { background: true });
      await expect.poll(() => text("snapshot")).toContain(`Press ${frame}`);
      const selector = referenceOf(await text("snapshot"), `button "Press ${frame}"`);
      await data("fill", { selector: `#${frame} >>> input`, text: "it" });
      await data("click", { selector });
      await expect.poll(() => text("get_html", { selector })).toContain(">Got it<");
      expect(await text("screenshot", { selector })).toMatch(/\b\d\dx\d\d PNG/);
    });
  });

  describe("dialogs", () => {
    test("one that a click opens is reported, holds other calls, and takes an answer", async () => {
      const { call, data, value } = await open("/dialog");
      expect((await data("click", { selector: "#ask" })).dialog).toEqual({ type: "prompt", message: "Name?" });
      expectError(await call("snapshot"), "dialog-open", "chrome_dialog");
      await data("dialog", { accept: true, promptText: "Ada" });
      expect(await value("answer")).toBe("Ada");
      await data("click", { selector: "#sure" });
      await data("dialog", { accept: false });
      expect(await value("answer")).toBe(false);
      expectError(await call("dialog", { accept: true }), "no-dialog");
    });

    test("one that a script or a loading page opens ends the call", async () => {
      const { call, data } = await open("/dialog");
      expectError(await call("evaluate", { expression: "alert('Hi')" }), "dialog-open", '"Hi"');
      expect(await data("dialog", { accept: true })).toEqual({ type: "alert", message: "Hi", accepted: true });
      expectError(await call("navigate", { url: `${site.url}/greets` }), "dialog-open", '"Welcome"');
    });

    test("the question of whether to leave can be answered either way", async () => {
      const { call, data, value } = await open("/buttons");
      await value("addEventListener('beforeunload', (event) => event.preventDefault()) ?? 0");
      expect((await data("click", { selector: "#link" })).dialog.type).toBe("beforeunload");
      await data("dialog", { accept: false });
      expect(await data("click", { selector: "#odd" })).toEqual({ selector: "#odd" });
      expectError(await call("navigate", { url: `${site.url}/plain` }), "dialog-open", "beforeunload");
      await data("dialog", { accept: true });
      await expect.poll(() => value("document.title")).toBe("Plain");
    });

    test("one from before the session hangs nothing, and navigating clears it", async () => {
      const { id, call } = await open("/dialog");
      await call("click", { selector: "#sure" });
      const later = await attach(chrome.url);
      expect(textOf(await later.call("chrome_get_html", { targetId: id }))).toContain("dialog");
      await later.data("chrome_navigate", { targetId: id, url: `${site.url}/plain` });
      expect(textOf(await later.call("chrome_get_html", { targetId: id }))).toContain("Hello");
    });
  });

  describe("the connection", () => {
    test("enables no domain but Page until a tool needs it", async () => {
      const enabled = new Set();
      const relay = forThisTest(new WebSocketServer({ host: "127.0.0.1", port: 0 }));
      relay.on("connection", (client) => {
        const upstream = new WebSocket(chrome.endpoint).on("message", (data) => client.send(data, { binary: false }));
        const opened = once(upstream, "open");
        client.on("close", () => upstream.close());
        client.on("message", (data) => {
          const [domain, command] = JSON.parse(data).method.split(".");
          if (command === "enable") enabled.add(domain);
          void opened.then(() => upstream.send(data, { binary: false }));
        });
      });
      await once(relay, "listening");
      const { data } = await open("/form", { cdp: `ws://127.0.0.1:${relay.address().port}` });
      await data("fill", { selector: "#name", text: "a" });
      await data("click", { selector: "button" });
      await data("snapshot");
      await data("evaluate", { expression: "1" });
      expect([...enabled]).toEqual(["Page"]);
      await data("network");
      expect([...enabled]).toEqual(["Page", "Network"]);
    });

    test("says how to start Chrome, outlasts its restart, and never closes it", async () => {
      const port = await closedPort();
      const wire = await attach(`http://127.0.0.1:${port}`);
      expectError(await wire.call("chrome_targets"), "no-browser", `--remote-debugging-port=${port} --user-data-dir=`);
      const first = forThisTest(await startChrome(makeFolder(), port));
      const { id } = await wire.data("chrome_new_tab", { url: "" });
      await first.close();
      const second = forThisTest(await startChrome(makeFolder(), port));
      expectError(await wire.call("chrome_evaluate", { targetId: id, expression: "1" }), "tab-closed", "restarted");
      const only = await wire.data("chrome_find_tab");
      expect(textOf(await wire.call("chrome_close_tab", { targetId: only.id }))).toContain("keeps Chrome open");
      await wire.server.close();
      const left = await (await fetch(`${second.url}/json`)).json();
      expect(left.filter(({ type }) => type === "page")).toHaveLength(1);
    });
  });
});
