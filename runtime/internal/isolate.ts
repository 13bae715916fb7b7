// What the module of an isolated tool stands on, in the server and in the tool's own process.
import type { IsolatedModule } from "../backends/isolate/host.js";

export { isolated } from "../backends/isolate/index.js";

export function isolateEntry(module: IsolatedModule): (memoryMb: number) => Promise<void> {
  return async (memoryMb) => (await import("../backends/isolate/host.js")).host(module, memoryMb);
}
