import { spawnStarted } from "../../pool/owned-process.js";
import type { UpstreamTarget } from "./connect.js";
import { Upstream, type UpstreamTool } from "./upstream.js";

/** Connects, lists and disconnects, with no server of our own. */
export async function listTools(
  target: UpstreamTarget,
): Promise<{ tools: UpstreamTool[]; serverName: string | undefined }> {
  const parent = { env: process.env, definition: { settings: [] } };
  const upstream = new Upstream("The server", target, (command, options) => spawnStarted(parent, command, options));
  try {
    return { tools: await upstream.tools(), serverName: await upstream.serverName() };
  } finally {
    await upstream.close();
  }
}
