import { type ReadOnlyContext, ToolError } from "toolwright/runtime";
import type {
  AddShapeHandler,
  Board,
  ClearAllHandler,
  DeleteShapeHandler,
  Kind,
  Point,
  Shape,
  WaitForChangeHandler,
} from "./generated/types.js";
import type { Store } from "./store.js";

const WAIT_MS = 10_000;
const USUAL: Record<Kind, Pick<Shape, "w" | "h" | "color">> = {
  rect: { w: 160, h: 90, color: "blue" },
  ellipse: { w: 150, h: 100, color: "green" },
  text: { w: 220, h: 40, color: "black" },
  sticky: { w: 150, h: 150, color: "yellow" },
  pen: { w: 1, h: 1, color: "black" },
};

type SheetContext = ReadOnlyContext<unknown, { store: Store }>;

const announced = new WeakSet<Store>();

/** The store, whose changes reach subscribers from now on, whichever process makes them. */
function storeOf({ services: { store }, changed }: SheetContext): Store {
  if (!announced.has(store)) announced.add(store.on("change", () => changed("sheet://board")));
  return store;
}

export function listShapes(_input: unknown, ctx: SheetContext): Board {
  const { revision, shapes } = storeOf(ctx).read();
  return { revision, shapes };
}

export const addShape: AddShapeHandler = ({ kind, x, y, points, ...chosen }, ctx) => {
  if ((kind === "pen") !== (points !== undefined))
    throw new ToolError("A pen needs points, and no other kind takes them.", { code: "bad-points" });
  const details = { kind, x, y, text: "", ...USUAL[kind], ...(points && strokeAt({ x, y }, points)), ...chosen };
  return storeOf(ctx).change((board) => {
    const shape = { id: ++board.lastId, ...details };
    board.shapes.push(shape);
    return shape;
  });
};

/** Only the fields that are given change, so a move and a new colour never undo each other. */
export function changeShape(change: { id: number }, ctx: SheetContext): Promise<Shape> {
  return storeOf(ctx).change((board) => Object.assign(shapeIn(board, change.id), change));
}

export const deleteShape: DeleteShapeHandler = ({ id }, ctx) =>
  storeOf(ctx).change((board) => {
    const shape = shapeIn(board, id);
    board.shapes = board.shapes.filter((each) => each !== shape);
    return shape;
  });

export const clearAll: ClearAllHandler = (_input, ctx) =>
  storeOf(ctx).change((board) => ({ deleted: board.shapes.splice(0).length }));

export const waitForChange: WaitForChangeHandler = async ({ revision }, ctx) => {
  const store = storeOf(ctx);
  const end = Date.now() + WAIT_MS;
  while (store.read().revision === revision && Date.now() < end && !ctx.signal.aborted)
    await nextChange(store, end - Date.now());
  return store.read();
};

function nextChange(store: Store, mostMs: number): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      store.off("change", wake);
      resolve();
    };
    const timer = setTimeout(wake, mostMs);
    store.on("change", wake);
  });
}

function shapeIn({ shapes }: Board, id: number): Shape {
  const shape = shapes.find((each) => each.id === id);
  if (shape) return shape;
  throw new ToolError(`There is no shape ${id}. Someone may have deleted it; see list_shapes.`, { code: "no-shape" });
}

/** The box around a stroke, and its points from that box's corner. */
function strokeAt(start: Point, given: Point[]): Pick<Shape, "x" | "y" | "w" | "h" | "points"> {
  const [left, top] = [Math.min(...given.map(({ x }) => x)), Math.min(...given.map(({ y }) => y))];
  const points = given.map(({ x, y }) => ({ x: x - left, y: y - top }));
  const [w, h] = [Math.max(1, ...points.map(({ x }) => x)), Math.max(1, ...points.map(({ y }) => y))];
  const box = { x: start.x + left, y: start.y + top, w, h };
  if (Object.values(box).every((size) => size >= 0 && size <= 10_000)) return { ...box, points };
  throw new ToolError("The stroke leaves the board, which runs from 0 to 10000 each way.", { code: "bad-points" });
}
