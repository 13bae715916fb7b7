// One drag serves both kinds of page: those that follow the mouse, and those that use HTML's drag and drop.
import geometryInPage from "../../generated/standalone/geometry.mjs";
import { toPage } from "./aim.js";
import { NotYet, withElement } from "./elements.js";
import type { Point } from "./in-page/dom.js";
import type { Tab } from "./tab.js";
import type { Patience } from "./waiting.js";

/** Past the distance at which browsers and libraries take a press for a drag. */
const START_PIXELS = 12;
const STEPS = 5;

/** An element's place is taken once the drag has begun, since that can move it or make it appear. */
export async function drag(
  tab: Tab,
  from: Point,
  to: Point | string,
  modifiers: number,
  patience: Patience,
): Promise<void> {
  let data: object | undefined;
  let hasEntered = false;
  let at = from;
  const mouse = (type: string, buttons: number): Promise<unknown> =>
    tab.main.send("Input.dispatchMouseEvent", { type, ...at, modifiers, button: "left", buttons, clickCount: 1 });
  const carry = (type: string): Promise<unknown> =>
    tab.main.send("Input.dispatchDragEvent", { type, ...at, modifiers, data });
  const move = async (point: Point): Promise<void> => {
    at = point;
    if (!data) await mouse("mouseMoved", 1);
    else {
      if (!hasEntered) await carry("dragEnter");
      hasEntered = true;
      await carry("dragOver");
    }
    await tab.main.run(geometryInPage.nextPaint);
  };

  // The system's own drag would follow the real pointer.
  const stopListening = tab.channel.on<{ data: object }>("Input.dragIntercepted", (event) => (data = event.data));
  try {
    await tab.main.send("Input.setInterceptDrags", { enabled: true });
    await mouse("mousePressed", 1);
    if (typeof to === "string") await move({ x: from.x + (from.x > START_PIXELS ? -1 : 1) * START_PIXELS, y: from.y });
    const end = typeof to === "string" ? await placeOf(tab, to, patience) : to;
    for (let step = 1; step <= STEPS; step++)
      await move({ x: from.x + ((end.x - from.x) * step) / STEPS, y: from.y + ((end.y - from.y) * step) / STEPS });
    // An element hears that the drag is over it only at the move after the one that enters it.
    await move(end);
    await (data ? carry("drop") : mouse("mouseReleased", 0));
  } catch (error) {
    at = from;
    await (data ? carry("dragCancel") : mouse("mouseMoved", 1).then(() => mouse("mouseReleased", 0))).catch(() => {});
    throw error;
  } finally {
    stopListening();
    tab.channel.post("Input.setInterceptDrags", { enabled: false });
  }
}

/** What covers the element is not asked, since that is often the thing being dragged. */
function placeOf(tab: Tab, selector: string, patience: Patience): Promise<Point> {
  return withElement(tab, selector, { ...patience, mustShow: true }, async (element) => {
    await element.run(geometryInPage.scrollIntoSight);
    const centre = await element.run(geometryInPage.centreOf);
    return typeof centre === "string" ? new NotYet(centre) : toPage(element.frame, centre);
  });
}
