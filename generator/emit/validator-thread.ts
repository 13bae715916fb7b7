// The second thread of `startCompiling`.
import { parentPort, workerData } from "node:worker_threads";
import { compileShare, type WorkQueue } from "./validator-code.js";

parentPort!.postMessage(compileShare(workerData as WorkQueue));
