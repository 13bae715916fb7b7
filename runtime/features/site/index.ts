// The pages beside the endpoint: the docs site, and the author's static files.
import type { FlagSet } from "../../contract/flags.js";
import type { Core } from "../../core/core.js";
import type { HttpOptions, HttpStage } from "../../protocol/http/types.js";
import type { Plugin } from "../../protocol/http/plugin.js";
import { BUILD_PATH, type DevPlugin } from "../dev/index.js";

export interface SiteOptions {
  /** Show the manual of the served tools at `/docs`. */
  docs?: boolean;
  /** The same, for anyone who reaches the server, with no credentials. */
  publicDocs?: boolean;
}

export const siteFlags: FlagSet<SiteOptions> = {
  flags: [
    { name: "docs", help: "Show the manual of the served tools at /docs", needs: "http" },
    { name: "public-docs", help: "The same, for readers with no credentials", needs: "http" },
  ],
  read: (given) => ({ docs: given.has("docs"), publicDocs: given.has("public-docs") }),
};

type SiteParts = Pick<Core, "definition" | "catalog">;

/** It must come before the plug-ins that ask for credentials. */
export function publicSite(core: SiteParts, options: SiteOptions & HttpOptions, dev: DevPlugin | undefined): Plugin {
  return options.publicDocs
    ? { http: async (_opening, dispatcher) => ({ guarded: docs(core, options, dispatcher.isAuthenticated, dev) }) }
    : {};
}

export function site(core: SiteParts, options: SiteOptions & HttpOptions, dev: DevPlugin | undefined): Plugin {
  if (!options.docs && !core.definition.staticFiles) return {};
  return {
    async http(_opening, dispatcher) {
      const serveStatic = (await import("./static-files.js")).staticFiles(core.definition);
      const serveDocs = docs(core, options, dispatcher.isAuthenticated, dev);
      const servePages: HttpStage = (request, response, next) =>
        dev && request.path === BUILD_PATH
          ? import("./serve.js").then(({ serveBuild }) => serveBuild(core, response, dev.report))
          : serveDocs(request, response, () => serveStatic(request, response, next));
      return { guarded: options.docs ? servePages : serveStatic };
    },
  };
}

function docs(
  core: SiteParts,
  { publicDocs, publicUrl }: SiteOptions & HttpOptions,
  needsToken: boolean,
  dev: DevPlugin | undefined,
): HttpStage {
  // A build's report quotes the sources, so it is never among the public pages.
  return (request, response, next) =>
    /^\/docs(\/|$)/.test(request.path) && !(dev && request.path === BUILD_PATH)
      ? import("./serve.js").then(({ serveSite }) =>
          serveSite(core, request, response, { showsAll: publicDocs, publicUrl, needsToken, isDev: dev !== undefined }),
        )
      : next(request, response);
}
