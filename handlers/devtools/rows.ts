// Joins the overlapping views of a list. Rows may have the same text, so their places tell them apart.
import type { ListView, Row } from "./in-page/list.in-page.js";

export function isSameRow(a: Row, b: Row, shift = 0): boolean {
  return a.text === b.text && Math.abs(a.left - b.left) < 2 && Math.abs(a.place + shift - b.place) < 2;
}

export class Rows {
  readonly texts: string[] = [];
  /** How often each text is in `texts`. */
  readonly #counts = new Map<string, number>();
  #last: ListView | undefined;
  /** Where in `texts` the rows of the last view are. */
  #indexes = new Map<Row, number>();

  has(text: string): boolean {
    return (this.#counts.get(text) ?? 0) > 0;
  }

  add(view: ListView): void {
    const last = this.#last;
    const joint = last && this.#joint(last, view);
    // From the joint on, the newer view is right: what stood there before may have been placeholders.
    if (joint) for (const text of this.texts.splice(joint.index)) this.#count(text, -1);
    // With no joint, the layout has moved or the views do not overlap. Places can be trusted only in the second case.
    const hasMoved = last !== undefined && last.height !== view.height;
    const end = hasMoved ? Infinity : (last?.rows.at(-1)?.place ?? -Infinity) + 2;
    const fresh = view.rows.filter(
      (row, position) => (joint ? position >= joint.position : row.place > end) || !this.has(row.text),
    );
    const indexes = new Map<Row, number>();
    for (const row of fresh) {
      indexes.set(row, this.texts.push(row.text) - 1);
      this.#count(row.text, 1);
    }
    if (indexes.size > 0) [this.#last, this.#indexes] = [view, indexes];
  }

  #count(text: string, change: number): void {
    this.#counts.set(text, (this.#counts.get(text) ?? 0) + change);
  }

  /** The last row that was in sight, and is still at its place or has moved by just what the list has grown. */
  #joint(last: ListView, view: ListView): { index: number; position: number } | undefined {
    const candidates = last.rows.filter((row) => row.isShown && this.#indexes.has(row)).reverse();
    for (const shift of [0, view.height - last.height]) {
      for (const row of candidates) {
        const position = view.rows.findIndex((other) => isSameRow(row, other, shift));
        if (position >= 0) return { index: this.#indexes.get(row)!, position };
      }
    }
    return undefined;
  }
}
