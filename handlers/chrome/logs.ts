// The tools that show what a tab has logged and fetched.
import { result } from "toolwright/runtime";
import type { ChromeConsoleHandler, ChromeNetworkHandler } from "../../generated/types.js";
import { readyTab } from "./attached.js";
import { consoleRecorder, networkRecorder, type Request } from "./recorders.js";

const LEVELS = ["debug", "info", "warning", "error"];

export const readConsole: ChromeConsoleHandler = async ({ targetId, level, limit, clear }, ctx) => {
  const { entries } = await consoleRecorder.read(await readyTab(ctx, targetId));
  const matching = entries.filter((entry) => LEVELS.indexOf(entry.level) >= LEVELS.indexOf(level));
  if (clear) entries.length = 0;
  const messages = matching.slice(-limit);
  const omitted = matching.length - messages.length;
  const lines = messages.map((each) => `[${each.level}] ${each.text}${each.source ? ` (${each.source})` : ""}`);
  return result({ content: listing(lines, omitted, "No messages."), data: { messages, omitted } });
};

export const readNetwork: ChromeNetworkHandler = async ({ targetId, urlPattern = "", limit, clear }, ctx) => {
  const { entries, isNew } = await networkRecorder.read(await readyTab(ctx, targetId));
  const matching = entries.filter(({ url }) => url.includes(urlPattern));
  if (clear) entries.length = 0;
  const requests = matching.slice(-limit);
  const omitted = matching.length - requests.length;
  const note = isNew ? "Recording starts now. Navigate or act, then call again." : undefined;
  const content = listing(requests.map(describeRequest), omitted, note ?? "No requests.");
  return result({ content, data: { requests, omitted, note } });
};

function describeRequest({ method, url, type, status, bytes, ms, error }: Request): string {
  const outcome = [status, error, bytes !== undefined && `${bytes} bytes`, ms === undefined ? "pending" : `${ms} ms`];
  return `${method} ${url} (${type}): ${outcome.filter(Boolean).join(", ")}`;
}

function listing(lines: string[], omitted: number, whenEmpty: string): string {
  return (
    [...(omitted > 0 ? [`[${omitted} older left out. Raise limit to see them.]`] : []), ...lines].join("\n") ||
    whenEmpty
  );
}
