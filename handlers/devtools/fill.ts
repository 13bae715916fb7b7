import { ToolError } from "toolwright/runtime";
import { type ActionOptions, act } from "./actions.js";
import type { Aftermath } from "./aftermath.js";
import { NotYet, withElement } from "./elements.js";
import type { Handle } from "./frame.js";
import fieldsInPage from "../../generated/standalone/fields.mjs";
import geometryInPage from "../../generated/standalone/geometry.mjs";
import { sendChord } from "./keyboard.js";
import { parseChord } from "./keys.js";
import type { Tab } from "./tab.js";
import { ignoreLostDocument, type Patience } from "./waiting.js";

/** Chromium lays a field out again for each line that is typed, so the time grows with the square of the lines. */
const MOST_TYPED_LINES = 100;

export interface Filled extends Aftermath {
  /** The field holds other text than was given, as under a mask or a limit on its length. */
  altered?: boolean;
}

/** Replaces what a field holds. */
export async function fill(tab: Tab, selector: string, given: string, options: ActionOptions): Promise<Filled> {
  const text = given.replace(/\r\n?/g, "\n");
  let isKept = true;
  const aftermath = await act(tab, options, async () => {
    const { field, kind } = await focusField(tab, selector, options);
    return async () => {
      using element = field;
      if (kind === "picker") {
        const wanted = await element.run(fieldsInPage.choose, text);
        if (wanted) throw new ToolError(`"${selector}" takes ${wanted}.`, { code: "bad-value" });
        return;
      }
      await type(tab, element, text);
      isKept = (await element.run(fieldsInPage.finishTyping, text).catch(ignoreLostDocument)) ?? true;
    };
  });
  return { ...aftermath, altered: isKept ? undefined : true };
}

/** Leaves a list with just these options chosen. */
export function chooseOptions(tab: Tab, selector: string, texts: string[], options: ActionOptions): Promise<Aftermath> {
  return act(tab, options, async () => {
    const { field } = await focusField(tab, selector, options);
    return async () => {
      using element = field;
      const wanted = await element.run(fieldsInPage.chooseOptions, texts);
      if (wanted) throw new ToolError(`"${selector}" takes ${wanted}.`, { code: "bad-value" });
    };
  });
}

function focusField(tab: Tab, selector: string, patience: Patience): Promise<{ field: Handle; kind: string }> {
  return withElement(tab, selector, { ...patience, mustShow: true }, async (element) => {
    using control = await element.follow(fieldsInPage.controlOf);
    const kind = await control.run(fieldsInPage.kindOfField);
    if (kind === "none") {
      const message = `"${selector}" is not a text field, a drop-down or an editable region. Click a checkbox or a button instead, and a file input with upload.`;
      throw new ToolError(message, { code: "not-a-field" });
    }
    if (kind === "locked") return new NotYet("is disabled or read-only");
    if (!(await control.run(fieldsInPage.takeFocus))) return new NotYet("does not take the focus");
    return { field: await element.follow(fieldsInPage.controlOf), kind };
  });
}

async function type(tab: Tab, field: Handle, text: string): Promise<void> {
  await field.run(fieldsInPage.selectContents);
  if (text === "") return sendChord(tab, parseChord("Delete"));
  const isLong = text.split("\n").length > MOST_TYPED_LINES;
  // The end is still typed, so that the page gets a real event with the whole value.
  const end = Array.from(text.trimEnd().slice(-2)).at(-1) + text.slice(text.trimEnd().length);
  const isPreloaded =
    isLong && text.trim() !== "" && (await field.run(fieldsInPage.preload, text.slice(0, -end.length)));
  // An editor may apply a paste in a later task.
  if (isPreloaded) await field.frame.run(geometryInPage.nextPaint);
  await tab.main.send("Input.insertText", { text: isPreloaded ? end : text });
}
