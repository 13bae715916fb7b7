import { result, ToolError } from "toolwright/runtime";
import type { ImageRemoveBackgroundHandler } from "../../generated/types.js";
import { describePicture } from "../devtools/screenshot.js";
import pixelsInPage from "../../generated/standalone/pixels.mjs";
import { measure, save } from "./pictures.js";
import { addressOf, readBounded, show } from "./site.js";

const MOST_PIXELS = 25_000_000;

const removeBackground: ImageRemoveBackgroundHandler = async ({ input, output, threshold }, ctx) => {
  const { workspace, signal } = ctx;
  // To the page, a file that is missing or too large would be only a broken picture.
  await readBounded(workspace, input);
  const { clearedPixels, ...picture } = await ctx.services.renderer.withPage(
    ctx,
    { width: 1, height: 1 },
    async (tab) => {
      await show(tab, { html: "<!doctype html>" }, workspace, signal);
      const { width, height } = await measure(tab, workspace, input);
      if (width * height > MOST_PIXELS) {
        const message = `The picture is ${width}x${height}, and the most is ${MOST_PIXELS / 1e6} million pixels.`;
        throw new ToolError(message, { code: "too-large" });
      }
      using document = await tab.main.document();
      const cut = await document.run(pixelsInPage.cutOut, await addressOf(workspace, input), 255 - threshold);
      return { png: Buffer.from(cut.base64, "base64"), width, height, clearedPixels: cut.clearedPixels };
    },
  );
  const share = clearedPixels / (picture.width * picture.height);
  if (share === 1) {
    const message = "The whole picture counts as background, so nothing was written. Raise threshold.";
    throw new ToolError(message, { code: "no-subject" });
  }
  const written = await save(workspace, output, picture);
  return result({
    content: `wrote ${written.path}: ${describePicture(picture)}. A flood fill cleared ${(share * 100).toFixed(1)}% of it.`,
    data: { ...written, method: "flood-fill" as const, clearedPixels },
  });
};
export default removeBackground;
