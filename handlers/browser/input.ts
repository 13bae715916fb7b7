// The tools that act as a person would.
import { ToolError } from "toolwright/runtime";
import type {
  BrowserClickHandler,
  BrowserClickXyHandler,
  BrowserFillHandler,
  BrowserPressHandler,
} from "../../generated/types.js";
import { actionOptions } from "../devtools/actions.js";
import { type Aftermath, report } from "../devtools/aftermath.js";
import { clickTool, fillTool, type Outcome, pressTool } from "../devtools/input.js";
import { clickAt, describeGesture } from "../devtools/mouse.js";
import type { Tab } from "../devtools/tab.js";
import { type BrowserContext, PrivateBrowser, readyPage } from "./private-browser.js";

export const clickElement: BrowserClickHandler = (input, ctx) => onPage(ctx, (tab) => clickTool(tab, input, ctx));

export const fillField: BrowserFillHandler = (input, ctx) => onPage(ctx, (tab) => fillTool(tab, input, ctx));

export const pressKey: BrowserPressHandler = (input, ctx) => onPage(ctx, (tab) => pressTool(tab, input, ctx));

export const clickPoint: BrowserClickXyHandler = async ({ x, y, ...input }, ctx) => {
  const { width, height } = PrivateBrowser.of(ctx).choices;
  const outside = [{ x, y }, input.dragTo].find((point) => point && (point.x >= width || point.y >= height));
  if (outside) {
    const message = `(${outside.x}, ${outside.y}) is outside the viewport of ${width}x${height}. Scroll first, or click by selector.`;
    throw new ToolError(message, { code: "outside-viewport" });
  }
  const options = { ...input, ...(await actionOptions(input, ctx)) };
  return onPage(ctx, async (tab) => ({
    done: describeGesture({ x, y }, input),
    data: { x, y, ...(await clickAt(tab, { x, y }, options)) },
  }));
};

/** Acts on the current tab, and says which takes its place if that closes it. */
async function onPage<Data>(
  ctx: BrowserContext,
  action: (tab: Tab) => Promise<Outcome<Data>>,
): Promise<ReturnType<typeof report<Data & Aftermath>>> {
  const tab = await readyPage(ctx);
  const { done, data } = await action(tab);
  const currentTab = data.tabClosed ? await PrivateBrowser.of(ctx).leave(tab) : undefined;
  return report(tab, done, { ...data, currentTab });
}
