import { spawn } from "node:child_process";
import { press } from "../../../handlers/devtools/keyboard.js";
import { click } from "../../../handlers/devtools/mouse.js";
import { launchChromium } from "../../../handlers/devtools/launch.js";
import { navigate } from "../../../handlers/devtools/navigate.js";
import { openPage } from "../../../handlers/devtools/open-page.js";
import { resultOf } from "../../../handlers/devtools/remote-object.js";

const patience = { timeoutMs: 15_000, signal: new AbortController().signal };

export function startChromium() {
  return launchChromium(async ([program, ...args], options) => spawn(program, args, options), { headless: true });
}

/** Someone at the page, with a real mouse and keyboard. Points are the board's. */
export async function sitAt({ connection }, url) {
  const tab = await openPage(connection, { width: 960, height: 540 });
  await navigate(tab, url, patience.signal);
  await tab.wake();
  const run = async (expression) =>
    resultOf(await tab.main.send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true })).value;
  const page = '(document.querySelector("iframe")?.contentDocument ?? document)';
  const all = (selector, read) => run(`Array.from(${page}.querySelectorAll(${JSON.stringify(selector)}), ${read})`);
  const mouse = async (type, x, y, clickCount = 1) => {
    const [top] = await all("svg", "(svg) => svg.getBoundingClientRect().top");
    await tab.main.send("Input.dispatchMouseEvent", { type, x, y: y + top, button: "left", clickCount });
  };
  const person = {
    tab,
    run,
    all,
    down: (x, y) => mouse("mousePressed", x, y),
    move: (x, y) => mouse("mouseMoved", x, y),
    up: (x, y) => mouse("mouseReleased", x, y),
    async drag(start, ...rest) {
      await person.down(...start);
      for (const point of rest) await person.move(...point);
      await person.up(...(rest.at(-1) ?? start));
    },
    async doubleClick(x, y) {
      for (const count of [1, 2]) for (const type of ["mousePressed", "mouseReleased"]) await mouse(type, x, y, count);
    },
    click: (selector) => click(tab, selector, patience),
    type: (text) => tab.main.send("Input.insertText", { text }),
    press: (key) => press(tab, key, undefined, patience),
    /** Each shape as it is drawn: its kind, place and text. */
    sees: () => all("[data-id]", "(g) => [g.classList[0], g.getCTM().e, g.getCTM().f, g.textContent].join(' ').trim()"),
    async touch(start, ...rest) {
      const [top] = await all("main", "(main) => main.getBoundingClientRect().top");
      const send = (type, ...points) =>
        tab.main.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y]) => ({ x, y: y + top })) });
      await send("touchStart", start);
      for (const point of rest) await send("touchMove", point);
      await send("touchEnd");
    },
    reload: () => navigate(tab, url, patience.signal),
    status: async () => String(await all("[role=status]", "(line) => line.textContent")),
    close: () => connection.browser.send("Target.closeTarget", { targetId: tab.id }),
  };
  return person;
}
