// The second thread of `startCompiling`. It sends each schema's code at once, so that only one thread holds it.
import { parentPort, workerData } from "node:worker_threads";
import type { SchemaObject } from "toolwright/internal/compiler";
import { standaloneCode } from "../model/ajv.js";
import { takeFrom, type WorkQueue } from "./validator-code.js";

const { schemas, taken } = workerData as WorkQueue;
for (const index of takeFrom(taken, schemas.length))
  parentPort!.postMessage([index, standaloneCode(JSON.parse(schemas[index]!) as SchemaObject)]);
