// The tools that find, open, move and close tabs.
import { result, ToolError } from "toolwright/runtime";
import type {
  ChromeCloseTabHandler,
  ChromeFindTabHandler,
  ChromeNavigateHandler,
  ChromeNewTabHandler,
  ChromeTargetsHandler,
} from "../../generated/types.js";
import { checkedUrl } from "../devtools/addresses.js";
import { describeLoaded, navigate } from "../devtools/navigate.js";
import { visit } from "../devtools/visit.js";
import { poll } from "../devtools/waiting.js";
import { AttachedChrome, describeTarget } from "./attached.js";

export const targets: ChromeTargetsHandler = async (_input, ctx) => {
  const all = await AttachedChrome.of(ctx).targets();
  return result({ content: all.map(describeTarget).join("\n") || "No tab is open.", data: { targets: all } });
};

export const findTab: ChromeFindTabHandler = async ({ urlPattern = "", titlePattern = "" }, ctx) => {
  const pages = (await AttachedChrome.of(ctx).targets()).filter(({ type }) => type === "page");
  const found = pages.find(({ url, title }) => url.includes(urlPattern) && title.includes(titlePattern));
  if (found) return result({ content: describeTarget(found), data: found });
  const wanted = [urlPattern && `"${urlPattern}" in its URL`, titlePattern && `"${titlePattern}" in its title`];
  const problem = `None of the ${pages.length} tabs has ${wanted.filter(Boolean).join(" and ") || "a page"}.`;
  throw new ToolError(`${problem} Case matters. Call chrome_targets to list them.`, { code: "no-tab" });
};

export const navigateTab: ChromeNavigateHandler = ({ targetId, ...input }, ctx) =>
  visit(() => AttachedChrome.of(ctx).tab(targetId), input, ctx);

export const newTab: ChromeNewTabHandler = async ({ url, background }, ctx) => {
  const address = await checkedUrl(url || "about:blank", ctx);
  const chrome = AttachedChrome.of(ctx);
  // It starts blank, so that we are attached before its page can fail or open a dialog.
  const { targetId } = await chrome.send<{ targetId: string }>("Target.createTarget", {
    url: "about:blank",
    background,
  });
  try {
    const tab = await chrome.tab(targetId);
    await tab.ready();
    const loaded = await navigate(tab, address, ctx.signal);
    return result({ content: `opened ${targetId}\n${describeLoaded(loaded)}`, data: { id: targetId, ...loaded } });
  } catch (cause) {
    if (!(cause instanceof ToolError) || cause.code === "browser-lost" || cause.code === "tab-closed") throw cause;
    const message = `${cause.message} The new tab ${targetId} stays open.`;
    throw new ToolError(message, { code: cause.code, data: { id: targetId }, cause });
  }
};

export const closeTab: ChromeCloseTabHandler = async ({ targetId }, ctx) => {
  const chrome = AttachedChrome.of(ctx);
  await chrome.requireTab(targetId);
  // On most systems Chrome ends with its last tab.
  const hasOthers = (await chrome.targets()).some(({ id, type }) => type === "page" && id !== targetId);
  if (!hasOthers) await chrome.send("Target.createTarget", { url: "about:blank" });
  await chrome.send("Target.closeTarget", { targetId });
  const isGone = async (): Promise<true | undefined> =>
    (await chrome.targets()).every(({ id }) => id !== targetId) || undefined;
  if (!(await poll({ timeoutMs: 10_000, signal: ctx.signal }, isGone)))
    throw new ToolError(`The tab ${targetId} has not closed. Ask the user to close it.`, { code: "unresponsive" });
  return `closed ${targetId}${hasOthers ? "" : "\nIt was the last tab, so a blank one keeps Chrome open."}`;
};
