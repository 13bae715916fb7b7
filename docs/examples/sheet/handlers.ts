import { type ReadOnlyContext, ToolError } from "toolwright/runtime";
import type {
  AddShapeHandler,
  Board,
  ClearAllHandler,
  DeleteShapeHandler,
  DeleteShapesHandler,
  Kind,
  Point,
  RestoreShapesHandler,
  Shape,
  WaitForChangeHandler,
} from "./generated/types.js";
import type { Store, Stored } from "./store.js";

const WAIT_MS = 10_000;
/** How many deletions, and how many keys, the board remembers. */
const REMEMBERED = 200;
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

export const addShape: AddShapeHandler = ({ kind, x, y, points, key, ...chosen }, ctx) => {
  if ((kind === "pen") !== (points !== undefined))
    throw new ToolError("A pen needs points, and no other kind takes them.", { code: "bad-points" });
  const details = { kind, x, y, text: "", ...USUAL[kind], ...(points && strokeAt({ x, y }, points)), ...chosen };
  return storeOf(ctx).change((board) => {
    const [, id] = board.keys?.find(([each]) => each === key) ?? [];
    const earlier = [board.shapes, ...(board.deletions ?? [])].flat().find((each) => each.id === id);
    if (earlier) return earlier;
    const shape = { id: ++board.lastId, ...details };
    board.shapes.push(shape);
    if (key !== undefined) board.keys = [...(board.keys ?? []).slice(1 - REMEMBERED), [key, shape.id]];
    return shape;
  });
};

/** Only the fields that are given change, so a move and a new colour never undo each other. */
export function changeShape(change: { id: number }, ctx: SheetContext): Promise<Shape> {
  return storeOf(ctx).change((board) => Object.assign(shapeIn(board, change.id), change));
}

export const deleteShape: DeleteShapeHandler = ({ id }, ctx) =>
  storeOf(ctx).change((board) => discard(board, [shapeIn(board, id)])[0]!);

export const deleteShapes: DeleteShapesHandler = ({ ids }, ctx) =>
  storeOf(ctx).change((board) => ({ deleted: discard(board, withIds(board.shapes, ids)).length }));

export const clearAll: ClearAllHandler = (_input, ctx) =>
  storeOf(ctx).change((board) => ({ deleted: discard(board, board.shapes).length }));

export const restoreShapes: RestoreShapesHandler = ({ ids }, ctx) =>
  storeOf(ctx).change((board) => {
    const { deletions = [] } = board;
    const restored = withIds(deletions.flat(), ids);
    // Each shape was added in front of the others, so ids give the order.
    board.shapes = [...board.shapes, ...restored].sort((one, other) => one.id - other.id);
    board.deletions = deletions.map((shapes) => without(shapes, restored)).filter((shapes) => shapes.length > 0);
    const present = new Set(board.shapes.map(({ id }) => id));
    const lost = ids.find((id) => !present.has(id));
    if (lost === undefined) return { restored: restored.length };
    throw new ToolError(`Shape ${lost} is not among the latest that were deleted.`, { code: "no-shape" });
  });

function discard(board: Stored, shapes: Shape[]): Shape[] {
  board.shapes = without(board.shapes, shapes);
  if (shapes.length > 0) board.deletions = [...(board.deletions ?? []), shapes].slice(-REMEMBERED);
  return shapes;
}

function withIds(shapes: Shape[], ids: number[]): Shape[] {
  const wanted = new Set(ids);
  return shapes.filter(({ id }) => wanted.has(id));
}

function without(shapes: Shape[], some: Shape[]): Shape[] {
  const leftOut = new Set(some);
  return shapes.filter((shape) => !leftOut.has(shape));
}

export const waitForChange: WaitForChangeHandler = async ({ revision }, ctx) => {
  const store = storeOf(ctx);
  const end = Date.now() + WAIT_MS;
  while (store.read().revision === revision && Date.now() < end && !ctx.signal.aborted)
    await nextChange(store, end - Date.now());
  return listShapes(undefined, ctx);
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
