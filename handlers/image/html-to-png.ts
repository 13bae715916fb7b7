import { ToolError } from "toolwright/runtime";
import type { ImageHtmlToPngHandler } from "../../generated/types.js";
import { resize } from "../devtools/open-page.js";
import { screenshot } from "../devtools/screenshot.js";
import type { Tab } from "../devtools/tab.js";
import layoutInPage from "../../generated/standalone/layout.mjs";
import { saveRendered } from "./pictures.js";
import { readBounded, show } from "./site.js";

const MOST_HEIGHT = 16_384;

const htmlToPng: ImageHtmlToPngHandler = async ({ html, input, output, transparent, ...size }, ctx) => {
  const { workspace, signal } = ctx;
  if (!html === !input) throw new ToolError("Give either html or input.", { code: "invalid-arguments" });
  const page = { html: html || (await readBounded(workspace, input!)).toString(), file: input };
  // A page is never shorter than its viewport, so one that is to be measured starts in the least.
  const viewport = { width: Math.round(size.width), height: Math.round(size.height ?? 1) };
  const rendered = await ctx.services.renderer.withPage(ctx, viewport, async (tab) => {
    const color = { r: 0, g: 0, b: 0, a: 0 };
    if (transparent) await tab.main.send("Emulation.setDefaultBackgroundColorOverride", { color });
    await tab.main.send("Emulation.setScrollbarsHidden", { hidden: true });
    const notLoaded = await show(tab, page, workspace, signal);
    if (size.height === undefined) await resize(tab, { ...viewport, height: await measuredHeight(tab) });
    return { ...(await screenshot(tab, {}, { timeoutMs: 0, signal })), notLoaded };
  });
  return saveRendered(workspace, output, rendered);
};
export default htmlToPng;

async function measuredHeight(tab: Tab): Promise<number> {
  const height = await tab.main.run(layoutInPage.contentHeight);
  if (height > 1 && height <= MOST_HEIGHT) return height;
  const problem = height > 1 ? `is ${height} pixels tall, and the most is ${MOST_HEIGHT}` : "has no height of its own";
  throw new ToolError(`The page ${problem}. Give a height.`, { code: "needs-height" });
}
