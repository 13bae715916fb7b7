// From a selector to an element: CSS, a snapshot's reference, or several of those joined by `>>>`.
import { ToolError } from "toolwright/runtime";
import type { Handle } from "./frame.js";
import findInPage from "../../generated/standalone/find.mjs";
import type { Absence } from "./in-page/find.in-page.js";
import { References } from "./references.js";
import type { Tab } from "./tab.js";
import { renderedText } from "./text.js";
import { type Patience, poll } from "./waiting.js";

export type ElementState = "visible" | "attached" | "hidden" | "detached";
type Lack = Exclude<Absence, "invalid"> | "stale";

/** What keeps an element from being used for now, as words that follow "the element". */
export class NotYet {
  constructor(readonly reason: string) {}
}

/** A `>>>` outside quotes. */
const STEP = />>>(?=(?:[^"']|"[^"]*"|'[^']*')*$)/;

async function lookUp(tab: Tab, selector: string, mustShow: boolean, mayHide?: string): Promise<Handle | Lack> {
  const steps = selector.split(STEP).map((step) => step.trim());
  let found: Handle | undefined;
  for (const [index, step] of steps.entries()) {
    using outer = found;
    const reference = References.parse(step);
    using start = await (reference ? referredNode(tab, reference) : documentIn(tab, outer));
    const from = reference ? start : (start ?? outer);
    if (!from) return "stale";
    const match = await from.pick(
      findInPage.findElement,
      reference ? null : step,
      mustShow && index === steps.length - 1,
      mayHide ?? null,
    );
    if (match === "invalid") throw invalidSelector(step);
    if (typeof match === "string") return reference && match === "missing" ? "stale" : match;
    found = match;
  }
  return found!;
}

async function referredNode(tab: Tab, reference: string): Promise<Handle | undefined> {
  const address = tab.references.find(reference);
  return address && !address.frame.channel.ended ? address.frame.node(address.backendNodeId) : undefined;
}

/** The page's document, or that of the frame which an element holds. */
async function documentIn(tab: Tab, element: Handle | undefined): Promise<Handle | undefined> {
  return (element ? await element.frame.child({ objectId: element.objectId }) : tab.main)?.document();
}

/** Waits for an element, and for `use` to find it ready. Each try looks it up again, since pages replace elements. */
export async function withElement<T>(
  tab: Tab,
  selector: string,
  options: Patience & { mustShow: boolean; mayHide?: string },
  use: (element: Handle) => Promise<T | NotYet>,
): Promise<T> {
  let problem = "missing" as Lack | NotYet;
  const done = await poll(options, async () => {
    const found = await lookUp(tab, selector, options.mustShow, options.mayHide);
    if (found === "stale") throw staleReference(selector);
    if (typeof found === "string") return void (problem = found);
    using element = found;
    const outcome = await use(element);
    return outcome instanceof NotYet ? void (problem = outcome) : { outcome };
  });
  if (done) return done.outcome;
  const waited = options.timeoutMs > 0 ? ` after ${options.timeoutMs} ms` : "";
  const advice = "Take a snapshot to see what the page holds.";
  if (problem === "missing") {
    const frames = 'To look inside a frame, write "FRAME >>> SELECTOR".';
    throw new ToolError(`No element matches "${selector}"${waited}. ${advice} ${frames}`, { code: "no-element" });
  }
  const reason = problem instanceof NotYet ? problem.reason : "is not visible";
  throw new ToolError(`The element "${selector}" ${reason}${waited}. ${advice}`, { code: "element-not-ready" });
}

/** Whether the state came about in time. With `text`, an element that does not hold it counts as absent. */
export async function waitForState(
  tab: Tab,
  selector: string,
  state: ElementState,
  { text, ...patience }: Patience & { text?: string },
): Promise<boolean> {
  const wantsElement = state === "visible" || state === "attached";
  // Many pages add their elements only when they draw.
  await tab.wake();
  const reached = await poll(patience, async () => {
    const found = await lookUp(tab, selector, state === "visible" || state === "hidden");
    if (found === "stale" && wantsElement) throw staleReference(selector);
    using element = typeof found === "string" ? undefined : found;
    const isThere = !!element && (!text || squeezed(await renderedText(element)).includes(squeezed(text)));
    return isThere === wantsElement || undefined;
  });
  return reached ?? false;
}

function squeezed(text: string): string {
  return text.replace(/\s+/g, " ");
}

export function invalidSelector(selector: string): ToolError {
  const advice = "Use plain CSS. To find an element by its text, take a snapshot and use its reference.";
  return new ToolError(`"${selector}" is not a valid selector. ${advice}`, { code: "bad-selector" });
}

function staleReference(selector: string): ToolError {
  const message = `"${selector}" names no element of this page now. Take a new snapshot, and use a reference from it.`;
  return new ToolError(message, { code: "stale-reference" });
}
