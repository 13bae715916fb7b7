import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { fileName } from "../../../handlers/devtools/downloads.js";
import { hasProgram } from "../../support/programs.js";
import { makeFolder, read } from "../../support/project.js";
import { textOf } from "../../support/wire.js";
import { expectError, sharedServer } from "./calls.js";
import { PDF, serveShop } from "./shop.js";
import { startChrome } from "./users-chrome.mjs";

const PHOTO = Buffer.from([0, 255, 13, 10, 128]);

test.for([
  ["../..\\a:b.txt", "_.._a_b.txt"],
  [".env", "env"],
  ["..", "download"],
  ["NUL.txt", "_NUL.txt"],
  [`${"😀".repeat(200)}.pdf`, `${"😀".repeat(60)}.pdf`],
])("a download's name is one plain name (%#)", ([suggested, name]) => expect(fileName(suggested)).toBe(name));

describe.skipIf(!hasProgram("chromium", "Install Debian's chromium.")).each(["chrome", "browser"])("%s", (group) => {
  const isChrome = group === "chrome";
  /** For code that the groups share whole. */
  const isTriedIn = (one) => group === one || process.env.STRESS === "full";
  let shop, chrome, wire, root, usersDownloads, targetId;
  beforeAll(async () => {
    root = makeFolder({ "a.txt": "a", "b.txt": "b" });
    fs.writeFileSync(path.join(root, "my photo.png"), PHOTO);
    usersDownloads = makeFolder();
    const preferences = JSON.stringify({ download: { default_directory: usersDownloads } });
    shop = await serveShop();
    if (isChrome) chrome = await startChrome(makeFolder({ "Default/Preferences": preferences }));
    const args = ["--groups", group, "--workspace", root, ...(isChrome ? ["--cdp", chrome.url] : [])];
    wire = await sharedServer(args);
    if (isChrome) targetId = (await wire.data("chrome_new_tab")).id;
  });
  afterAll(async () => {
    await wire?.server.close();
    shop?.close();
    await chrome?.close();
  });

  const call = (tool, input) => wire.call(`${group}_${tool}`, { targetId, ...input });
  const data = (tool, input) => wire.data(`${group}_${tool}`, { targetId, ...input });
  const text = async (tool, input) => textOf(await call(tool, input));
  const value = async (code) => JSON.parse(await text("evaluate", { expression: `[${code}]` }))[0];
  const go = (page) => data("navigate", { url: shop.url + page });
  const click = (selector, input) => data("click", { selector, ...input });
  const select = async (id) => (isChrome ? (targetId = id) : wire.data("browser_tabs", { select: id }));
  const close = (id) => (isChrome ? data("close_tab", { targetId: id }) : data("tabs", { close: id }));
  const waitFor = (words) => text(isChrome ? "wait_for_selector" : "wait_for", { selector: "body", text: words });

  test("signs in through a pop-up, sends a styled form with an upload, confirms, and fetches the receipt", async () => {
    const first = targetId;
    await go("/shop");
    const { openedTabs } = await click("#sign-in");
    expect(openedTabs).toEqual([{ id: expect.any(String), url: `${shop.url}/sign-in`, title: "Sign in" }]);
    await select(openedTabs[0].id);
    await data("fill", { selector: /(@e\d+) textbox "User"/.exec(await text("snapshot"))[1], text: "ada" });
    const closed = await data("press", { key: "Enter" });
    expect(closed.tabClosed).toBe(true);
    if (isChrome) await select(first);
    else expect(closed.currentTab.title).toBe("Shop");
    expect(await waitFor("Signed in as ada")).toMatch(/^found|is visible$/);

    await click("a");
    await data("fill", { selector: "#parts", options: ["Back", "c"] });
    expect(await click("#attach")).toEqual({ selector: "#attach", fileChooser: true });
    expect(await click("#attach", { upload: ["my photo.png"] })).toEqual({
      selector: "#attach",
      uploaded: ["my photo.png"],
    });
    expect(await click("#terms")).toEqual({ selector: "#terms" });
    expect((await click("#send")).dialog).toEqual({ type: "confirm", message: "Send the claim?" });
    const sent = await (isChrome ? data("dialog", { accept: true }) : click("#send", { dialog: "accept" }));
    expect(sent.navigatedTo).toBe(`${shop.url}/claimed`);
    expect(shop.claims).toEqual([
      { cookie: "user=ada", parts: ["b", "c"], terms: "on", photo: ["my photo.png", PHOTO] },
    ]);

    expect((await click("a", { downloadTo: "receipts" })).downloads).toEqual([
      { name: "receipt.txt", url: `${shop.url}/receipt`, path: "receipts/receipt.txt", bytes: 12 },
    ]);
    expect(read(root, "receipts/receipt.txt")).toBe("For user=ada");
  });

  test.runIf(isTriedIn("browser"))("hovers, double-clicks, right-clicks and drags", async () => {
    await go("/controls");
    expect(await text("click", { selector: "#menu", action: "hover" })).toBe("hovered over #menu");
    expect((await click("#item")).navigatedTo).toMatch(/#item$/);
    await click("#cell", { action: "double-click" });
    await click("#cell", { action: "right-click", modifiers: ["Shift"] });
    await click("#card", { dragTo: "#bin" });
    await click("#knob", { dragTo: "#bin" });
    expectError(await call("click", { selector: "#knob", dragTo: "#nowhere", timeoutMs: 0 }), "no-element");
    expectError(await call("click", { selector: "#knob", dragTo: "#bin", action: "hover" }), "bad-value");
    expect(await value("events")).toEqual([
      ["dblclick", false],
      ["contextmenu", true],
      ["dropped", "card"],
      ["released", "bin"],
    ]);
  });

  test.runIf(isTriedIn("browser"))("clicks a hidden checkbox by its label", async () => {
    await go("/controls");
    for (const selector of ["#none", "#clipped", "#low"]) await click(selector);
    expect(await value("[none.checked, clipped.checked, low.checked]")).toEqual([true, true, true]);
    expectError(await call("click", { selector: "#off", timeoutMs: 0 }), "element-not-ready", "disabled");
    expectError(await call("click", { selector: "#bare", timeoutMs: 0 }), "element-not-ready", "not visible");
  });

  test.runIf(isTriedIn("chrome"))(
    "uploads only workspace files that the input takes, also in a frame of another site",
    async () => {
      await go("/controls");
      const upload = (selector, files) => call("click", { selector, upload: files, timeoutMs: 100 });
      await click("#pick", { upload: ["a.txt", "b.txt"] });
      await click("#one", { upload: ["b.txt"] });
      expectError(await upload("#one", ["a.txt", "b.txt"]), "upload-failed", "only one file");
      expectError(await upload("#one", ["../a.txt"]), "outside-workspace");
      expectError(await upload("#one", ["c.txt"]), "not-a-file");
      expectError(await upload("#cell", ["a.txt"]), "upload-failed", "It was clicked, but no file chooser");
      expect(await value("await Promise.all([...many.files, ...one.files].map((file) => file.text()))")).toEqual([
        "a",
        "b",
        "b",
      ]);
      expect(await click("#check", { upload: ["a.txt"] })).toMatchObject({
        uploaded: ["a.txt"],
        dialog: { message: "Got it" },
      });
      if (isChrome) await data("dialog", { accept: true });
      await go("/framed");
      expect((await click("#far >>> #attach", { upload: ["a.txt"] })).uploaded).toEqual(["a.txt"]);
      expectError(
        await call("fill", { selector: "#far >>> #parts", options: ["Back", "Leg"] }),
        "bad-value",
        '"Cushion"',
      );
      expect(await text("snapshot")).toContain('option "Arm" selected');
      expectError(await call("fill", { selector: "#far >>> #parts" }), "bad-value", "text or options");
    },
  );

  test("answers dialogs in advance, for that call only", async () => {
    await go("/controls");
    expect(await click("#twice", { dialog: "accept", promptText: "Ada" })).toMatchObject({
      earlierDialogs: [{ type: "prompt", accepted: true }],
      dialog: { type: "confirm", accepted: true },
    });
    expect(await value("answers")).toEqual(["Ada", true]);
    expect((await click("#later", { dialog: "dismiss" })).dialog).toMatchObject({ message: "Later?", accepted: false });
    expect(await value("answers")).toBe(false);
    if (isChrome) return;
    await value("confirm('Between?')");
    expect(await click("#cell")).toEqual({
      selector: "#cell",
      earlierDialogs: [{ type: "confirm", message: "Between?" }],
    });
  });

  test("tells of new tabs, and goes through the history", async () => {
    await go("/links");
    for (const [selector, modifiers, title] of [
      ["#tab", [], "Slow"],
      ["#plain", ["ControlOrMeta"], "Plain"],
    ]) {
      const { openedTabs, navigatedTo } = await click(selector, { modifiers });
      expect([openedTabs, navigatedTo]).toMatchObject([[{ title }], undefined]);
      expect(await value("document.title")).toBe("Links");
      await close(openedTabs[0].id);
    }
    expect(await click("#same")).toEqual({ selector: "#same", reloaded: true });
    await click("#plain");
    const titles = [];
    for (const history of ["back", "forward", "reload"]) titles.push((await data("navigate", { history })).title);
    expect(titles).toEqual(["Links", "Plain", "Plain"]);
    expectError(await call("navigate", { history: "forward" }), "navigation-failed", "no page");
    expectError(await call("navigate"), "bad-url");
  });

  test("saves a download under a plain, free name, however it starts", async () => {
    await go("/links");
    const saved = async (result) => (await result).downloads.map((download) => download.path);
    const to = { downloadTo: "in" };
    expect(await saved(click("#file", to))).toEqual(["in/_report é.csv"]);
    const blank = await click("#blank", to);
    expect([await saved(blank), blank.openedTabs]).toEqual([["in/_report é (1).csv"], undefined]);
    if (isChrome) await click("#export");
    const exported = isChrome ? data("dialog", { accept: true, ...to }) : click("#export", { dialog: "accept", ...to });
    expect(await saved(exported)).toEqual(["in/_report é (2).csv"]);
    expect(await saved(click("#named", to))).toEqual([expect.stringMatching(/^in\/_[^/]*named.txt$/)]);
    expect(await saved(data("navigate", { url: `${shop.url}/file`, ...to }))).toEqual(["in/_report é (3).csv"]);
    expect(await saved(data("navigate", { url: `${shop.url}/shown.pdf`, ...to }))).toEqual(["in/shown.pdf"]);
    expect([read(root, "in/_report é.csv"), read(root, "in/shown.pdf")]).toEqual(["a,b\n", PDF]);
    expect(fs.readdirSync(usersDownloads)).toEqual([]);
  });

  test("says when a download is not saved, and writes nothing", async () => {
    await go("/links");
    const download = (selector, input) => call("click", { selector, downloadTo: "none", ...input });
    expectError(await download("#file", { downloadTo: "../out" }), "outside-workspace");
    expectError(await download("#file", { downloadTo: "a.txt" }), "bad-value", "folder");
    expectError(await download("#broken"), "download-failed", "broke");
    expectError(await download("#huge"), "download-failed", "256 MiB");
    for (const selector of ["#file", "#blank"])
      expect((await click(selector)).downloads).toEqual([{ name: "_report é.csv", url: `${shop.url}/file` }]);
    await expect.poll(() => fs.readdirSync(usersDownloads).length).toBe(isChrome ? 2 : 0);
    expectError(await download("#plain", { timeoutMs: 50 }), "no-download", "The page is now at");

    const outside = pathToFileURL(path.join(makeFolder({ "a.zip": "PK\x03\x04\0" }), "a.zip"));
    fs.writeFileSync(path.join(root, "page.html"), `<a href="${outside}">Out</a>`);
    await data("navigate", { url: pathToFileURL(path.join(root, "page.html")).href });
    expectError(await download("a"), "download-failed", "outside the workspace");
    expect(fs.existsSync(path.join(root, "none"))).toBe(false);
  });

  test.runIf(isChrome)("keeps another tab's download out of the workspace", async () => {
    await go("/links");
    const other = (await wire.data("chrome_new_tab", { url: `${shop.url}/links`, background: true })).id;
    await value("plain.onclick = () => ((window.isWaiting = true), false), 0");
    const waiting = click("#plain", { downloadTo: "mine", timeoutMs: 30_000 });
    await expect.poll(() => value("!!window.isWaiting")).toBe(true);
    expect((await click("#named", { targetId: other })).downloads).toHaveLength(1);
    await value("location = '/file'");
    expect((await waiting).downloads).toHaveLength(1);
    expect(fs.readdirSync(path.join(root, "mine"))).toEqual(["_report é.csv"]);
  });

  test.runIf(!isChrome)("drags from point to point, and tells of a dialog that a page opens as it loads", async () => {
    expect((await go("/greets")).dialog).toEqual({ type: "alert", message: "Welcome" });
    await go("/controls");
    const [knob, card] = await value("[knob, card].map((box) => box.getBoundingClientRect().y + 20)");
    await data("click_xy", { x: 40, y: knob, dragTo: { x: 40, y: card } });
    expect(await value("events")).toEqual([["released", "card"]]);
    expectError(await call("click_xy", { x: 40, y: knob, dragTo: { x: 40, y: 800 } }), "outside-viewport");
  });

  test.runIf(!isChrome)("never acts on another tab in place of one that closed itself", async () => {
    await go("/links");
    const [{ id }] = (await click("#greets")).openedTabs;
    expect((await select(id)).tabs.map(({ current }) => current)).toEqual([false, true]);
    await value("setTimeout(() => window.close())");
    await expect.poll(() => text("get_text")).toMatch(/nothing was done. The current tab is now \w+ "Links"/);
    expect((await data("tabs", { open: true })).tabs).toMatchObject([{ title: "Links" }, { current: true }]);
    expectError(await call("tabs", { select: id }), "no-tab");
  });

  test.runIf(!isChrome)("reads shadow roots and frames as text, and sends a screenshot to a file alone", async () => {
    await go("/parts");
    await waitFor("Hello there");
    expect((await text("get_text")).split(/\n+/)).toEqual(["Top", "Say in slot.", "Near", "Hello there", "a  b"]);
    const { content } = await call("screenshot", { outputFile: "shot.png" });
    expect([content.some(({ type }) => type === "image"), read(root, "shot.png").slice(1, 4)]).toEqual([false, "PNG"]);
  });
});
