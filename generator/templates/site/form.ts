// Calls a tool from its page, under `toolwright dev`.
import { argumentsIn, type Control, fill } from "./arguments.js";
import { figure } from "./copy.js";
import { all, element } from "./dom.js";
import { request } from "./request.js";
import { withStorage } from "./storage.js";

/** A browser's question has little room. */
const ASKED_CHARACTERS = 600;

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

export function wireForm(form: HTMLFormElement): void {
  const [submit, cancel] = [form.querySelector<HTMLElement>("[type=submit]")!, document.getElementById("cancel")!];
  let underWay: AbortController | undefined;
  const setUnderWay = (call: AbortController | undefined): void => {
    underWay = call;
    if (document.activeElement === cancel) submit.focus();
    cancel.hidden = !form.toggleAttribute("data-calling", call !== undefined);
    submit.ariaDisabled = String(call !== undefined);
  };
  // A quick call is over before the second click of a double one.
  submit.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
  // Hanging up cancels the call.
  cancel.addEventListener("click", () => underWay?.abort());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (underWay) return;
    setUnderWay(new AbortController());
    const { signal } = underWay!;
    void call(form, signal)
      .catch(({ message }: Error) =>
        show(signal.aborted ? "Cancelled. What the tool had done stays done." : message, true),
      )
      .finally(() => setUnderWay(undefined));
  });
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    if (event.repeat && event.target === submit) event.preventDefault();
    else if (!event.repeat && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  for (const button of all("[data-example]", form)) {
    button.addEventListener("click", () => fill(form, JSON.parse(button.dataset.example!) as object));
  }
  keepValues(form);
}

/** What was typed outlasts the reload that a new build brings. */
function keepValues(form: HTMLFormElement): void {
  const key = `toolwright-form-${form.dataset.tool}`;
  const controls = all<Control>("textarea, select", form);
  const nameOf = ({ dataset }: Control): string => dataset.field ?? "";
  const kept = new Map(JSON.parse(withStorage(() => sessionStorage.getItem(key)) ?? "[]") as [string, string][]);
  for (const control of controls) control.value = kept.get(nameOf(control)) ?? "";
  addEventListener("pagehide", () =>
    withStorage(() => sessionStorage.setItem(key, JSON.stringify(controls.map((each) => [nameOf(each), each.value])))),
  );
}

async function call(form: HTMLFormElement, signal: AbortSignal): Promise<void> {
  const [name, given] = [form.dataset.tool, argumentsIn(form)];
  const asked = given.length > ASKED_CHARACTERS ? `${given.slice(0, ASKED_CHARACTERS)}…` : given;
  if (
    "destructive" in form.dataset &&
    !confirm(`${name} may delete or overwrite. Call it with these arguments?\n\n${asked}`)
  )
    return;
  const began = performance.now();
  show("Calling…", false);
  const params = `{"name":${JSON.stringify(name)},"arguments":${given}}`;
  const response = await request("../mcp", signal, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`);
  const { error, result = {} } = (await response.json()) as Reply;
  if (error) throw new Error(error.message);
  const { content = [], structuredContent: data, isError = false } = result;
  const blocks = content.filter(({ text }) => data === undefined || text !== JSON.stringify(data)).map(blockView);
  if (data !== undefined) blocks.push(figure("structuredContent", JSON.stringify(data, undefined, 2)));
  show(`${isError ? "Failed" : "Done"} in ${Math.round(performance.now() - began)} ms`, isError, ...blocks);
}

function show(verdict: string, isError: boolean, ...blocks: HTMLElement[]): void {
  document
    .getElementById("result")!
    .replaceChildren(element("p", { className: isError ? "verdict failed" : "verdict" }, verdict), ...blocks);
}

function blockView(block: Block): HTMLElement {
  if (block.type !== "image") return figure(block.type, block.text ?? JSON.stringify(block, undefined, 2));
  return element("img", { src: `data:${block.mimeType};base64,${block.data}`, alt: "The tool's picture" });
}
