// The tools that start, move and stop the browser.
import { result, ToolError } from "toolwright/runtime";
import type {
  BrowserCloseHandler,
  BrowserNavigateHandler,
  BrowserOpenHandler,
  BrowserTabsHandler,
} from "../../generated/types.js";
import { describeTab } from "../devtools/aftermath.js";
import { visit } from "../devtools/visit.js";
import { PrivateBrowser } from "./private-browser.js";

export const open: BrowserOpenHandler = async (input, ctx) => {
  const browser = PrivateBrowser.of(ctx);
  const { width, height, headless } = { ...browser.choices, ...input };
  const choices = { width: Math.round(width), height: Math.round(height), headless };
  await browser.restart(ctx, choices);
  const content = `opened ${choices.width}x${choices.height}, ${headless ? "headless" : "in a window"}`;
  return result({ content, data: choices });
};

export const navigatePage: BrowserNavigateHandler = (input, ctx) =>
  visit(() => PrivateBrowser.of(ctx).tab(ctx), input, ctx);

export const manageTabs: BrowserTabsHandler = async ({ select, close: closing, open: opens }, ctx) => {
  if (select && (opens || select === closing))
    throw new ToolError(`select cannot go with ${opens ? "open" : "closing the same tab"}.`, { code: "bad-value" });
  const tabs = await PrivateBrowser.of(ctx).tabs(ctx);
  const [selected, closed] = [select, closing].map((id) => (id ? tabs.find(id) : undefined));
  if (closed) await tabs.close(closed, ctx.signal);
  if (selected) tabs.current = selected;
  if (tabs.current?.channel.ended) tabs.leaveClosed();
  if (opens || !tabs.current) await tabs.add();
  tabs.current?.channel.post("Page.bringToFront");
  const listed = await Promise.all(
    tabs.open.map(async (tab) => ({ id: tab.id, ...(await tab.info()), current: tab === tabs.current })),
  );
  const lines = listed.map((tab) => describeTab(tab) + (tab.current ? " (current)" : ""));
  return result({ content: lines.join("\n"), data: { tabs: listed } });
};

export const close: BrowserCloseHandler = async (_input, ctx) => {
  await PrivateBrowser.of(ctx).close();
  return "closed";
};
