// Calls a tool from its page, under `toolwright dev`.
import { addCopyButton } from "./copy.js";
import { all, element } from "./dom.js";

type Control = HTMLTextAreaElement | HTMLSelectElement;

interface Block {
  type: string;
  text?: string;
  data?: string;
  mimeType?: string;
}

interface Reply {
  error?: { message: string };
  result?: { content?: Block[]; structuredContent?: unknown; isError?: boolean };
}

const form = document.getElementById("call") as HTMLFormElement;
const outcome = document.getElementById("result")!;
const others = form.querySelector<HTMLTextAreaElement>("#others");
const controls = all<Control>("[data-field]", form);
let underWay: AbortController | undefined;

form.addEventListener("submit", (event) => {
  event.preventDefault();
  void call();
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
for (const button of all("[data-example]", form)) {
  button.addEventListener("click", () => fill(JSON.parse(button.dataset.example!) as object));
}

function fill(input: object): void {
  const left = new Map<string, unknown>(Object.entries(input));
  for (const control of controls) {
    const { field = "", reads } = control.dataset;
    const value = left.get(field);
    control.value = reads === "text" && typeof value === "string" ? value : (JSON.stringify(value) ?? "");
    left.delete(field);
  }
  if (others) others.value = left.size > 0 ? JSON.stringify(Object.fromEntries(left)) : "";
}

/** An empty control gives no argument. The server judges the rest, as it would for any client. */
function readArguments(): object {
  const given = controls
    .filter(({ value }) => value !== "")
    .map(({ value, dataset: { field = "", reads } }) => [field, readValue(field, value, reads)]);
  const rest = readValue("The JSON object", others?.value.trim() || "{}", "json");
  if (typeof rest !== "object" || !rest || Array.isArray(rest)) throw new Error("Arguments must be a JSON object.");
  return { ...rest, ...Object.fromEntries(given) };
}

function readValue(name: string, text: string, reads: string | undefined): unknown {
  try {
    return reads === "text" ? text : JSON.parse(text);
  } catch (cause) {
    if (reads === "either") return text;
    throw new Error(`${name} is not valid JSON: ${(cause as Error).message}`, { cause });
  }
}

async function call(): Promise<void> {
  const name = form.dataset.tool;
  if ("destructive" in form.dataset && !confirm(`${name} may delete or overwrite. Call it?`)) return;
  // Hanging up cancels the earlier call.
  underWay?.abort();
  const { signal } = (underWay = new AbortController());
  const began = performance.now();
  show("Calling…", false);
  try {
    const response = await fetch("../../mcp", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({
        jsonrpc: "2.0",
        id: 1,
        method: "tools/call",
        params: { name, arguments: readArguments() },
      }),
      signal,
    });
    const { error, result = {} } = (await response.json()) as Reply;
    if (error) throw new Error(error.message);
    const { content = [], structuredContent: data, isError = false } = result;
    const blocks = content.filter(({ text }) => data === undefined || text !== JSON.stringify(data)).map(blockView);
    if (data !== undefined) blocks.push(figure("structuredContent", JSON.stringify(data, undefined, 2)));
    show(`${isError ? "Failed" : "Done"} in ${Math.round(performance.now() - began)} ms`, isError, ...blocks);
  } catch (error) {
    if (!signal.aborted) show((error as Error).message, true);
  }
}

function show(verdict: string, isError: boolean, ...blocks: HTMLElement[]): void {
  outcome.replaceChildren(element("p", { className: isError ? "verdict failed" : "verdict" }, verdict), ...blocks);
}

function blockView(block: Block): HTMLElement {
  if (block.type !== "image") return figure(block.type, block.text ?? JSON.stringify(block, undefined, 2));
  return element("img", { src: `data:${block.mimeType};base64,${block.data}`, alt: "The tool's picture" });
}

function figure(caption: string, text: string): HTMLElement {
  const made = element(
    "figure",
    { className: "code" },
    element("figcaption", {}, element("span", {}, caption)),
    element("pre", { tabIndex: 0 }, element("code", {}, text)),
  );
  addCopyButton(made);
  return made;
}
