// The tools that put words on a picture.
import { type Result, ToolError } from "toolwright/runtime";
import type { ImageCaptionBarHandler, ImageRendered, ImageSpeechBubbleHandler } from "../../generated/types.js";
import { screenshot } from "../devtools/screenshot.js";
import layoutInPage from "../../generated/standalone/layout.mjs";
import { measure, saveRendered } from "./pictures.js";
import { addressOf, readBounded, show } from "./site.js";
import { CAPTION_BAR, escapeHtml, fillTemplate, SPEECH_BUBBLE } from "./templates.js";

type Overlay = Omit<Parameters<ImageCaptionBarHandler>[0], "speaker">;
type OverlayContext = Parameters<ImageCaptionBarHandler>[1];

export const speechBubble: ImageSpeechBubbleHandler = ({ bubbleX, bubbleY, ...overlay }, ctx) =>
  draw(overlay, SPEECH_BUBBLE, { BUBBLE_X: bubbleX, BUBBLE_Y: bubbleY }, ctx);

export const captionBar: ImageCaptionBarHandler = ({ speaker, ...overlay }, ctx) =>
  draw(overlay, CAPTION_BAR, { SPEAKER: escapeHtml(speaker) }, ctx);

async function draw(
  { input, output, text, fontSize, templatePath, ...size }: Overlay,
  builtIn: string,
  ownValues: Record<string, string | number>,
  ctx: OverlayContext,
): Promise<Result<ImageRendered>> {
  const { workspace, signal } = ctx;
  const [width, height] = [Math.round(size.width), Math.round(size.height)];
  const html = fillTemplate(templatePath ? await workspace.readText(templatePath) : builtIn, {
    IMAGE_URL: await addressOf(workspace, input),
    CHAR_B64: (await readBounded(workspace, input)).toString("base64"),
    TEXT: escapeHtml(text),
    WIDTH: width,
    HEIGHT: height,
    FONT_SIZE: fontSize,
    ...ownValues,
  });
  const rendered = await ctx.services.renderer.withPage(ctx, { width, height }, async (tab) => {
    const notLoaded = await show(tab, { html, file: templatePath }, workspace, signal);
    await measure(tab, workspace, input);
    if (!(await tab.main.run(layoutInPage.wordsFit))) {
      const advice = "Shorten it, lower fontSize, or give it more room.";
      throw new ToolError(`The text does not fit in ${width}x${height}. ${advice}`, { code: "text-does-not-fit" });
    }
    return { ...(await screenshot(tab, {}, { timeoutMs: 0, signal })), notLoaded };
  });
  return saveRendered(workspace, output, rendered);
}
