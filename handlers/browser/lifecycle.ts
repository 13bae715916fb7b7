// The tools that start, move and stop the browser.
import { result } from "toolwright/runtime";
import type { BrowserCloseHandler, BrowserNavigateHandler, BrowserOpenHandler } from "../../generated/types.js";
import { checkedUrl } from "../devtools/addresses.js";
import { describeLoaded, navigate } from "../devtools/navigate.js";
import { PrivateBrowser } from "./private-browser.js";

export const open: BrowserOpenHandler = async (input, ctx) => {
  const browser = PrivateBrowser.of(ctx);
  const { width, height, headless } = { ...browser.choices, ...input };
  const choices = { width: Math.round(width), height: Math.round(height), headless };
  await browser.restart(ctx, choices);
  const content = `opened ${choices.width}x${choices.height}, ${headless ? "headless" : "in a window"}`;
  return result({ content, data: choices });
};

export const navigatePage: BrowserNavigateHandler = async ({ url }, ctx) => {
  const address = await checkedUrl(url, ctx);
  const loaded = await navigate(await PrivateBrowser.of(ctx).tab(ctx), address, ctx.signal);
  return result({ content: describeLoaded(loaded), data: loaded });
};

export const close: BrowserCloseHandler = async (_input, ctx) => {
  await PrivateBrowser.of(ctx).close();
  return "closed";
};
