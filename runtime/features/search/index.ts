// `--search`: three fixed tools in place of a large catalogue.
import type { FlagSet } from "../../contract/flags.js";
import { stringParam } from "../../protocol/messages.js";
import { argumentsOf, refuseCursor } from "../../protocol/methods.js";
import type { Plugin } from "../../protocol/http/plugin.js";
import type { CompatOptions } from "../compat/index.js";
import type { Reader } from "../results/index.js";

export interface SearchOptions {
  /** List three tools that find and call the others, in their place. */
  search?: boolean;
}

export const searchFlags: FlagSet<SearchOptions> = {
  flags: [{ name: "search", help: "List three tools that find and call the others", needs: "serving" }],
  read: (given) => ({ search: given.has("search") }),
};

export function search(options: SearchOptions & CompatOptions, reader: Reader | undefined): Plugin {
  if (!options.search) return {};
  return {
    methods: {
      async "tools/list"({ dispatcher }, params) {
        refuseCursor(params);
        const { searchTools } = await import("./search.js");
        return `"tools":${JSON.stringify(searchTools(dispatcher.parts.catalog, options.compat, reader))}`;
      },
      async "tools/call"(exchange, params, next) {
        const [name, given] = [stringParam(params, "name"), argumentsOf(params) ?? {}];
        const { resolveCall } = await import("./search.js");
        const step = await resolveCall(exchange.dispatcher.parts, exchange.principal, name, given, reader);
        return "name" in step ? next(exchange, { ...params, name: step.name, arguments: step.given }) : { ...step };
      },
    },
  };
}
