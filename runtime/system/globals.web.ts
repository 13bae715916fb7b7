// The globals of Node's that the runtime uses, for the bundle that runs elsewhere.
export { Buffer } from "buffer/index.js";

export function setImmediate(work: () => void): void {
  setTimeout(work, 0);
}
