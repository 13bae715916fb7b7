import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { hasProgram } from "../../support/programs.js";
import { BUNDLED_SERVER, makeFolder, read } from "../../support/project.js";
import { connect, errorCodeOf, textOf } from "../../support/wire.js";
import { decodePng } from "../png.js";

const HOW = "On Debian: apt install xvfb xdotool maim xterm";
const canRun =
  process.platform === "linux" &&
  ["Xvfb", "xdotool", "maim", "xterm"].every((name) => hasProgram(name, HOW, ["-help"]));

/** Asks the terminal for mouse reports, and copies all that it is sent to a file. */
const RECORD = "stty raw -echo; printf '\\033[?1002h\\033[?1016h\\033[?6n'; exec cat > typed";
const stop = async (child) => child.kill() && (await once(child, "exit"));

describe.skipIf(!canRun)("the desktop group under Xvfb", () => {
  let xvfb, display;
  beforeAll(async () => {
    // Xvfb picks a display that is free, and names it when it is ready.
    const flags = ["-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp", "-noreset"];
    xvfb = spawn("Xvfb", flags, { stdio: ["ignore", "pipe", "ignore"] });
    display = `:${parseInt((await once(xvfb.stdout, "data"))[0])}`;
  });
  afterAll(() => stop(xvfb));

  /** A blue terminal at the top left, with the pointer in it. `received` checks what came since it was last called. */
  async function start() {
    const root = makeFolder();
    const env = { ...process.env, DISPLAY: display, LC_ALL: "C.UTF-8" };
    const flags = ["-geometry", "80x24+0+0", "-bg", "#0000ff", "-b", "0", "-bw", "0", "-xrm", "*metaSendsEscape: true"];
    const xterm = spawn("xterm", [...flags, "-e", "sh", "-c", RECORD], { cwd: root, env, stdio: "ignore" });
    onTestFinished(() => stop(xterm));
    const args = ["--groups", "desktop", "--workspace", root, "--display", display];
    const wire = await connect(BUNDLED_SERVER, { args, env: { DISPLAY: "", LC_ALL: "C" } });
    const call = (tool, input) => wire.call(`desktop_${tool}`, input);
    const act = async (tool, input) => {
      const result = await call(tool, input);
      if (result.isError) throw new Error(textOf(result));
      return result;
    };
    // The terminal answers the last of the requests, so it has read the others.
    await expect.poll(() => read(root, "typed")).toMatch(/R$/);
    execFileSync("xdotool", ["search", "--sync", "--onlyvisible", "--pid", String(xterm.pid)], { env });
    await act("move_xy", { x: 200, y: 100 });
    let seen = read(root, "typed").length;
    const news = () => read(root, "typed").slice(seen).replaceAll("\x1b", "^");
    const received = async (expected) => {
      await expect.poll(news)[typeof expected === "string" ? "toBe" : "toMatch"](expected);
      seen = read(root, "typed").length;
    };
    return { wire, root, call, act, received };
  }

  test("shows the screen and tells its size", async () => {
    const { wire, root, call, act } = await start();
    expect(await wire.data("desktop_backend")).toEqual({ backend: "x11" });
    expect(await wire.data("desktop_screen_size")).toEqual({ width: 640, height: 480 });
    const { content } = await act("screenshot", { outputPath: "shots/screen.png" });
    expect(content[1].text).toMatch(/^640x480 PNG, \d+ bytes, saved to shots\/screen.png$/);
    expect(fs.readFileSync(path.join(root, "shots/screen.png"), "base64")).toBe(content[0].data);
    const picture = decodePng(Buffer.from(content[0].data, "base64"));
    expect([picture.at(100, 200), picture.at(630, 470)]).toEqual([
      [0, 0, 255, 255],
      [0, 0, 0, 255],
    ]);
    expect(errorCodeOf(await call("screenshot", { outputPath: "../screen.png" }))).toBe("outside-workspace");
  });

  test("types text as it is, and presses keys by name, chord and macOS code", async () => {
    const { call, act, received } = await start();
    await act("type", { text: '--help "$(id)" key Return\t\\\n' });
    await received('--help "$(id)" key Return\t\\\r');
    // There are more of these than spare keys.
    const text = `éÉ Мир 😀 ${String.fromCodePoint(...Array.from({ length: 50 }, (_, index) => 0x65e5 + index))}`;
    await act("type", { text });
    await received(text);
    await act("key_press", { key: "Ñ" });
    await received("Ñ");
    for (const key of ["Enter", "up", "Ctrl+C", "Shift+a", "Alt+x", "+", "-", "Space", "F5", "Control+Shift+ArrowLeft"])
      await act("key_press", { key });
    await received("\r^[A\x03A^x+- ^[15~^[1;6D");
    for (const keycode of [36, 48, 0, 47, 121]) await act("key_press", { keycode });
    await received("\r\ta.^[6~");
    for (const [input, code] of [
      [{ key: "Retrun" }, "bad-key"],
      [{ key: "a exec touch x" }, "bad-key"],
      [{ key: "\u0001" }, "bad-key"],
      [{ keycode: 10 }, "bad-key"],
      [{ key: "a", keycode: 0 }, "invalid-arguments"],
      [{}, "invalid-arguments"],
    ])
      expect(errorCodeOf(await call("key_press", input))).toBe(code);
  });

  test("clicks, scrolls and drags, and never outside the screen", async () => {
    const { call, act, received } = await start();
    expect(errorCodeOf(await call("click_xy", { x: 640, y: 10 }))).toBe("outside-screen");
    expect(errorCodeOf(await call("drag", { x: 10, y: 10, toX: 10, toY: 480 }))).toBe("outside-screen");
    // A report is the button, x and y counted from 1, then M for a press or m for a release.
    await act("click_xy", { x: 10.5, y: 20 });
    await received("^[<0;11;21M^[<0;11;21m");
    await act("click_xy", { x: 30, y: 40, button: "right", clicks: 2 });
    await received("^[<2;31;41M^[<2;31;41m".repeat(2));
    for (const [index, direction] of ["up", "down", "left", "right"].entries()) {
      await act("scroll", { direction, amount: 2 });
      const notch = `^[<${64 + index};31;41M`;
      await received((index < 2 ? notch : notch + notch.replace("M", "m")).repeat(2));
    }
    await act("drag", { x: 50, y: 60, toX: 250, toY: 160 });
    await received(/^\^\[<0;51;61M(\^\[<32;\d+;\d+M)+\^\[<0;251;161m$/);
  });
});
