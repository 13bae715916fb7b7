// Answers every request of a page from this process: the page itself, and files of the workspace. The rest is refused.
import { lookup } from "mrmime";
import { type ReadOnlyWorkspace, ToolError } from "toolwright/runtime";
import { navigate } from "../devtools/navigate.js";
import { shortened } from "../devtools/shortened.js";
import type { Tab } from "../devtools/tab.js";
import layoutInPage from "../../generated/standalone/layout.mjs";

/** The name is reserved, and can never be a real host's. */
const ORIGIN = "https://workspace.invalid";
/** As base64, a file must fit in one message to Chromium. */
const MOST_FILE_BYTES = 32 * 2 ** 20;
const MOST_REPORTS = 20;

export interface Page {
  html: string;
  /** The file that it came from. Relative addresses start at its folder, or else at the root. */
  file?: string | undefined;
}

interface PausedRequest {
  requestId: string;
  frameId: string;
  resourceType: string;
  request: { url: string };
}

/** The address at which a page finds a file. It is safe inside quotes and `url()`. */
export async function addressOf(workspace: ReadOnlyWorkspace, file: string): Promise<string> {
  const encoded = encodeURIComponent(await workspace.relative(file)).replaceAll("%2F", "/");
  return `${ORIGIN}/${encoded.replace(/['()]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)}`;
}

export async function readBounded(workspace: ReadOnlyWorkspace, file: string): Promise<Buffer> {
  if (((await workspace.stat(file))?.size ?? 0) <= MOST_FILE_BYTES) return workspace.readFile(file);
  const message = `"${await workspace.relative(file)}" is larger than ${MOST_FILE_BYTES / 2 ** 20} MiB.`;
  throw new ToolError(message, { code: "too-large" });
}

/** Shows a page, with its pictures and fonts. The list that it gives grows with each request that is refused. */
export async function show(tab: Tab, page: Page, workspace: ReadOnlyWorkspace, signal: AbortSignal): Promise<string[]> {
  const address = page.file ? await addressOf(workspace, page.file) : `${ORIGIN}/`;
  const notLoaded: string[] = [];
  let isPageSent = false;

  const answer = async ({ frameId, resourceType, request }: PausedRequest): Promise<object> => {
    if (resourceType === "Document" && frameId === tab.id) {
      if (isPageSent) throw new ToolError("The page may not go elsewhere.");
      isPageSent = true;
      return reply(Buffer.from(page.html), "text/html");
    }
    const { origin, pathname } = new URL(request.url);
    if (origin !== ORIGIN) throw new ToolError("There is no network.");
    const file = `.${decodeURIComponent(pathname)}`;
    return reply(await readBounded(workspace, file), lookup(file) ?? "application/octet-stream");
  };

  tab.channel.on<PausedRequest>("Fetch.requestPaused", (paused) => {
    const { requestId, request } = paused;
    answer(paused).then(
      (response) => tab.channel.post("Fetch.fulfillRequest", { requestId, ...response }),
      (error: unknown) => {
        // Any other reason would put an error page in the place of the document.
        tab.channel.post("Fetch.failRequest", { requestId, errorReason: "Aborted" });
        const reason = error instanceof ToolError ? error.message : "It names no file that can be read.";
        const report = `${shortened(request.url.replace(`${ORIGIN}/`, ""), 200)}: ${reason}`;
        const isNews = request.url !== `${ORIGIN}/favicon.ico` && !notLoaded.includes(report);
        if (isNews && notLoaded.length < MOST_REPORTS) notLoaded.push(report);
      },
    );
  });
  await tab.main.send("Fetch.enable");
  await navigate(tab, address, signal);
  await tab.main.run(layoutInPage.whenLoaded);
  return notLoaded;
}

function reply(body: Buffer, type: string): object {
  const responseHeaders = [
    { name: "content-type", value: type.startsWith("text/") ? `${type}; charset=utf-8` : type },
    // A script could open connections that are not requests.
    { name: "content-security-policy", value: "script-src 'none'; object-src 'none'" },
    { name: "cache-control", value: "no-store" },
  ];
  return { responseCode: 200, responseHeaders, body: body.toString("base64") };
}
