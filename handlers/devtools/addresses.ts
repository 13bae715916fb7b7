// Keeps the browser from being a way round the workspace guard.
import { fileURLToPath } from "node:url";
import { type ReadOnlyContext, ToolError } from "toolwright/runtime";
import type { Tab } from "./tab.js";

type HasWorkspace = Pick<ReadOnlyContext, "workspace">;

/** Other schemes run scripts, wrap a `file:` address, or open the browser's settings. */
const SCHEMES = ["http:", "https:", "file:", "data:"];

/** The address as it was read here, so that the browser cannot read it otherwise. */
export async function checkedUrl(given: string, ctx: HasWorkspace): Promise<string> {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (!url || !(SCHEMES.includes(url.protocol) || url.href === "about:blank")) {
    const advice = `Give a whole URL that starts with one of ${SCHEMES.join(" ")}, or about:blank.`;
    throw new ToolError(`"${given}" cannot be opened. ${advice}`, { code: "bad-url" });
  }
  await refuseOutsideFile(url.href, ctx);
  return url.href;
}

/** A link, a frame or the user can take a tab to a file that no tool would have opened. */
export async function refuseOutsideFiles(tab: Tab, ctx: HasWorkspace): Promise<void> {
  for (const url of tab.urls.values()) await refuseOutsideFile(url, ctx);
}

export async function refuseOutsideFile(url: string, ctx: HasWorkspace): Promise<void> {
  if (url.startsWith("file:")) await ctx.workspace.resolve(pathOf(url));
}

function pathOf(url: string): string {
  try {
    return fileURLToPath(url);
  } catch (cause) {
    throw new ToolError(`"${url}" names no file of this machine.`, { code: "bad-url", cause });
  }
}
