import { parentPort, workerData } from "node:worker_threads";
import { findMisfits } from "./checker.js";
import type { Request } from "./request.js";

parentPort!.postMessage(findMisfits(workerData as Request), []);
