// The pictures that go in and come out.
import { type ReadOnlyWorkspace, type Result, result, ToolError, type Workspace } from "toolwright/runtime";
import type { ImageRendered, ImageWritten } from "../../generated/types.js";
import type { Viewport } from "../devtools/open-page.js";
import { describePicture, type Picture } from "../devtools/screenshot.js";
import type { Tab } from "../devtools/tab.js";
import pixelsInPage from "../../generated/standalone/pixels.mjs";
import { addressOf } from "./site.js";

/** Fails if the file is no picture, since a page would only leave it out. */
export async function measure(tab: Tab, workspace: ReadOnlyWorkspace, file: string): Promise<Viewport> {
  using document = await tab.main.document();
  const size = await document.run(pixelsInPage.sizeOf, await addressOf(workspace, file));
  if (size && size.width > 0 && size.height > 0) return size;
  const advice = "Give a PNG, JPEG, WebP, GIF, AVIF or BMP, or an SVG whose name ends in .svg.";
  const message = `"${await workspace.relative(file)}" cannot be read as a picture. ${advice}`;
  throw new ToolError(message, { code: "bad-image" });
}

export async function save(workspace: Workspace, file: string, { png, width, height }: Picture): Promise<ImageWritten> {
  await workspace.writeFile(file, png);
  return { path: await workspace.relative(file), width, height, bytes: png.length };
}

export async function saveRendered(
  workspace: Workspace,
  file: string,
  { notLoaded, ...picture }: Picture & { notLoaded: string[] },
): Promise<Result<ImageRendered>> {
  const written = await save(workspace, file, picture);
  const lines = [
    `wrote ${written.path}: ${describePicture(picture)}`,
    ...notLoaded.map((each) => `not loaded: ${each}`),
  ];
  return result({ content: lines.join("\n"), data: notLoaded.length > 0 ? { ...written, notLoaded } : written });
}
