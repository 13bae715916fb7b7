import type { Client } from "@modelcontextprotocol/client";
import { spawnStarted } from "../../pool/owned-process.js";
import type { UpstreamTarget } from "./connect.js";
import { READ, Upstream, type UpstreamTool } from "./upstream.js";

const METHOD_NOT_FOUND = -32601;

interface Listed {
  name: string;
  title?: string;
  description?: string;
}

export interface ServerDescription {
  server?: { name: string; version?: string; title?: string };
  instructions?: string;
  tools: UpstreamTool[];
  /** Templates too. */
  resources: (Listed & { uri?: string; uriTemplate?: string; mimeType?: string })[];
  prompts: (Listed & { arguments?: (Listed & { required?: boolean })[] })[];
}

/** Connects, lists and disconnects, with no server of our own. */
export async function describeServer(target: UpstreamTarget, withLookups: boolean): Promise<ServerDescription> {
  const parent = { env: process.env, definition: { settings: [] } };
  const upstream = new Upstream("The server", target, (command, options) => spawnStarted(parent, command, options));
  try {
    const tools = await upstream.tools();
    return await upstream[READ](async (client) => ({
      server: client.getServerVersion(),
      instructions: client.getInstructions(),
      tools,
      ...(withLookups ? await lookupsOf(client) : { resources: [], prompts: [] }),
    }));
  } finally {
    await upstream.close();
  }
}

async function lookupsOf(client: Client): Promise<Pick<ServerDescription, "resources" | "prompts">> {
  const offers = client.getServerCapabilities() ?? {};
  // One capability stands for two lists, and many servers have only one of them.
  const unlessAbsent = (error: { code?: unknown }): undefined => {
    if (error.code !== METHOD_NOT_FOUND) throw error;
  };
  const plain = offers.resources && (await client.listResources().catch(unlessAbsent));
  const templates = offers.resources && (await client.listResourceTemplates().catch(unlessAbsent));
  const prompts = offers.prompts && (await client.listPrompts().catch(unlessAbsent));
  return {
    resources: [...(plain?.resources ?? []), ...(templates?.resourceTemplates ?? [])],
    prompts: prompts?.prompts ?? [],
  };
}
