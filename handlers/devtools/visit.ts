// A navigation that a caller asks for: to an address, or through the tab's history.
import { ToolError } from "toolwright/runtime";
import contentInPage from "../../generated/standalone/content.mjs";
import { type ActionArguments, type ActionContext, actionOptions, observe } from "./actions.js";
import { checkedUrl } from "./addresses.js";
import { type Aftermath, report } from "./aftermath.js";
import type { Loaded } from "./in-page/content.in-page.js";
import { describeLoaded, navigate, type Step, traverse } from "./navigate.js";
import type { Tab } from "./tab.js";

/** How long a page has to start its download or open its dialog. */
const EXPECT_MS = 5000;

interface VisitArguments extends Omit<ActionArguments, "timeoutMs"> {
  url?: string;
  history?: Step;
}

export async function visit(
  findTab: () => Promise<Tab>,
  { url, history, ...rest }: VisitArguments,
  ctx: ActionContext,
): Promise<ReturnType<typeof report<Loaded & Aftermath>>> {
  if (history ? url : url === undefined) throw new ToolError("Give either url or history.", { code: "bad-url" });
  const address = history ? "" : await checkedUrl(url!, ctx);
  const options = await actionOptions({ ...rest, timeoutMs: EXPECT_MS }, ctx);
  const tab = await findTab();
  let loaded: Loaded | undefined;
  const aftermath = await observe(tab, options, async () => {
    try {
      loaded = await (history ? traverse(tab, history, ctx) : navigate(tab, address, ctx.signal));
      // The browser shows a PDF or a picture, where it would download another file.
      if (options.destination) await tab.main.run(contentInPage.downloadUnlessPage);
    } catch (error) {
      if (!options.destination || !(error instanceof ToolError && error.cause === "download")) throw error;
    }
  });
  const page = loaded ?? (await tab.info());
  return report(tab, loaded ? describeLoaded(loaded) : `stayed at ${page.url}`, { ...page, ...aftermath });
}
