// The docs site at /docs, cut down to what this server serves.
import type { IncomingMessage, ServerResponse } from "node:http";
import { isHidden } from "../../contract/definition.js";
import type { Engine } from "../../core/engine.js";
import { refuse } from "../../transports/http/respond.js";
import { siteFiles } from "./files.js";
import { contentPolicy } from "./layout.js";
import type { CatalogEntry, CatalogTool, Serving, SiteCatalog } from "./site.js";

type Allows = (entry: { scopes?: readonly string[] }) => boolean;

const MEDIA_TYPES = new Map([
  ["html", "text/html"],
  ["css", "text/css"],
  ["js", "text/javascript"],
]);

/** `allows` leaves out the entries that this caller may not use. */
export async function serveSite(
  engine: Engine,
  path: string,
  request: IncomingMessage,
  response: ServerResponse,
  allows: Allows = () => true,
): Promise<unknown> {
  if (request.method !== "GET" && request.method !== "HEAD") {
    response.setHeader("allow", "GET, HEAD");
    return refuse(response, 405, "This is a page. MCP is served at /mcp.");
  }
  // Links are relative, this one too, so that the site works wherever a proxy or a framework mounts it.
  if (path === "/docs") return response.writeHead(308, { location: "docs/" }).end();
  const serving: Serving = {
    url: endpointOf(request, path),
    needsToken: request.headers.authorization !== undefined,
    hasForms: engine.env.TOOLWRIGHT_DEV === "1",
  };
  const [catalog, assets] = await Promise.all([servedCatalog(engine, allows), engine.definition.siteAssets()]);
  const name = path.slice("/docs/".length) || "index.html";
  const body = siteFiles(catalog, assets.default, serving).get(name)?.();
  if (body === undefined) return refuse(response, 404, "This server has no such page. Its manual starts at /docs/.");
  response.writeHead(200, {
    "content-type": `${MEDIA_TYPES.get(name.split(".").at(-1)!) ?? "text/plain"}; charset=utf-8`,
    "content-length": Buffer.byteLength(body),
    "content-security-policy": `${contentPolicy({ serving })}; frame-ancestors 'none'`,
    "cache-control": "private, no-cache",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
  });
  return response.end(body);
}

/** The address of /mcp as this reader reaches it. */
function endpointOf(request: IncomingMessage & { originalUrl?: string }, path: string): string {
  const { host = "", "x-forwarded-proto": forwarded } = request.headers;
  const scheme = forwarded === "https" || "encrypted" in request.socket ? "https" : "http";
  const [whole = ""] = (request.originalUrl ?? path).split("?", 1);
  const place = host + (whole.endsWith(path) ? whole.slice(0, -path.length) : "");
  return `${scheme}://${/^[\w.:[\]/~%-]+$/.test(place) ? place : "HOST"}/mcp`;
}

async function servedCatalog({ definition, catalog }: Engine, allows: Allows): Promise<SiteCatalog> {
  const whole = (await definition.catalog()).default as SiteCatalog;
  const isOn = ({ group }: { group?: string }): boolean => group === undefined || catalog.groups.has(group);
  const isShown = (entry: CatalogEntry): boolean => isOn(entry) && !isHidden(entry) && allows(entry);
  const variants = new Map(
    catalog.isReadOnly ? Object.entries((await definition.listing()).default.readOnlyTools) : [],
  );
  const tools = whole.tools
    .filter((tool) => catalog.tools.has(tool.name) && isShown(tool))
    .map((tool) => (variants.has(tool.name) ? asReadOnly(tool, variants.get(tool.name)!) : tool));
  const resources = whole.resources.filter(isShown);
  const prompts = whole.prompts.filter(isShown);
  const inUse = new Set([undefined, ...[...tools, ...resources, ...prompts].map(({ group }) => group)]);
  const groups = whole.groups
    .filter(({ name }) => inUse.has(name))
    .map((group) => ({ ...group, enabled: true, requires: group.requires.filter((name) => inUse.has(name)) }));
  const settings = whole.settings.filter(({ group }) => inUse.has(group));
  return { ...whole, groups, settings, tools, resources, prompts };
}

/** `--read-only` takes the `outputFile` argument away. */
function asReadOnly(tool: CatalogTool, listing: string): CatalogTool {
  const examples = tool.examples?.filter(({ input }) => input?.outputFile === undefined);
  return { ...tool, ...(JSON.parse(listing) as object), examples };
}
