// The tools that check or translate their arguments first. The others are in the spec.
import { image, result, ToolError } from "toolwright/runtime";
import type {
  DesktopBackendHandler,
  DesktopClickXyHandler,
  DesktopDragHandler,
  DesktopKeyPressHandler,
  DesktopMoveXyHandler,
  DesktopScreenshotHandler,
  DesktopTypeHandler,
} from "../../generated/types.js";
import type { Point } from "../devtools/in-page/dom.js";
import { parseChord } from "../devtools/keys.js";
import { describePicture, pictureOf } from "../devtools/screenshot.js";
import { keyOfMacCode } from "./mac-keys.js";

/** Many programs start a drag only once they have seen the pointer travel. */
const DRAG_STEPS = 10;

type DesktopContext = Parameters<DesktopClickXyHandler>[1];

export const backend: DesktopBackendHandler = (_input, { services }) => ({ backend: services.desktop.name });

export const screenshot: DesktopScreenshotHandler = async ({ outputPath }, ctx) => {
  const png = await ctx.services.desktop.screenshot(ctx);
  if (outputPath) await ctx.workspace.writeFile(outputPath, png);
  const saved = outputPath ? `, saved to ${await ctx.workspace.relative(outputPath)}` : "";
  return result({ content: [image(png, "image/png"), describePicture(pictureOf(png)) + saved] });
};

export const move: DesktopMoveXyHandler = async (point, ctx) => {
  const to = await onScreen(point, ctx);
  await ctx.services.desktop.move(ctx, to);
  return `moved to (${to.x}, ${to.y})`;
};

export const click: DesktopClickXyHandler = async ({ button, clicks, ...point }, ctx) => {
  const at = await onScreen(point, ctx);
  await ctx.services.desktop.click(ctx, at, button, clicks);
  return `clicked (${at.x}, ${at.y})`;
};

export const drag: DesktopDragHandler = async ({ x, y, toX, toY, button }, ctx) => {
  const [from, to] = [await onScreen({ x, y }, ctx), await onScreen({ x: toX, y: toY }, ctx)];
  const along = (axis: keyof Point, step: number): number =>
    Math.round(from[axis] + ((to[axis] - from[axis]) * step) / DRAG_STEPS);
  const path = Array.from({ length: DRAG_STEPS + 1 }, (_, step) => ({ x: along("x", step), y: along("y", step) }));
  await ctx.services.desktop.drag(ctx, path, button);
  return `dragged from (${from.x}, ${from.y}) to (${to.x}, ${to.y})`;
};

export const press: DesktopKeyPressHandler = async ({ key, keycode }, ctx) => {
  if (!key === (keycode === undefined))
    throw new ToolError("Give either key or keycode.", { code: "invalid-arguments" });
  const name = key || keyOfMacCode(keycode!);
  if (!name)
    throw new ToolError(`${keycode} is not a macOS key code that is known here. Give key.`, { code: "bad-key" });
  if (/\p{Cc}/u.test(name)) throw new ToolError("Give the key by name, such as Enter or Tab.", { code: "bad-key" });
  // In a chord such as Control+C, the capital does not mean Shift.
  await ctx.services.desktop.press(ctx, parseChord(name.replace(/\+[A-Z]$/, (end) => end.toLowerCase())));
  return `pressed ${name === " " ? "Space" : name}`;
};

export const typeText: DesktopTypeHandler = async ({ text }, ctx) => {
  await ctx.services.desktop.type(ctx, text);
  return `typed ${Array.from(text).length} characters`;
};

/** The system would move a point that is outside to the screen's edge, and act there. */
async function onScreen({ x, y }: Point, ctx: DesktopContext): Promise<Point> {
  const { width, height } = await ctx.services.desktop.size(ctx);
  if (x < width && y < height) return { x: Math.floor(x), y: Math.floor(y) };
  throw new ToolError(`(${x}, ${y}) is outside the screen of ${width}x${height}.`, { code: "outside-screen" });
}
