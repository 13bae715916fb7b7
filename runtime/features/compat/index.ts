// `--compat`: schemas and results in the form that a host takes whole to its model.
import type { ToolResult } from "../../contract/content.js";
import { UsageError } from "../../contract/errors.js";
import type { FlagSet } from "../../contract/flags.js";
import { lazy } from "../../contract/lazy.js";
import type { Core } from "../../core/core.js";
import type { Plugin } from "../../protocol/http/plugin.js";
import { COMPAT_PROFILES, type Compat } from "./profiles.js";

export interface CompatOptions {
  /** Give schemas and results the form that these hosts accept. */
  compat?: Compat;
}

export const compatFlags: FlagSet<CompatOptions> = {
  flags: [
    {
      name: "compat",
      value: "HOSTS",
      help: `Fit schemas and results to: ${COMPAT_PROFILES.join(", ")}`,
      needs: "serving",
    },
  ],
  read: (given) => ({ compat: profileOf(given.last("compat")) }),
};

export function compat({ definition }: Pick<Core, "definition">, options: CompatOptions): Plugin {
  const profile = profileOf(options.compat);
  if (profile === undefined) return {};
  const load = lazy(() => import("./adapt.js"));
  return {
    adaptTools: async (tools) => (await load()).adaptTools(tools, profile, definition),
    stages: {
      // Log lines and notices join a result at its very end.
      outer: /^(portable|openai)$/.test(profile)
        ? undefined
        : async (call, next) => {
            const reply = await next(call);
            if (call.kind !== "tool" || !("content" in reply)) return reply;
            return (await load()).adaptReply(reply as ToolResult, call.entry.name, profile, definition);
          },
      input: async (_tool, module) =>
        (profile === "openai" || profile === "gemini") && (await load()).adaptInput(module, profile),
    },
    // The schemas for Gemini have no keyword that asks a client for headers.
    mirrored: (expected) => (profile === "gemini" ? [] : expected),
  };
}

function profileOf(name: string | undefined): Compat | undefined {
  if (name === undefined || COMPAT_PROFILES.includes(name as Compat)) return name as Compat | undefined;
  throw new UsageError(`--compat is one of ${COMPAT_PROFILES.join(", ")}, not "${name}".`);
}
