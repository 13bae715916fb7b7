// A server behind `toolwright dev`, which holds the clients and passes on what they send.
import type { DevServer } from "./server.js";

export { BUILD_PATH, type DevPlugin } from "./messages.js";

/** The variable alone does nothing: it must name the parent, and that must have opened a channel to this process. */
export async function devServer(): Promise<DevServer | undefined> {
  if (!process.send || process.env.TOOLWRIGHT_DEV !== String(process.ppid)) return undefined;
  return new (await import("./server.js")).DevServer();
}
