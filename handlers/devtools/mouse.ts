import { ToolError } from "toolwright/runtime";
import fieldsInPage from "../../generated/standalone/fields.mjs";
import { type ActionOptions, act } from "./actions.js";
import type { Aftermath } from "./aftermath.js";
import { approach, moveTo } from "./aim.js";
import { drag } from "./drag.js";
import { withElement } from "./elements.js";
import type { Point } from "./in-page/dom.js";
import { MODIFIER_BITS, parseChord } from "./keys.js";
import type { Tab } from "./tab.js";
import { setFiles } from "./uploads.js";

/** Pages hide these, and style their labels instead. */
const STYLED_INPUTS = "input:is([type=checkbox], [type=radio], [type=file])";

const ACTIONS = {
  click: { done: "clicked", button: "left", buttons: 1, presses: 1 },
  "double-click": { done: "double-clicked", button: "left", buttons: 1, presses: 2 },
  "right-click": { done: "right-clicked", button: "right", buttons: 2, presses: 1 },
  hover: { done: "hovered over", button: "none", buttons: 0, presses: 0 },
};

export interface Gesture {
  action?: keyof typeof ACTIONS;
  modifiers?: string[];
  dragTo?: string | Point;
  /** Real paths, for the file input or for the chooser that the click opens. */
  files?: string[];
}

/** Clicks an element once it is visible, enabled, at rest and under nothing else. */
export async function click(tab: Tab, selector: string, options: ActionOptions & Gesture): Promise<Aftermath> {
  const { action, dragTo, files } = checked(options);
  let refusal: string | null = "The action ended before the page asked for a file.";
  const aftermath = await act(tab, options, async () => {
    // A drag cannot be taken back, so a target that does not exist must fail first.
    if (typeof dragTo === "string") await withElement(tab, dragTo, { ...options, mustShow: false }, async () => true);
    const lookUp = { ...options, mustShow: true, mayHide: STYLED_INPUTS };
    const target = await withElement(tab, selector, lookUp, async (element) => {
      if (files && (await element.run(fieldsInPage.isFileInput))) return element.follow(fieldsInPage.controlOf);
      return approach(tab, element, action !== "hover");
    });
    return async (chooser) => {
      if ("x" in target) {
        await perform(tab, target, options);
        if (files) refusal = await chooser.answer(files, options);
        return;
      }
      using input = target;
      refusal = await setFiles(input, files!);
    };
  });
  if (!files || !refusal) return aftermath;
  return { ...aftermath, failure: { code: "upload-failed", message: `Nothing was uploaded. ${refusal}` } };
}

export function clickAt(tab: Tab, point: Point, options: ActionOptions & Gesture): Promise<Aftermath> {
  checked(options);
  return act(tab, options, async () => async () => {
    await moveTo(tab, point);
    await perform(tab, point, options);
  });
}

export function describeGesture(target: string | Point, { action = "click", dragTo }: Gesture): string {
  const name = (place: string | Point): string => (typeof place === "string" ? place : `(${place.x}, ${place.y})`);
  return dragTo ? `dragged ${name(target)} to ${name(dragTo)}` : `${ACTIONS[action].done} ${name(target)}`;
}

function checked(gesture: Gesture): Gesture {
  const { action = "click", dragTo, files } = gesture;
  const asked = [action !== "click" && `action: "${action}"`, dragTo && "dragTo", files && "upload"].filter(Boolean);
  if (asked.length > 1) throw new ToolError(`Give only one of ${asked.join(" and ")}.`, { code: "bad-value" });
  return gesture;
}

async function perform(tab: Tab, point: Point, options: ActionOptions & Gesture): Promise<void> {
  const { action = "click", dragTo, modifiers: held = [] } = options;
  const modifiers = held.reduce((bits, name) => bits | MODIFIER_BITS[parseChord(name).key.key]!, 0);
  if (dragTo) return drag(tab, point, dragTo, modifiers, options);
  const { button, buttons, presses } = ACTIONS[action];
  for (let clickCount = 1; clickCount <= presses; clickCount++) {
    const event = { ...point, button, clickCount, modifiers };
    await tab.main.send("Input.dispatchMouseEvent", { ...event, type: "mousePressed", buttons });
    await tab.main.send("Input.dispatchMouseEvent", { ...event, type: "mouseReleased", buttons: 0 });
  }
}
