// X11, through xdotool, maim and xkbcomp.
import { setTimeout as sleep } from "node:timers/promises";
import { ToolError } from "toolwright/runtime";
import type { Point } from "../devtools/in-page/dom.js";
import type { Chord } from "../devtools/keys.js";
import { type Button, type Desktop, type Runner, run } from "./desktop.js";
import { batchesOf, Keymap, keysymOf, needsKey } from "./x11-keymap.js";

const BUTTONS = { left: "1", middle: "2", right: "3" };
/** A program looks a key up when it gets round to it, so the key must keep its meaning for a while. */
const KEY_LIFE_MS = 500;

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

export class X11 implements Desktop {
  readonly name = "x11";
  #spareKeysFreeAt = 0;

  constructor(private readonly display: string) {}

  async size(runner: Runner): Promise<{ width: number; height: number }> {
    // The root window spans every monitor, as a screenshot does.
    const root = await this.#run(runner, ["xdotool", "search", "--maxdepth", "0", "--name", "", "getwindowgeometry"]);
    const [, width, height] = /Geometry: (\d+)x(\d+)/.exec(String(root))!;
    return { width: Number(width), height: Number(height) };
  }

  screenshot(runner: Runner): Promise<Buffer> {
    return this.#run(runner, ["maim", "--format=png"]);
  }

  move(runner: Runner, to: Point): Promise<unknown> {
    return this.#run(runner, ["xdotool", ...moveTo(to)]);
  }

  click(runner: Runner, at: Point, button: Button, clicks: number): Promise<unknown> {
    return this.#run(runner, [
      "xdotool",
      ...moveTo(at),
      "click",
      "--repeat",
      `${clicks}`,
      "--delay",
      "40",
      BUTTONS[button],
    ]);
  }

  drag(runner: Runner, [start, ...rest]: readonly Point[], name: Button): Promise<unknown> {
    const button = BUTTONS[name];
    const travel = rest.flatMap((point) => ["sleep", "0.02", ...moveTo(point)]);
    return this.#run(runner, ["xdotool", ...moveTo(start!), "mousedown", button, ...travel, "mouseup", button]);
  }

  async press(runner: Runner, { held, key: last }: Chord): Promise<void> {
    const names = [...held, last].map(({ key }) =>
      Array.from(key).length > 1 ? (KEYSYMS[key] ?? key) : keysymOf(key),
    );
    const keymap = await this.#keymapFor(runner, last.key);
    await this.#withKeys(runner, keymap, last.key, ["xdotool", "key", "--clearmodifiers", names.join("+")]);
  }

  async type(runner: Runner, text: string): Promise<void> {
    const keymap = await this.#keymapFor(runner, text);
    // xdotool sends a line feed as a key of its own, which is not Enter.
    for (const batch of batchesOf(text.replace(/\r?\n/g, "\r"), keymap?.room ?? 0))
      await this.#withKeys(runner, keymap, batch, ["xdotool", "type", "--clearmodifiers", "--file", "-"], batch);
  }

  /** Undefined if the text needs no keys of its own. */
  async #keymapFor(runner: Runner, text: string): Promise<Keymap | undefined> {
    if (!Array.from(text).some(needsKey)) return undefined;
    const keymap = new Keymap(String(await this.#run(runner, ["xkbcomp", "-w", "0", "-xkb", this.display, "-"])));
    if (keymap.room > 0) return keymap;
    throw new ToolError("The keymap has no spare key for characters beyond ASCII.", { code: "bad-key" });
  }

  async #withKeys(
    runner: Runner,
    keymap: Keymap | undefined,
    text: string,
    command: string[],
    stdin?: string,
  ): Promise<void> {
    const characters = [...new Set(text)].filter(needsKey);
    if (keymap && characters.length > 0) {
      await sleep(Math.max(0, this.#spareKeysFreeAt - performance.now()));
      await this.#run(runner, ["xkbcomp", "-w", "0", "-", this.display], keymap.holding(characters));
    }
    await this.#run(runner, command, stdin);
    if (characters.length > 0) this.#spareKeysFreeAt = performance.now() + KEY_LIFE_MS;
  }

  #run(runner: Runner, command: string[], stdin?: string): Promise<Buffer> {
    // xdotool reads text in the locale's encoding, and hosts often start a server with none.
    return run(runner, command, { env: { DISPLAY: this.display, LC_ALL: "C.UTF-8" }, stdin });
  }
}

function moveTo({ x, y }: Point): string[] {
  return ["mousemove", String(x), String(y)];
}
