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
  schemas: readonly SchemaObject[];
  taken: Int32Array;
}

export interface Compilation extends Disposable {
  /** Does what the second thread has not, and gives each schema's code. */
  finish(): Promise<string[]>;
}

/** The second thread begins at once, while the caller does other work. */
export function startCompiling(schemas: readonly SchemaObject[], usesThread: boolean): Compilation {
  const queue = { schemas, taken: new Int32Array(new SharedArrayBuffer(4)) };
  const thread = usesThread ? new Worker(THREAD, { workerData: queue, execArgv: [] }) : undefined;
  // If the thread fails, its share is done here, where the same fault has a better stack.
  const ofThread = thread && (once(thread, "message").catch(() => []) as Promise<[Map<number, string>?]>);
  return {
    async finish() {
      const own = compileShare(queue);
      const [others] = own.size < schemas.length ? await ofThread! : [];
      return schemas.map((schema, index) => own.get(index) ?? others?.get(index) ?? standaloneCode(schema));
    },
    [Symbol.dispose]: () => void thread?.terminate(),
  };
}

/** Takes from the queue until it is empty. Gives the code by each schema's index. */
export function compileShare({ schemas, taken }: WorkQueue): Map<number, string> {
  const codes = new Map<number, string>();
  for (let index = Atomics.add(taken, 0, 1); index < schemas.length; index = Atomics.add(taken, 0, 1))
    codes.set(index, standaloneCode(schemas[index]!));
  return codes;
}
