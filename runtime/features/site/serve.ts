// The docs site at /docs, cut down to what this server serves.

import { createHash } from "node:crypto";
import { isHidden } from "../../contract/definition.js";
import type { Principal } from "../../contract/principal.js";
import type { Core } from "../../core/core.js";
import { mayUse } from "../../core/scopes.js";
import type { HttpRequest, HttpResponse } from "../../protocol/http/types.js";
import { endpointPathOf, originOf, publicEndpoint } from "../../protocol/http/address.js";
import { sendJson } from "../../protocol/http/respond.js";
import type { BuildReport } from "../dev/messages.js";
import { missingPage, siteFiles } from "./files.js";
import { contentPolicy } from "./layout.js";
import type { CatalogEntry, CatalogTool, Serving, SiteCatalog } from "./site.js";

import { isReading, refuseMethod } from "./static-files.js";

const MEDIA_TYPES = new Map([
  ["html", "text/html"],
  ["css", "text/css"],
  ["js", "text/javascript"],
]);

export async function serveSite(
  core: Pick<Core, "definition" | "catalog">,
  request: HttpRequest,
  response: HttpResponse,
  {
    showsAll,
    publicUrl,
    needsToken = false,
    isDev = false,
  }: { showsAll?: boolean; publicUrl?: string; needsToken?: boolean; isDev?: boolean } = {},
): Promise<void> {
  const { path } = request;
  const principal = showsAll ? { ...request.principal, scopes: core.catalog.scopes } : request.principal;
  if (!isReading(request)) return refuseMethod(response);
  // Links are relative, this one too, so that the site works wherever a proxy or a framework mounts it.
  if (path === "/docs") return response.send(308, { location: "docs/" });
  const serving: Serving = {
    url: publicUrl === undefined ? originOf(request) + endpointPathOf(request) : publicEndpoint(publicUrl).href,
    needsToken: needsToken && !core.definition.authenticate,
    hasOwnSignIn: core.definition.authenticate !== undefined,
    build: isDev ? await buildOf(core) : undefined,
  };
  const [catalog, assets] = await Promise.all([servedCatalog(core, principal), core.definition.siteAssets()]);
  const name = path.slice("/docs/".length) || "index.html";
  const body = siteFiles(catalog, assets.default, serving).get(name)?.();
  const extension = body === undefined ? "html" : name.split(".").at(-1)!;
  const headers = {
    "content-type": `${MEDIA_TYPES.get(extension) ?? "text/plain"}; charset=utf-8`,

    "content-security-policy": `${contentPolicy({ serving })}; frame-ancestors 'none'`,
    "cache-control": "private, no-cache",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
  };
  response.send(body === undefined ? 404 : 200, headers, body ?? missingPage(catalog, serving, name));
}

export async function serveBuild(
  core: Pick<Core, "definition">,
  response: HttpResponse,
  report?: BuildReport,
): Promise<void> {
  response.setHeader("cache-control", "no-store");
  sendJson(response, 200, JSON.stringify({ build: await buildOf(core), ...report }));
}

/** A server under `dev` has its process to itself. */
let build: string | undefined;

/** An edit to a handler alone changes no page, and so leaves this as it is. */
async function buildOf({ definition }: Pick<Core, "definition">): Promise<string> {
  const { default: catalog } = await definition.catalog();
  return (build ??= createHash("sha256").update(JSON.stringify(catalog)).digest("hex").slice(0, 16));
}

async function servedCatalog(
  { definition, catalog }: Pick<Core, "definition" | "catalog">,
  principal: Principal,
): Promise<SiteCatalog> {
  const whole = (await definition.catalog()).default as SiteCatalog;

  const isShown = (entry: CatalogEntry): boolean =>
    catalog.isInServedGroup(entry) && !isHidden(entry) && mayUse(principal, entry);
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
