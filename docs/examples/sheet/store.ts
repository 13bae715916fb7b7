// The board's file. It is read at each use, so several processes can share it.
import { EventEmitter } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { ToolError } from "toolwright/runtime";
import type { Board, Config, Shape } from "./generated/types.js";
import { whileLocked } from "./lock.js";

export interface Stored extends Board {
  /** Ids are never used again, so an old one cannot reach a new shape. */
  lastId: number;
  /** What each of the latest deletions took, oldest first. */
  deletions?: Shape[][];
  /** The latest keys of `add_shape`, each with its shape's id. */
  keys?: [key: string, id: number][];
}

export class Store extends EventEmitter<{ change: [] }> {
  readonly #file: string;
  readonly #watcher: fs.FSWatcher;

  constructor(file: string) {
    super();
    this.setMaxListeners(0);
    this.#file = path.resolve(file);
    fs.mkdirSync(path.dirname(this.#file), { recursive: true });
    // Each write replaces the file, so it is the folder that must be watched.
    this.#watcher = fs.watch(path.dirname(this.#file), (_event, name) => {
      if (name === path.basename(this.#file)) this.emit("change");
    });
  }

  read(): Stored {
    if (!fs.existsSync(this.#file)) return { revision: 0, lastId: 0, shapes: [] };
    try {
      const board: Stored = JSON.parse(fs.readFileSync(this.#file, "utf8"));
      if (Array.isArray(board.shapes) && [board.revision, board.lastId].every(Number.isInteger)) return board;
      throw new Error("It holds something else");
    } catch (error) {
      const message = `${this.#file} cannot be read as a board, and is left as it is. ${(error as Error).message}`;
      throw new ToolError(message, { code: "bad-board" });
    }
  }

  /** Once this resolves, the change is on disk. A kill before then leaves the old board whole. */
  change<T>(edit: (board: Stored) => T): Promise<T> {
    return whileLocked(this.#file, () => {
      const board = this.read();
      const outcome = edit(board);
      board.revision++;
      fs.writeFileSync(`${this.#file}.draft`, JSON.stringify(board), { flush: true });
      fs.renameSync(`${this.#file}.draft`, this.#file);
      this.emit("change");
      return outcome;
    });
  }

  close(): void {
    this.#watcher.close();
  }
}

export default function setup({ file }: Config): { store: Store } {
  return { store: new Store(file) };
}
