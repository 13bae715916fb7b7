// Turns schemas into Ajv's code. That is the slowest part of a large build, so a second thread can share it.
import { once } from "node:events";
import path from "node:path";
import { Worker } from "node:worker_threads";
import type { SchemaObject } from "toolwright/internal/compiler";
import { standaloneCode } from "../model/ajv.js";
import { PACKAGE_ROOT } from "../shared/package-root.js";

const THREAD = path.join(PACKAGE_ROOT, "build/generator/emit/validator-thread.js");

/** What both threads work from. `taken` counts the schemas that either has begun. */
export interface WorkQueue {
  /** As JSON, which is smaller and quicker to copy than objects. */
  schemas: readonly string[];
  taken: Int32Array;
}

export interface Compilation extends Disposable {
  /** Does what the second thread has not, and gives each schema's code. */
  finish(): Promise<string[]>;
}

/** The second thread begins at once, while the caller does other work. */
export function startCompiling(schemas: readonly SchemaObject[], usesThread: boolean): Compilation {
  const taken = new Int32Array(new SharedArrayBuffer(4));
  const codes = new Map<number, string>();
  const queueOf = (): WorkQueue => ({ schemas: schemas.map((schema) => JSON.stringify(schema)), taken });
  const thread = usesThread ? new Worker(THREAD, { workerData: queueOf(), execArgv: [] }) : undefined;
  thread?.on("message", ([index, code]: [number, string]) => codes.set(index, code));
  // If the thread fails, the rest of its share is done here, where the same fault has a better stack.
  const ended = thread && once(thread, "exit").catch(() => {});
  return {
    async finish() {
      for (const index of takeFrom(taken, schemas.length)) codes.set(index, standaloneCode(schemas[index]!));
      if (codes.size < schemas.length) await ended;
      return schemas.map((schema, index) => codes.get(index) ?? standaloneCode(schema));
    },
    [Symbol.dispose]: () => void thread?.terminate(),
  };
}

/** The indexes that this thread gets, until the queue is empty. */
export function* takeFrom(taken: Int32Array, count: number): Generator<number> {
  for (let index = Atomics.add(taken, 0, 1); index < count; index = Atomics.add(taken, 0, 1)) yield index;
}
