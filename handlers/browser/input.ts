// The tools that act as a person would.
import { result, ToolError } from "toolwright/runtime";
import type {
  BrowserClickHandler,
  BrowserClickXyHandler,
  BrowserFillHandler,
  BrowserPressHandler,
} from "../../generated/types.js";
import { describeAction } from "../devtools/actions.js";
import { describeFill, fill } from "../devtools/fill.js";
import { press } from "../devtools/keyboard.js";
import { click, clickAt } from "../devtools/mouse.js";
import { PrivateBrowser, readyPage } from "./private-browser.js";

export const clickElement: BrowserClickHandler = async ({ selector, timeoutMs }, ctx) => {
  const tab = await readyPage(ctx);
  const aftermath = await click(tab, selector, { timeoutMs, signal: ctx.signal });
  return result({ content: describeAction(tab, `clicked ${selector}`, aftermath), data: { selector, ...aftermath } });
};

export const clickPoint: BrowserClickXyHandler = async ({ x, y }, ctx) => {
  const { width, height } = PrivateBrowser.of(ctx).choices;
  if (x >= width || y >= height) {
    const message = `(${x}, ${y}) is outside the viewport of ${width}x${height}. Scroll first, or click by selector.`;
    throw new ToolError(message, { code: "outside-viewport" });
  }
  const tab = await readyPage(ctx);
  const aftermath = await clickAt(tab, { x, y }, ctx.signal);
  return result({ content: describeAction(tab, `clicked (${x}, ${y})`, aftermath), data: { x, y, ...aftermath } });
};

export const fillField: BrowserFillHandler = async ({ selector, text, timeoutMs }, ctx) => {
  const tab = await readyPage(ctx);
  const filled = await fill(tab, selector, text, { timeoutMs, signal: ctx.signal });
  const characters = Array.from(text).length;
  const content = describeAction(tab, describeFill(selector, characters, filled), filled);
  return result({ content, data: { selector, characters, ...filled } });
};

export const pressKey: BrowserPressHandler = async ({ key, selector, timeoutMs }, ctx) => {
  const tab = await readyPage(ctx);
  const aftermath = await press(tab, key, selector, { timeoutMs, signal: ctx.signal });
  return result({ content: describeAction(tab, `pressed ${key}`, aftermath), data: { key, ...aftermath } });
};
