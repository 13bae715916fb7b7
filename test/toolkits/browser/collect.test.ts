import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { hasProgram } from "../../support/programs.js";
import { makeFolder } from "../../support/project.js";
import { textOf } from "../../support/wire.js";
import { expectError, sharedServer } from "./calls.js";
import { serveSite } from "./site.js";
import { startChrome } from "./users-chrome.mjs";

describe.skipIf(!hasProgram("chromium", "Install Debian's chromium."))("chrome_scroll_collect", () => {
  let chrome, site, wire, targetId;
  beforeAll(async () => {
    [chrome, site] = await Promise.all([startChrome(makeFolder()), serveSite()]);
    wire = await sharedServer(["--groups", "chrome", "--cdp", chrome.url]);
    targetId = (await wire.data("chrome_new_tab", { background: true })).id;
  });
  afterAll(async () => {
    site?.close();
    await wire?.server.close();
    await chrome?.close();
  });

  async function open(page) {
    const call = (tool, args, params) => wire.call(`chrome_${tool}`, { targetId, ...args }, params);
    const data = (tool, args) => wire.data(`chrome_${tool}`, { targetId, ...args });
    await data("navigate", { url: site.url + page });
    return { call, data, text: async (tool, args) => textOf(await call(tool, args)) };
  }

  const list = { containerSelector: "#list", itemSelector: ".row" };
  const numbered = (word, count, first = 0) => Array.from({ length: count }, (_, index) => `${word} ${first + index}`);

  test("misses none of 2,000 virtual rows, and reports progress", async () => {
    const { call } = await open("/list?rows=2000");
    const result = await call("scroll_collect", list, { _meta: { progressToken: 1 } });
    expect(result.structuredContent).toMatchObject({ items: numbered("Row", 2000), complete: true });
    expect(textOf(result)).toBe(numbered("Row", 2000).join("\n"));
    expect(wire.notifications("progress").at(-1).message).toMatch(/^\d+ items$/);
  });

  test("waits out placeholders, goes up, and says when it stopped early", async () => {
    const { call, text, data } = await open("/list?rows=120&delay=120");
    expect((await data("scroll_collect", { ...list, direction: "up", stableTicks: 1 })).items).toEqual(
      numbered("Row", 120).toReversed(),
    );
    expect(await text("scroll_collect", { ...list, maxScrolls: 1 })).toContain("INCOMPLETE");
    expectError(await call("scroll_collect", { ...list, containerSelector: "#none", timeoutMs: 0 }), "no-element");
    expectError(await call("scroll_collect", { ...list, itemSelector: "li", intervalMs: 0 }), "no-element", '"li"');
  });

  test.for([
    ["/list?rows=300&period=2", 300, 2, "down"],
    ["/list?rows=100&period=1", 100, 1, "up"],
    ["/list?rows=120&period=30&delay=60", 120, 30, "down"],
    ["/chat", 90, 7, "up"],
  ])("keeps the rows that repeat in %s", async ([page, count, period, direction]) => {
    const { data } = await open(page);
    const rows = Array.from({ length: count }, (_, index) => `Row ${index % period}`);
    const { items } = await data("scroll_collect", { ...list, direction, intervalMs: 200, stableTicks: 2 });
    expect(items).toEqual(direction === "up" ? rows.toReversed() : rows);
  });

  test("can count rows with the same text once", async () => {
    const { data } = await open("/list?rows=20&period=2");
    expect((await data("scroll_collect", { ...list, distinct: true, intervalMs: 0 })).items).toEqual(
      numbered("Row", 2),
    );
  });

  test("follows a page that grows at its end", async () => {
    const { data } = await open("/feed");
    const { items } = await data("scroll_collect", { containerSelector: "body", itemSelector: "p" });
    expect(items).toEqual(numbered("Post", 90, 1));
  });
});
