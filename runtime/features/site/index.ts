// The pages beside the endpoint: the docs site, and the author's static files.
import type { FlagSet } from "../../contract/flags.js";
import type { Core } from "../../core/core.js";
import type { Plugin } from "../../protocol/http/plugin.js";

export interface SiteOptions {
  /** Show the manual of the served tools at `/docs`. */
  docs?: boolean;
}

export const siteFlags: FlagSet<SiteOptions> = {
  flags: [{ name: "docs", help: "Show the manual of the served tools at /docs", needs: "http" }],
  read: (given) => ({ docs: given.has("docs") }),
};

export function site(core: Pick<Core, "definition" | "catalog">, { docs }: SiteOptions, hasForms: boolean): Plugin {
  if (!docs && !core.definition.staticFiles) return {};
  return {
    async http() {
      const serveStatic = (await import("./static-files.js")).staticFiles(core.definition);
      return {
        guarded: (request, response, next) =>
          docs && /^\/docs(\/|$)/.test(request.path)
            ? import("./serve.js").then(({ serveSite }) => serveSite(core, request, response, hasForms))
            : serveStatic(request, response, next),
      };
    },
  };
}
