import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import url from "node:url";
import { lookup } from "mrmime";
import { beforeAll, describe, expect, test } from "vitest";
import { check } from "../../generator/compile.js";
import { siteAssets } from "../../generator/bundle/site-assets.js";
import { writeSite } from "../../generator/commands/docs/write.js";
import { siteFiles } from "../../runtime/features/site/files.js";
import { startHttp } from "../dev/workshop.js";
import { BUNDLED_SERVER, makeFolder, ROOT, read } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { connect, textOf } from "../support/wire.js";
import { hasChromium, useChromium } from "./browser.js";
import { MARKUP, makeShop } from "./shop.js";

const ROWS = ".entries a";

describe.runIf(hasChromium)("in Chromium", () => {
  const open = useChromium();
  let base;
  beforeAll(async () => {
    const out = makeFolder();
    await writeSite((await check(makeShop())).model, out);
    base = `${url.pathToFileURL(out)}/`;
  });

  test("a reader searches, filters and opens a page by keyboard, from files", async () => {
    const page = await open(`${base}index.html`);
    expect(await page.texts(ROWS)).toEqual(["weather", "wipe", "haggle", "drop-stock", "find-item", "audit", "hours"]);
    await page.press("/", ..."item");
    expect(await page.texts(ROWS)).toEqual(["find-item", "drop-stock"]);
    await page.press("Tab", "Tab", "Tab", " ");
    expect([await page.texts(ROWS), await page.texts("#tally")]).toEqual([["drop-stock"], ["1 of 7"]]);
    await page.press("/", "ArrowDown", "Enter");
    await page.arrivedAt("tools/drop-stock.html");
    await page.read("history.back()");
    await page.arrivedAt("index.html?q=item&hint=destructive");
    expect(await page.texts(ROWS)).toEqual(["drop-stock"]);

    await page.click("[type=reset]");
    await expect.poll(() => page.texts(ROWS)).toHaveLength(7);
    await page.set("select", "group-office");
    expect([await page.texts(ROWS), await page.texts("h2")]).toEqual([["audit", "hours"], ["office off by default"]]);

    await page.goTo(`${base}setup.html`);
    await page.press("/", ..."seek", "Enter");
    await page.arrivedAt("index.html?q=seek");
    expect(await page.texts(ROWS)).toEqual(["find-item"]);
    await page.set("#search", "aisle colour");
    expect(await page.texts(ROWS)).toEqual(["find-item"]);
    await page.set("#search", "weat");
    expect(await page.texts(ROWS)).toEqual(["weather"]);
    await page.set("#search", "zebra");
    expect(await page.texts("#tally")).toEqual(["Nothing matches."]);
    expect([
      page.problems,
      page.requests.filter((each) => !each.startsWith(base) && !each.startsWith("data:")),
    ]).toEqual([[], []]);
  });

  test("on a phone, nothing overflows, a spec's text stays text, examples are copied, and the theme is kept", async () => {
    const page = await open(`${base}index.html`, { width: 320, scheme: "dark" });
    const background = () => page.read("getComputedStyle(document.body).backgroundColor");
    const dark = await background();
    await page.click("#theme");
    const light = await background();
    expect([dark, light]).toEqual(["rgb(20, 22, 26)", "rgb(253, 253, 252)"]);
    for (const file of ["setup", "index", "prompts/haggle", "resources/hours", "tools/weather", "tools/find-item"]) {
      await page.goTo(`${base}${file}.html`);
      expect(await page.read("document.documentElement.scrollWidth"), file).toBeLessThanOrEqual(320);
      expect(await page.read("[document.images.length, document.scripts.length]"), file).toEqual([0, 1]);
    }
    expect(await background()).toBe(light);
    expect(await page.read("document.title")).toBe(`find-item · Shop ${MARKUP}`);
    expect((await page.texts(".fields dd"))[0]).toBe(MARKUP);
    await page.click(".example figure:nth-of-type(2) button");
    await expect.poll(() => page.texts(".example button")).toContain("Copied");
    expect(JSON.parse(await page.read("navigator.clipboard.readText()"))).toEqual({ text: MARKUP, most: 2 });
    expect(page.problems).toEqual([]);
  });

  test("the search puts tools in the order of find_tools", async () => {
    const wire = await connect(BUNDLED_SERVER, { args: ["--search"] });
    const { url: address } = forThisTest(await listen(BUNDLED_SERVER, "http", ["--docs"]));
    const page = await open(new URL("/docs/", address).href);
    for (const [query, best] of [
      ["edits a Lisp form", "lisp-edit-form"],
      ["insert_before", "lisp-edit-form"],
      ["reading files", "fs-read-file"],
    ]) {
      await page.set("#search", query);
      const { tools } = JSON.parse(textOf(await wire.call("find_tools", { query, limit: 2 })));
      const names = tools.map(({ name }) => name);
      expect([(await page.texts(ROWS)).slice(0, 2), names[0]]).toEqual([names, best]);
    }
  });

  test("1,200 tools make small pages, which work under a sub-path", async () => {
    const catalog = JSON.parse(read(ROOT, "generated/catalog.json"));
    const tools = Array.from({ length: 1200 }, (_, index) => {
      const tool = catalog.tools[index % catalog.tools.length];
      return { ...tool, name: `${tool.name}-${index}`, group: "files" };
    });
    const files = siteFiles({ ...catalog, tools }, await siteAssets.get());
    const last = tools.at(-1).name;
    expect(files.get("index.html")().length).toBeLessThan(1_000_000);
    expect(
      files
        .get(`tools/${last}.html`)()
        .match(/<li><a/g),
    ).toHaveLength(30);
    const server = http.createServer((request, response) => {
      const file = /^\/owner\/repository\/([^?]*)/.exec(request.url)?.[1];
      response.writeHead(files.has(file) ? 200 : 404, { "content-type": lookup(file ?? "") }).end(files.get(file)?.());
    });
    await once(forThisTest(server).listen(0, "127.0.0.1"), "listening");
    const page = await open(`http://127.0.0.1:${server.address().port}/owner/repository/index.html`);
    await page.set("#search", last);
    await page.press("/", "Enter");
    await page.arrivedAt(`/owner/repository/tools/${last}.html`);
    expect([await page.texts("h1"), page.problems]).toEqual([[last], []]);
  });

  test("under dev, a tool's form calls it, and its page follows the build", async () => {
    const dir = makeShop();
    const dev = await startHttp(dir, ["--workspace", dir]);
    const pages = new URL("/docs/tools/", dev.url);
    const page = await open(`${pages}find-item.html`);
    const call = async () => {
      await page.click("#call [type=submit]");
      await expect.poll(() => page.texts(".verdict")).not.toEqual(["Calling…"]);
      return (await page.texts("#result pre, .verdict")).join("\n");
    };
    expect(await call()).toMatch(/^Failed.*text: missing/s);
    await page.click("[data-example]");
    await page.set("[data-field=tags]", "[oops");
    expect(await call()).toContain("tags is not valid JSON");
    await page.set("[data-field=tags]", '["a"]');
    await page.set("[data-field=cheap]", "false");
    await page.set("[data-field=colour]", '"green"');
    const sent = { text: MARKUP, most: 2, cheap: false, colour: "green", tags: ["a"] };
    expect(JSON.parse((await call()).replace(/^Done.*/, ""))).toEqual(sent);
    for (const [typed, note] of [
      ["12345", "12345"],
      ["1.10", "1.10"],
      ["null", null],
      ['"null"', "null"],
      ['"a"', '"a"'],
    ]) {
      await page.set("[data-field=note]", typed);
      expect(JSON.parse((await call()).replace(/^Done.*/, "")).note).toBe(note);
    }
    const calls = () => page.requests.filter((each) => each.endsWith("/mcp")).length;
    const before = calls();
    for (const detail of [1, 2]) {
      await page.read(
        `document.querySelector("#call .primary").dispatchEvent(new MouseEvent("click", { detail: ${detail}, cancelable: true }))`,
      );
      await expect.poll(() => page.texts("#cancel")).toEqual([]);
    }
    expect(calls()).toBe(before + 1);

    const spec = read(dir, "specs/shop.yaml");
    await dev.edit({ "specs/shop.yaml": spec.replace('"integer"', '"integr"') }, "last good server");
    await expect
      .poll(async () => String(await page.texts("#build")))
      .toMatch(/not served.*shop.yaml:1:\d+: error.*integr/s);
    await dev.edit({ "specs/shop.yaml": spec.replace('"cheap?"', '"dear?"') });
    await expect.poll(() => page.texts("#call .name")).toContain("dear");
    await page.arrivedAt("find-item.html");
    expect(await page.texts("#build .failed")).toEqual([]);
    expect(await page.read('document.querySelector("[data-field=tags]").value')).toBe('["a"]');

    fs.writeFileSync(path.join(dir, "echo.ts"), 'export default () => "Swapped.";');
    await expect.poll(call).toContain("Swapped.");

    await page.goTo(`${pages}drop-stock.html`);
    const asked = [];
    page.tab.on("Page.javascriptDialogOpening", ({ message }) => {
      page.tab.post("Page.handleJavaScriptDialog", { accept: asked.push(message) > 1 });
    });
    await page.set("[data-field=list]", "[");
    expect([await call(), await call()]).toEqual(["", expect.stringContaining("Swapped.")]);
    expect(asked[0]).toMatch(/^drop-stock .*{"list": "\["}$/s);
    expect(page.problems).toEqual([]);
    dev.child.kill("SIGINT");
    expect(await dev.exited).toBe(0);
    await expect.poll(async () => String(await page.texts("#build"))).toContain("does not answer");
  });

  test("under dev, a form sends the header that a hook wants, and only such a caller hears of the build", async () => {
    const dir = makeFolder({
      "specs/a.yaml": JSON.stringify({
        server: { name: "keyed", authenticate: "../auth.ts" },
        tools: { who: { description: "Name the caller.", hints: ["read-only"], handler: "../who.ts" } },
      }),
      "auth.ts":
        'export default ({ headers }) => (headers.get("x-key") === "k" ? { id: "ann", scopes: [], claims: {} } : undefined);',
      "who.ts": "export default (_, ctx) => ctx.principal.id;",
    });
    const dev = await startHttp(dir, ["--public-docs"]);
    const page = await open(new URL("/docs/tools/who.html", dev.url).href);
    await expect.poll(async () => String(await page.texts("#build"))).toContain("does not know this caller");
    await page.set("#headers", "X-Key: k");
    await page.click("#call [type=submit]");
    await expect.poll(() => page.texts("#result pre, #build .failed")).toEqual(["ann"]);
    const setup = await (await fetch(new URL("/docs/setup.html", dev.url))).text();
    const entries = setup.match(/<details name="client".*?<\/details>/gs);
    expect(entries.map((entry) => /NAME.*VALUE/s.test(entry))).toEqual(Array(8).fill(true));
  });
});
