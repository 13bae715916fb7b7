import { spawn } from "node:child_process";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../../handlers/devtools/launch.js";
import { hasProgram } from "../support/programs.js";

export const hasChromium = hasProgram("chromium", "On Debian: apt install chromium");

const KEY_CODES = { Enter: 13, Tab: 9, ArrowDown: 40, ArrowUp: 38, " ": 32 };

/** One Chromium for a suite. The function opens a page that is closed with its test. */
export function useChromium() {
  let chromium;
  const start = async ([program, ...args], options) => spawn(program, args, options);
  beforeAll(async () => void (chromium = await launchChromium(start, { program: "chromium", headless: true })));
  afterAll(() => chromium?.stop());
  return (url, options) => openPage(chromium.connection, url, options);
}

async function openPage(connection, url, { width = 1200, scheme = "light" } = {}) {
  const { browser } = connection;
  const { browserContextId } = await browser.send("Target.createBrowserContext");
  onTestFinished(() => browser.send("Target.disposeBrowserContext", { browserContextId }));
  await browser.send("Browser.grantPermissions", {
    browserContextId,
    permissions: ["clipboardReadWrite", "clipboardSanitizedWrite"],
  });
  const { targetId } = await browser.send("Target.createTarget", { url: "about:blank", browserContextId });
  const tab = await connection.attach(targetId);
  const page = {
    tab,
    requests: [],
    /** Exceptions, failed loads and whatever the content policy refused. */
    problems: [],
    async read(expression) {
      const options = { expression, returnByValue: true, awaitPromise: true, userGesture: true };
      const { result, exceptionDetails } = await tab.send("Runtime.evaluate", options);
      if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
      return result.value;
    },
    /** The texts of the matching elements that are shown. */
    texts: (selector) =>
      page.read(
        `[...document.querySelectorAll(${JSON.stringify(selector)})].filter((e) => e.checkVisibility()).map((e) => e.textContent)`,
      ),
    click: (selector) => page.read(`document.querySelector(${JSON.stringify(selector)}).click()`),
    set: (selector, value) =>
      page.read(
        `Object.assign(document.querySelector(${JSON.stringify(selector)}), ${JSON.stringify({ value })}).dispatchEvent(new Event("input", { bubbles: true }))`,
      ),
    async press(...keys) {
      for (const key of keys) {
        const event = { key, windowsVirtualKeyCode: KEY_CODES[key] };
        const text = key === "Enter" ? "\r" : key.length === 1 ? key : undefined;
        await tab.send("Input.dispatchKeyEvent", { type: "keyDown", text, ...event });
        await tab.send("Input.dispatchKeyEvent", { type: "keyUp", ...event });
      }
    },
    arrivedAt: (end) =>
      expect.poll(() => page.read(`document.readyState === "complete" && location.href`)).toContain(end),
    async goTo(address) {
      await tab.send("Page.navigate", { url: address });
      await page.arrivedAt(address);
    },
  };
  tab.on("Network.requestWillBeSent", ({ request }) => page.requests.push(request.url));
  tab.on("Log.entryAdded", ({ entry }) => page.problems.push(entry.text));
  tab.on("Runtime.exceptionThrown", ({ exceptionDetails }) => page.problems.push(exceptionDetails.exception));
  await Promise.all([
    ...["Network", "Log", "Runtime", "Page"].map((domain) => tab.send(`${domain}.enable`)),
    tab.send("Emulation.setDeviceMetricsOverride", { width, height: 800, deviceScaleFactor: 1, mobile: false }),
    tab.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: scheme }] }),
    tab.send("Emulation.setFocusEmulationEnabled", { enabled: true }),
  ]);
  await page.goTo(url);
  return page;
}
