// Other systems, by name alone. For macOS this shows what its programs are given, and not that they accept it.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import vm from "node:vm";
import { describe, expect, test } from "vitest";
import { BUNDLED_SERVER, makeFolder, read } from "../../support/project.js";
import { connect, errorCodeOf, textOf } from "../../support/wire.js";
import { encodePng } from "../png.js";

const STAND_IN = `#!${process.execPath}
const fs = require("fs");
const [, program, ...args] = process.argv;
fs.appendFileSync(__dirname + "/calls", JSON.stringify([program.split("/").at(-1), ...args]) + "\\n");
if (program.endsWith("screencapture")) fs.copyFileSync(__dirname + "/screen.png", args.at(-1));
if (String(args).includes("NSScreen")) console.log('{"width":12,"height":8}');`;

/** The only programs on its PATH are stand-ins, so no real display can be reached. */
async function startOn(platform, env = {}) {
  const folder = makeFolder({
    "platform.mjs": `Object.defineProperty(process, "platform", { value: "${platform}" });`,
    "screen.png": encodePng(12, 8, () => [0, 0, 0]),
  });
  for (const name of ["osascript", "screencapture", "sips"])
    fs.writeFileSync(path.join(folder, name), STAND_IN, { mode: 0o755 });
  const NODE_OPTIONS = `--import=${pathToFileURL(path.join(folder, "platform.mjs"))}`;
  const wire = await connect(BUNDLED_SERVER, {
    args: ["--groups", "desktop"],
    env: { PATH: folder, NODE_OPTIONS, DISPLAY: "", WAYLAND_DISPLAY: "", DESKTOP_DISPLAY: "", ...env },
  });
  return { wire, calls: () => read(folder, "calls").trim().split("\n").map(JSON.parse) };
}

const INPUTS = {
  desktop_backend: {},
  desktop_screen_size: {},
  desktop_screenshot: {},
  desktop_click_xy: { x: 1, y: 2, button: "right" },
  desktop_move_xy: { x: 1, y: 2 },
  desktop_drag: { x: 1, y: 2, toX: 3, toY: 4 },
  desktop_scroll: { direction: "down" },
  desktop_key_press: { key: 'Cmd+"' },
  desktop_type: { text: '"); private' },
};

describe.skipIf(process.platform === "win32")("the desktop group", () => {
  test.for([
    ["freebsd", {}, "on freebsd"],
    ["linux", {}, "with no display"],
    ["linux", { DISPLAY: "none", WAYLAND_DISPLAY: "none" }, "under Wayland"],
  ])("on %s with %j, every tool says that it is unsupported", async ([platform, env, words]) => {
    const { wire } = await startOn(platform, env);
    expect((await wire.toolNames()).toSorted()).toEqual(Object.keys(INPUTS).toSorted());
    for (const [tool, input] of Object.entries(INPUTS)) {
      const result = await wire.call(tool, input);
      expect([errorCodeOf(result), textOf(result)], tool).toEqual(["unsupported", expect.stringContaining(words)]);
    }
  });

  test("a program that is missing is named", async () => {
    const { wire } = await startOn("linux", { DISPLAY: "none" });
    expect(textOf(await wire.call("desktop_screenshot"))).toContain('"maim" was not found');
    expect(textOf(await wire.call("desktop_type", { text: "a" }))).toContain('"xdotool" was not found');
  });

  test("on macOS, each script parses, and values travel beside it", async () => {
    const { wire, calls } = await startOn("darwin");
    for (const [tool, input] of Object.entries(INPUTS))
      expect((await wire.call(tool, input)).isError, tool).toBeFalsy();
    const scripts = calls().filter(([program]) => program === "osascript");
    for (const [, , , , source] of scripts) expect(() => new vm.Script(source)).not.toThrow();
    expect(JSON.stringify(scripts)).not.toContain("private");
    const values = scripts.map((words) => words.slice(5).join(" "));
    expect(values).toContain("down 3");
    expect(values).toContain(JSON.stringify({ character: '"', using: ["command down"] }));
    expect(values.map((json) => json.match(/(?<="type":)\d+/g)?.join())).toContain("5,3,4");
    expect(calls().find(([program]) => program === "sips")).toEqual(["sips", "-z", "8", "12", expect.any(String)]);
  });
});
