// The second thread of `validatorCode`.
import { parentPort, workerData } from "node:worker_threads";
import { compileShare, type Pile } from "./validator-code.js";

parentPort!.postMessage(compileShare(workerData as Pile));
