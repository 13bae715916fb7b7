// macOS, through osascript, screencapture and sips. The scripts are fixed, and values travel beside them.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ToolError } from "toolwright/runtime";
import { type Desktop, type Runner, run } from "./desktop.js";
import { MAC_CODES } from "./mac-keys.js";

const MOVED = 5;
/** Quartz's numbers for each button and its events. */
const BUTTONS = {
  left: { button: 0, down: 1, up: 2, dragged: 6 },
  right: { button: 1, down: 3, up: 4, dragged: 7 },
  middle: { button: 2, down: 25, up: 26, dragged: 27 },
};
const MODIFIERS: Record<string, string> = {
  Shift: "shift down",
  Control: "control down",
  Alt: "option down",
  Meta: "command down",
};

const SIZE = `ObjC.import("AppKit");
function run() { return JSON.stringify($.NSScreen.screens.objectAtIndex(0).frame.size); }`;

const MOUSE = `ObjC.import("ApplicationServices");
function run([json]) {
  if (!$.AXIsProcessTrusted()) throw new Error("Allow the host under Privacy & Security, Accessibility.");
  for (const { type, x, y, button = 0, count = 1 } of JSON.parse(json)) {
    const event = $.CGEventCreateMouseEvent(null, type, { x, y }, button);
    $.CGEventSetIntegerValueField(event, $.kCGMouseEventClickState, count);
    $.CGEventPost($.kCGHIDEventTap, event);
    delay(0.02);
  }
}`;

const KEY = `function run([json]) {
  const { code, character, using } = JSON.parse(json);
  const events = Application("System Events");
  if (code === undefined) events.keystroke(character, { using });
  else events.keyCode(code, { using });
}`;

/** Keystrokes can give only what the keyboard has, so other text is pasted. */
const TYPE = String.raw`function run() {
  const bytes = $.NSFileHandle.fileHandleWithStandardInput.readDataToEndOfFile;
  const text = $.NSString.alloc.initWithDataEncoding(bytes, $.NSUTF8StringEncoding).js;
  const events = Application("System Events");
  if (/^[\t\r\n -~]*$/.test(text)) return void events.keystroke(text.replace(/\r?\n/g, "\r"));
  const own = Application.currentApplication();
  own.includeStandardAdditions = true;
  own.setTheClipboardTo(text);
  events.keystroke("v", { using: "command down" });
}`;

function script(runner: Runner, source: string, values: object = {}): Promise<Buffer> {
  return run(runner, ["osascript", "-l", "JavaScript", "-e", source, JSON.stringify(values)]);
}

export const macos: Desktop = {
  name: "macos-quartz",
  size: async (runner) => JSON.parse(String(await script(runner, SIZE))),

  async screenshot(runner) {
    const { width, height } = await macos.size(runner);
    const folder = await fs.promises.mkdtemp(path.join(os.tmpdir(), "toolwright-screen-"));
    const file = path.join(folder, "screen.png");
    try {
      await run(runner, ["screencapture", "-x", "-m", "-t", "png", file]);
      // A Retina display has more pixels than the pointer has places.
      await run(runner, ["sips", "-z", String(height), String(width), file]);
      return await fs.promises.readFile(file);
    } finally {
      await fs.promises.rm(folder, { recursive: true, force: true });
    }
  },

  move: (runner, to) => script(runner, MOUSE, [{ type: MOVED, ...to }]),

  click(runner, at, name, clicks) {
    const { button, down, up } = BUTTONS[name];
    const presses = Array.from({ length: clicks }, (_, index) =>
      [down, up].map((type) => ({ type, ...at, button, count: index + 1 })),
    );
    return script(runner, MOUSE, [{ type: MOVED, ...at }, ...presses.flat()]);
  },

  drag(runner, [start, ...rest], name) {
    const { button, down, up, dragged } = BUTTONS[name];
    return script(runner, MOUSE, [
      { type: MOVED, ...start },
      { type: down, ...start, button },
      ...rest.map((point) => ({ type: dragged, ...point, button })),
      { type: up, ...rest.at(-1), button },
    ]);
  },

  type: (runner, text) => run(runner, ["osascript", "-l", "JavaScript", "-e", TYPE], { stdin: text }),

  press(runner, { held, key: { key } }) {
    const using = held.map((modifier) => MODIFIERS[modifier.key]);
    // A character goes as itself, since its code depends on the layout.
    if (/^[!-~]$/.test(key)) return script(runner, KEY, { character: key, using });
    if (MAC_CODES.has(key)) return script(runner, KEY, { code: MAC_CODES.get(key), using });
    throw new ToolError(`"${key}" cannot be pressed on macOS. Use desktop_type.`, { code: "bad-key" });
  },
};
