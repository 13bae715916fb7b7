// X11, through xdotool and maim.
import type { Point } from "../devtools/in-page/dom.js";
import type { Key } from "../devtools/keys.js";
import { type Desktop, type Runner, run } from "./desktop.js";

const BUTTONS = { left: "1", middle: "2", right: "3" };

/** The keys whose names X11 spells otherwise. */
const KEYSYMS: Record<string, string> = {
  Enter: "Return",
  Backspace: "BackSpace",
  PageUp: "Prior",
  PageDown: "Next",
  ArrowLeft: "Left",
  ArrowUp: "Up",
  ArrowRight: "Right",
  ArrowDown: "Down",
  Shift: "Shift_L",
  Control: "Control_L",
  Alt: "Alt_L",
  Meta: "Super_L",
};

export function x11(display: string): Desktop {
  const env = { DISPLAY: display };
  const xdotool = (runner: Runner, ...words: string[]): Promise<Buffer> => run(runner, ["xdotool", ...words], env);
  const moveTo = ({ x, y }: Point): string[] => ["mousemove", String(x), String(y)];
  return {
    name: "x11",
    async size(runner) {
      // The root window spans every monitor, as a screenshot does.
      const root = await xdotool(runner, "search", "--maxdepth", "0", "--name", "", "getwindowgeometry");
      const [, width, height] = /Geometry: (\d+)x(\d+)/.exec(String(root))!;
      return { width: Number(width), height: Number(height) };
    },
    screenshot: (runner) => run(runner, ["maim", "--format=png"], env),
    move: (runner, to) => xdotool(runner, ...moveTo(to)),
    click: (runner, at, button, clicks) =>
      xdotool(runner, ...moveTo(at), "click", "--repeat", String(clicks), "--delay", "40", BUTTONS[button]),
    drag(runner, [start, ...rest], button) {
      const travel = rest.flatMap((point) => ["sleep", "0.02", ...moveTo(point)]);
      return xdotool(runner, ...moveTo(start!), "mousedown", BUTTONS[button], ...travel, "mouseup", BUTTONS[button]);
    },
    press: (runner, { held, key }) =>
      xdotool(runner, "key", "--clearmodifiers", [...held, key].map(keysymOf).join("+")),
  };
}

/** A character goes by its number, so that xdotool cannot read it as an option or as the plus of a chord. */
function keysymOf({ key }: Key): string {
  if (Array.from(key).length > 1) return KEYSYMS[key] ?? key;
  return `U${key.codePointAt(0)!.toString(16).padStart(4, "0")}`;
}
