import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { isRunning } from "../../support/processes.js";
import { hasProgram } from "../../support/programs.js";
import { BUNDLED_SERVER, build, makeFolder } from "../../support/project.js";
import { connect, errorCodeOf, textOf } from "../../support/wire.js";
import { serveSite } from "./site.js";

test.for(["chrome", "browser"])("the %s group can be included alone, and is off by default", async (group) => {
  const { server, diagnostics } = await build({ "specs/a.yaml": `include: [toolwright/${group}]` });
  expect(diagnostics).toEqual([]);
  expect(await (await connect(server)).toolNames()).toEqual([]);
  expect(await (await connect(server, { args: ["--groups", group] })).toolNames()).toContain(`${group}_snapshot`);
});

test("a program that is missing, or is no browser, is an error that says what to do", async () => {
  for (const [program, words] of [
    [path.join(makeFolder(), "none"), "--chromium PATH"],
    [process.execPath, "did not start"],
  ]) {
    const wire = await connect(BUNDLED_SERVER, { args: ["--groups", "browser", "--chromium", program] });
    const result = await wire.call("browser_get_text");
    expect([errorCodeOf(result), textOf(result)]).toEqual(["no-browser", expect.stringContaining(words)]);
  }
});

describe.skipIf(!hasProgram("chromium", "Install Debian's chromium."))("the browser group", () => {
  let site;
  beforeAll(async () => (site = await serveSite()));
  afterAll(() => site.close());

  async function start(options) {
    const [root, temporary] = [makeFolder(), makeFolder({}, "t")];
    const args = ["--groups", "browser", "--workspace", root];
    const wire = await connect(BUNDLED_SERVER, { args, env: { TMPDIR: temporary, TEMP: temporary }, ...options });
    const call = (tool, input) => wire.call(`browser_${tool}`, input);
    const text = async (tool, input) => textOf(await call(tool, input));
    const go = (page) => wire.data("browser_navigate", { url: site.url + page });
    const profiles = () => fs.readdirSync(temporary).filter((name) => name.startsWith("toolwright-chromium-"));
    /** Chromium names its process in the profile's lock. */
    const pid = () =>
      Number(
        fs
          .readlinkSync(path.join(temporary, profiles()[0], "SingletonLock"))
          .split("-")
          .at(-1),
      );
    return { wire, root, call, text, go, profiles, pid };
  }

  test("fills, clicks, waits, reads and takes pictures", async () => {
    const { root, call, text, go } = await start();
    expect(await go("/form")).toEqual({ url: `${site.url}/form`, title: "Form", status: 200 });
    await call("wait_for", { selector: "form" });
    const selector = /(@e\d+) textbox "Name"/.exec(await text("snapshot"))[1];
    await call("fill", { selector, text: "Ada" });
    await call("press", { key: "Enter" });
    expect(await text("evaluate", { expression: "state.sent" })).toBe('"Ada"');
    const box = JSON.parse(await text("evaluate", { expression: "agreed.getBoundingClientRect()" }));
    await call("click_xy", { x: box.x + 5.5, y: box.y + 5.5 });
    expect(await text("evaluate", { expression: "state.agreed" })).toBe("true");
    expect(errorCodeOf(await call("click_xy", { x: 1280, y: 0 }))).toBe("outside-viewport");

    await go("/plain");
    expect(await text("get_text", { selector: "" })).toMatch(/^Hello there\s*$/);
    expect(await text("get_html", { selector: "p" })).toBe("Hello <b>there</b>");

    await go("/buttons");
    expect(await text("wait_for", { selector: "#hidden", state: "hidden" })).toBe("#hidden is hidden");
    expect(errorCodeOf(await call("wait_for", { selector: "#hidden", state: "detached", timeoutMs: 50 }))).toBe(
      "wait-timeout",
    );
    expect(await text("screenshot", { selector: "", outputPath: "" })).toMatch(/1280x800 PNG, \d+ bytes$/);
    expect(await text("screenshot", { fullPage: true })).toMatch(/12\d\dx3\d\d\d PNG/);
    const { content } = await call("screenshot", { selector: "#far", outputPath: "shots/far.png" });
    expect(content[1].text).toMatch(/^120x40 PNG.*shots\/far.png$/);
    expect(fs.readFileSync(path.join(root, "shots/far.png"), "base64")).toBe(content[0].data);
    expect(errorCodeOf(await call("screenshot", { outputPath: "../a.png" }))).toBe("outside-workspace");

    await go("/dialog");
    expect(await text("click", { selector: "#sure" })).toContain('confirm dialog "Sure?" opened, and was dismissed');
    expect(await text("evaluate", { expression: "answer" })).toBe("false");
  });

  test("starts once for calls that come together, and keeps its size but not its cookies", async () => {
    const { call, text, go, profiles } = await start();
    await Promise.all([call("open", { width: 500.4, height: 400 }), call("get_text"), call("get_html")]);
    expect(profiles()).toHaveLength(1);
    await go("/plain");
    expect(await text("evaluate", { expression: "document.cookie = 'a=1'; document.cookie" })).toBe('"a=1"');
    expect(await text("close")).toBe("closed");
    expect(profiles()).toEqual([]);
    await go("/plain");
    expect(await text("evaluate", { expression: "[innerWidth, innerHeight, document.cookie]" })).toBe('[500,400,""]');
  });

  test.skipIf(process.platform === "win32")("replaces a Chromium that died, and stops with the session", async () => {
    const { wire, text, go, profiles, pid } = await start({ transport: "tcp" });
    await go("/plain");
    process.kill(pid(), "SIGKILL");
    await expect.poll(() => text("evaluate", { expression: "location.href" })).toContain("Navigate to start again");
    await go("/plain");
    const second = pid();
    expect(isRunning(second)).toBe(true);
    wire.close();
    await expect.poll(() => [isRunning(second), profiles()]).toEqual([false, []]);
  });
});
