// What the module of an isolated tool stands on, in the server and in the tool's own process.
import type { IsolatedModule } from "../backends/isolate/host.js";

export { isolated } from "../backends/isolate/index.js";

export function isolateEntry(module: IsolatedModule): () => Promise<void> {
  return async () => (await import("../backends/isolate/host.js")).host(module);
}
