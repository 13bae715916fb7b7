// Keeps a page up with `toolwright dev`: shows what is wrong with a build, and loads the page of a new one.
import { figure } from "./copy.js";
import { element } from "./dom.js";
import { headersBox, request } from "./request.js";

/** A stream for each tab would use up the browser's six connections. */
const POLL_MS = 1000;
const PATIENCE_MS = 5000;

interface Report {
  build: string;
  isServed?: boolean;
  diagnostics?: string;
}

interface News {
  trouble?: string;
  diagnostics?: string;
  isOutdated?: boolean;
  needsHeaders?: boolean;
}

export async function followBuild(panel: HTMLElement): Promise<never> {
  let shown = "{}";
  for (;;) {
    const asked = headersBox?.value;
    const news = await newsOf(panel.dataset.build!);
    // Leaving the page would cancel the call.
    if (news.isOutdated && !document.querySelector("#call[data-calling]")) location.reload();
    if (shown !== JSON.stringify(news)) panel.replaceChildren(...viewOf(news));
    shown = JSON.stringify(news);
    // What was refused once is not sent again.
    do await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    while (document.hidden || (news.needsHeaders && headersBox?.value === asked));
  }
}

async function newsOf(own: string): Promise<News> {
  try {
    const response = await request("build.json", AbortSignal.timeout(PATIENCE_MS));
    if (response.status === 204) return { trouble: "The server has ended. The next call or edit starts it again." };
    if (response.status === 401) {
      const advice = headersBox ? "Give the headers that it wants." : "Load this page again.";
      return { trouble: `The server does not know this caller. ${advice}`, needsHeaders: true };
    }
    if (!response.ok)
      return { trouble: `The server answers with ${response.status}, so this page may be out of date.` };
    const { build, isServed = true, diagnostics } = (await response.json()) as Report;
    const trouble = isServed
      ? undefined
      : "The latest edit is not served. This page shows the last good build, if any.";
    return { trouble, diagnostics, isOutdated: build !== own };
  } catch (error) {
    const isOfHeaders = error instanceof SyntaxError;
    return {
      trouble: isOfHeaders ? error.message : "toolwright dev does not answer, so this page may be out of date.",
    };
  }
}

function viewOf({ trouble, diagnostics }: News): HTMLElement[] {
  const details = diagnostics ? [figure("Diagnostics", diagnostics.trimEnd())] : [];
  if (trouble) return [element("p", { className: "verdict failed" }, trouble), ...details];
  return details.map((each) => element("details", {}, element("summary", {}, "The build has warnings"), each));
}
