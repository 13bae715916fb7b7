import { type ActionOptions, act } from "./actions.js";
import type { Aftermath } from "./aftermath.js";
import { NotYet, withElement } from "./elements.js";
import fieldsInPage from "../../generated/standalone/fields.mjs";
import { type Chord, MODIFIER_BITS, parseChord } from "./keys.js";
import type { Tab } from "./tab.js";

/** On macOS these shortcuts belong to the menus, which the protocol's key events never reach. */
const MAC_COMMANDS: Record<string, string> = { a: "selectAll", c: "copy", x: "cut", v: "paste", z: "undo", Z: "redo" };

/** Presses a key or chord, on the element if there is a selector, and else on whatever has the focus. */
export function press(
  tab: Tab,
  keys: string,
  selector: string | undefined,
  options: ActionOptions,
): Promise<Aftermath> {
  const chord = parseChord(keys);
  return act(tab, options, async () => {
    if (selector) {
      await withElement(tab, selector, { ...options, mustShow: true }, async (element) => {
        return (await element.run(fieldsInPage.takeFocus)) || new NotYet("does not take the focus");
      });
    }
    return () => sendChord(tab, chord);
  });
}

export async function sendChord(tab: Tab, { held, key }: Chord): Promise<void> {
  const isMacShortcut = process.platform === "darwin" && held.some((modifier) => modifier.key === "Meta");
  let modifiers = 0;
  for (const each of [...held, key]) {
    modifiers |= MODIFIER_BITS[each.key] ?? 0;
    const command = isMacShortcut ? MAC_COMMANDS[each.key] : undefined;
    const type = each.text ? "keyDown" : "rawKeyDown";
    await tab.main.send("Input.dispatchKeyEvent", { ...each, type, modifiers, commands: command && [command] });
  }
  for (const each of [...held, key].toReversed()) {
    modifiers &= ~(MODIFIER_BITS[each.key] ?? 0);
    await tab.main.send("Input.dispatchKeyEvent", { ...each, type: "keyUp", modifiers, text: undefined });
  }
}
