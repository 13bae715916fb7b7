import { toPage } from "./aim.js";
import { withElement } from "./elements.js";
import type { Box } from "./in-page/dom.js";
import geometryInPage from "../../generated/standalone/geometry.mjs";
import type { Tab } from "./tab.js";
import type { Patience } from "./waiting.js";

export interface Picture {
  png: Buffer;
  width: number;
  height: number;
}

interface LayoutMetrics {
  cssContentSize: Box;
  cssVisualViewport: { pageX: number; pageY: number; clientWidth: number; clientHeight: number };
}

/** A PNG of an element, of the whole page, or else of the viewport. */
export function screenshot(
  tab: Tab,
  { selector, fullPage }: { selector?: string; fullPage?: boolean },
  patience: Patience,
): Promise<Picture> {
  return tab.inTurn(async () => {
    const box = selector ? await viewportBoxOf(tab, selector, patience) : undefined;
    const { cssContentSize, cssVisualViewport: view } = await tab.main.send<LayoutMetrics>("Page.getLayoutMetrics");
    const area = box ? { ...box, x: box.x + view.pageX, y: box.y + view.pageY } : fullPage ? cssContentSize : undefined;
    const { data } = await tab.main.send<{ data: string }>("Page.captureScreenshot", {
      clip: area && { ...area, scale: 1 },
      // This resizes the page for a moment, so it is kept for what does not fit.
      captureBeyondViewport: !!area && (area.width > view.clientWidth || area.height > view.clientHeight),
    });
    return pictureOf(Buffer.from(data, "base64"));
  });
}

export function pictureOf(png: Buffer): Picture {
  return { png, width: png.readUInt32BE(16), height: png.readUInt32BE(20) };
}

export function describePicture({ png, width, height }: Picture): string {
  return `${width}x${height} PNG, ${png.length} bytes`;
}

function viewportBoxOf(tab: Tab, selector: string, patience: Patience): Promise<Box> {
  return withElement(tab, selector, { ...patience, mustShow: true }, async (element) => {
    await element.run(geometryInPage.scrollToMiddle);
    await tab.main.run(geometryInPage.nextPaint);
    const { x, y, width, height } = await element.run(geometryInPage.boxOf);
    const start = await toPage(element.frame, { x, y });
    const end = await toPage(element.frame, { x: x + width, y: y + height });
    return { ...start, width: Math.max(1, end.x - start.x), height: Math.max(1, end.y - start.y) };
  });
}
