import { spawnStarted } from "../../pool/owned-process.js";
import type { UpstreamTarget } from "./connect.js";
import { Upstream, type UpstreamTool } from "./upstream.js";

type Listed = { name: string; title?: string; description?: string };

export interface ServerDescription {
  server?: { name: string; version?: string; title?: string };
  instructions?: string;
  tools: UpstreamTool[];
  /** Templates too. */
  resources: (Listed & { uri?: string; uriTemplate?: string; mimeType?: string })[];
  prompts: (Listed & { arguments?: (Listed & { required?: boolean })[] })[];
  /** On lists that it would not give. */
  notes?: string[];
}

/** Connects, lists and disconnects, with no server of our own. */
export async function describeServer(target: UpstreamTarget): Promise<ServerDescription> {
  const parent = { env: process.env, definition: { settings: [] } };
  const upstream = new Upstream("The server", target, (command, options) => spawnStarted(parent, command, options));
  try {
    const tools = await upstream.tools();
    const { server, instructions } = await upstream.info();
    const notes: string[] = [];
    const list = async (kind: Parameters<Upstream["list"]>[0]): Promise<Listed[]> =>
      (await upstream.list(kind).catch((error: Error) => {
        notes.push(`Its ${kind.replace("T", " t")} are left out. ${error.message}`);
        return [];
      })) as Listed[];
    const resources = [...(await list("resources")), ...(await list("resourceTemplates"))];
    return { server, instructions, tools, resources, prompts: await list("prompts"), notes };
  } finally {
    await upstream.close();
  }
}
