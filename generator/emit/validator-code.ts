// Turns schemas into Ajv's code. That is the slowest part of a large build, so a second thread can share it.
import { once } from "node:events";
import path from "node:path";
import { Worker } from "node:worker_threads";
import type { SchemaObject } from "toolwright/internal/compiler";
import { standaloneCode } from "../model/ajv.js";
import { PACKAGE_ROOT } from "../shared/package-root.js";

const THREAD = path.join(PACKAGE_ROOT, "build/generator/emit/validator-thread.js");

/** What both threads work from. `taken` counts the schemas that either has begun. */
export interface Pile {
  schemas: readonly SchemaObject[];
  taken: Int32Array;
}

/** With a thread, this one joins in only once the caller has run out of other work. */
export async function validatorCode(schemas: readonly SchemaObject[], usesThread: boolean): Promise<string[]> {
  if (!usesThread) return schemas.map((schema) => standaloneCode(schema));
  const pile = { schemas, taken: new Int32Array(new SharedArrayBuffer(4)) };
  const thread = new Worker(THREAD, { workerData: pile, execArgv: [] });
  // If the thread fails, its share is done here, where the same fault has a better stack.
  const ofThread = once(thread, "message").catch(() => [new Map()]) as Promise<[Map<number, string>]>;
  try {
    await Promise.resolve();
    const own = compileShare(pile);
    const [others] = own.size < schemas.length ? await ofThread : [];
    return schemas.map((schema, index) => own.get(index) ?? others?.get(index) ?? standaloneCode(schema));
  } finally {
    void thread.terminate();
  }
}

/** Takes from the pile until it is empty. Gives the code by each schema's index. */
export function compileShare({ schemas, taken }: Pile): Map<number, string> {
  const codes = new Map<number, string>();
  for (let index = Atomics.add(taken, 0, 1); index < schemas.length; index = Atomics.add(taken, 0, 1))
    codes.set(index, standaloneCode(schemas[index]!));
  return codes;
}
