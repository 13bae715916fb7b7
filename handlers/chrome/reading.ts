// The tools that read a page.
import { image, result } from "toolwright/runtime";
import type {
  ChromeEvaluateHandler,
  ChromeGetHtmlHandler,
  ChromeScreenshotHandler,
  ChromeScrollCollectHandler,
  ChromeSnapshotHandler,
  ChromeWaitForSelectorHandler,
} from "../../generated/types.js";
import { collect } from "../devtools/collect.js";
import { waitForState, withElement } from "../devtools/elements.js";
import { evaluate } from "../devtools/evaluate.js";
import contentInPage from "../../generated/standalone/content.mjs";
import { describePicture, screenshot } from "../devtools/screenshot.js";
import { snapshot } from "../devtools/snapshot.js";
import { readyTab } from "./attached.js";

export const evaluateExpression: ChromeEvaluateHandler = async ({ targetId, expression }, ctx) => {
  const { text, string } = await evaluate(await readyTab(ctx, targetId), expression, ctx.signal);
  return string ?? text;
};

export const takeScreenshot: ChromeScreenshotHandler = async ({ targetId, timeoutMs, ...area }, ctx) => {
  const picture = await screenshot(await readyTab(ctx, targetId), area, { timeoutMs, signal: ctx.signal });
  return result({ content: [image(picture.png, "image/png"), describePicture(picture)] });
};

export const takeSnapshot: ChromeSnapshotHandler = async ({ targetId, selector, timeoutMs }, ctx) =>
  snapshot(await readyTab(ctx, targetId), selector, { timeoutMs, signal: ctx.signal });

export const getHtml: ChromeGetHtmlHandler = async ({ targetId, selector, timeoutMs }, ctx) => {
  const options = { timeoutMs, signal: ctx.signal, mustShow: false };
  return withElement(await readyTab(ctx, targetId), selector || "body", options, (element) =>
    element.run(contentInPage.cleanedHtml),
  );
};

export const waitForSelector: ChromeWaitForSelectorHandler = async (input, ctx) => {
  const { targetId, selector, timeoutMs, visible, text } = input;
  const tab = await readyTab(ctx, targetId);
  const started = performance.now();
  const found = await waitForState(tab, selector, visible ? "visible" : "attached", {
    text,
    timeoutMs,
    signal: ctx.signal,
  });
  const ms = Math.round(performance.now() - started);
  return result({
    content: `${found ? "found" : "did not find"} ${selector}${text ? ` with ${JSON.stringify(text)}` : ""} in ${ms} ms`,
    data: { found, ms },
  });
};

export const scrollCollect: ChromeScrollCollectHandler = async ({ targetId, timeoutMs, ...options }, ctx) => {
  const tab = await readyTab(ctx, targetId);
  const collected = await collect(tab, options, { timeoutMs, signal: ctx.signal }, (scrolls, items) =>
    ctx.progress(scrolls, undefined, `${items} items`),
  );
  const { items, scrolls, complete } = collected;
  const notice = `[INCOMPLETE: stopped after ${scrolls} scrolls. Call again with fromStart=false to go on from here.]`;
  return result({ content: (complete ? items : [...items, notice]).join("\n"), data: collected });
};
