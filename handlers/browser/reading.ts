// The tools that read the page.
import { image, result, ToolError } from "toolwright/runtime";
import type {
  BrowserEvaluateHandler,
  BrowserGetHtmlHandler,
  BrowserGetTextHandler,
  BrowserScreenshotHandler,
  BrowserSnapshotHandler,
  BrowserWaitForHandler,
} from "../../generated/types.js";
import { waitForState, withElement } from "../devtools/elements.js";
import { evaluate } from "../devtools/evaluate.js";
import contentInPage from "../../generated/standalone/content.mjs";
import { describePicture, screenshot } from "../devtools/screenshot.js";
import { snapshot } from "../devtools/snapshot.js";
import { renderedText } from "../devtools/text.js";
import { readyPage } from "./private-browser.js";

export const getText: BrowserGetTextHandler = async ({ selector, timeoutMs }, ctx) => {
  const options = { timeoutMs, signal: ctx.signal, mustShow: false };
  return withElement(await readyPage(ctx), selector || "body", options, renderedText);
};

export const getHtml: BrowserGetHtmlHandler = async ({ selector, timeoutMs }, ctx) => {
  const options = { timeoutMs, signal: ctx.signal, mustShow: false };
  return withElement(await readyPage(ctx), selector || "body", options, (element) =>
    element.run(contentInPage.innerHtml),
  );
};

export const evaluateExpression: BrowserEvaluateHandler = async ({ expression }, ctx) =>
  (await evaluate(await readyPage(ctx), expression, ctx.signal)).text;

export const takeSnapshot: BrowserSnapshotHandler = async ({ selector, timeoutMs }, ctx) =>
  snapshot(await readyPage(ctx), selector, { timeoutMs, signal: ctx.signal });

export const takeScreenshot: BrowserScreenshotHandler = async ({ outputPath, timeoutMs, ...area }, ctx) => {
  // The spec's `path: write` would take "" for the workspace's root.
  const file = outputPath && (await ctx.workspace.resolveForWrite(outputPath));
  const picture = await screenshot(await readyPage(ctx), area, { timeoutMs, signal: ctx.signal });
  if (file) await ctx.workspace.writeFile(file, picture.png);
  const saved = file ? `, saved to ${await ctx.workspace.relative(file)}` : "";
  return result({ content: [image(picture.png, "image/png"), describePicture(picture) + saved] });
};

export const waitFor: BrowserWaitForHandler = async ({ selector, state, text, timeoutMs }, ctx) => {
  const holding = text ? ` with ${JSON.stringify(text)}` : "";
  if (await waitForState(await readyPage(ctx), selector, state, { text, timeoutMs, signal: ctx.signal }))
    return `${selector}${holding} is ${state}`;
  const message = `"${selector}"${holding} was not ${state} after ${timeoutMs} ms. Raise timeoutMs, or take a snapshot to see the page.`;
  throw new ToolError(message, { code: "wait-timeout" });
};
