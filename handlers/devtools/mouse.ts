import { type Aftermath, act } from "./actions.js";
import { NotYet, withElement } from "./elements.js";
import type { Frame, Handle } from "./frame.js";
import type { Point } from "./in-page/dom.js";
import geometryInPage from "../../generated/standalone/geometry.mjs";
import type { Tab } from "./tab.js";
import type { Patience } from "./waiting.js";

/** Clicks an element once it is visible, enabled, at rest and under nothing else. */
export function click(tab: Tab, selector: string, patience: Patience): Promise<Aftermath> {
  return act(tab, patience.signal, async () => {
    const point = await withElement(tab, selector, { ...patience, mustShow: true }, async (element) => {
      let first = await aimAt(element);
      if (first instanceof NotYet) {
        await element.run(geometryInPage.scrollToMiddle);
        await tab.main.run(geometryInPage.nextPaint);
        first = await aimAt(element);
      }
      if (first instanceof NotYet) return first;
      // The pointer's arrival can itself move or cover the element.
      await moveTo(tab, first);
      await tab.main.run(geometryInPage.nextPaint);
      const second = await aimAt(element);
      if (second instanceof NotYet || Math.hypot(second.x - first.x, second.y - first.y) < 1) return second;
      return new NotYet("is still moving");
    });
    return () => pressButton(tab, point);
  });
}

export function clickAt(tab: Tab, point: Point, signal: AbortSignal): Promise<Aftermath> {
  return act(tab, signal, async () => {
    await moveTo(tab, point);
    return () => pressButton(tab, point);
  });
}

async function moveTo(tab: Tab, point: Point): Promise<void> {
  await tab.main.send("Input.dispatchMouseEvent", { type: "mouseMoved", ...point });
}

async function pressButton(tab: Tab, point: Point): Promise<void> {
  const event = { ...point, button: "left", clickCount: 1 };
  await tab.main.send("Input.dispatchMouseEvent", { ...event, type: "mousePressed", buttons: 1 });
  await tab.main.send("Input.dispatchMouseEvent", { ...event, type: "mouseReleased", buttons: 0 });
}

/** The point of the page's viewport at which a click reaches the element. */
async function aimAt(element: Handle): Promise<Point | NotYet> {
  const centre = await element.run(geometryInPage.centreOf);
  return centre ? clearPath(element, centre) : new NotYet("is outside the viewport");
}

async function clearPath(element: Handle, point: Point): Promise<Point | NotYet> {
  const obstacle = await element.run(geometryInPage.obstacleAt, point);
  if (obstacle) return new NotYet(obstacle);
  using owner = await ownerOf(element.frame);
  return owner ? await clearPath(owner, await owner.run(geometryInPage.outOfFrame, point)) : point;
}

/** Takes a point of a frame's viewport to the page's. */
export async function toPage(frame: Frame, point: Point): Promise<Point> {
  using owner = await ownerOf(frame);
  return owner ? await toPage(owner.frame, await owner.run(geometryInPage.outOfFrame, point)) : point;
}

async function ownerOf({ owner }: Frame): Promise<Handle | undefined> {
  return owner?.frame.node(owner.backendNodeId);
}
