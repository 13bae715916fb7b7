// Where the pointer must be to reach an element.
import geometryInPage from "../../generated/standalone/geometry.mjs";
import { NotYet } from "./elements.js";
import type { Frame, Handle } from "./frame.js";
import type { Point } from "./in-page/dom.js";
import type { Tab } from "./tab.js";

/** Brings the pointer to an element that is visible, at rest and under nothing else. */
export async function approach(tab: Tab, element: Handle, willPress: boolean): Promise<Point | NotYet> {
  let first = await aimAt(element, willPress);
  const aimAfterPaint = (): Promise<Point | NotYet> =>
    tab.main.run(geometryInPage.nextPaint).then(() => aimAt(element, willPress));
  if (first instanceof NotYet) first = await element.run(geometryInPage.scrollToMiddle).then(aimAfterPaint);
  if (first instanceof NotYet && (await element.run(geometryInPage.scrollToLabel))) first = await aimAfterPaint();
  if (first instanceof NotYet) return first;
  // The pointer's arrival can itself move or cover the element.
  await moveTo(tab, first);
  await tab.main.run(geometryInPage.nextPaint);
  // To be covered by what it reveals is no failure of a hover.
  if (!willPress) return first;
  const second = await aimAt(element, willPress);
  if (second instanceof NotYet || Math.hypot(second.x - first.x, second.y - first.y) < 1) return second;
  return new NotYet("is still moving");
}

export async function moveTo(tab: Tab, point: Point): Promise<void> {
  await tab.main.send("Input.dispatchMouseEvent", { type: "mouseMoved", ...point });
}

/** The point of the page's viewport at which a click reaches the element, or else its label. */
async function aimAt(element: Handle, willPress: boolean): Promise<Point | NotYet> {
  if (willPress && (await element.run(geometryInPage.isDisabled))) return new NotYet("is disabled");
  const centre = await element.run(geometryInPage.centreOf);
  const direct = typeof centre === "string" ? new NotYet(centre) : await clearPath(element, centre);
  if (!(direct instanceof NotYet)) return direct;
  const onLabel = await element.run(geometryInPage.pointOnLabel);
  return onLabel ? clearPath(element, onLabel) : direct;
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
