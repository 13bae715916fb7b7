// `--compat`: schemas in the form that a family of hosts accepts.
import { UsageError } from "../../contract/errors.js";
import type { FlagSet } from "../../contract/flags.js";
import type { Core } from "../../core/core.js";
import type { Plugin } from "../../protocol/http/plugin.js";
import { COMPAT_PROFILES, type Compat } from "./profiles.js";

export interface CompatOptions {
  /** Publish schemas in the form that these hosts accept. */
  compat?: Compat;
}

export const compatFlags: FlagSet<CompatOptions> = {
  flags: [{ name: "compat", value: "HOSTS", help: "Publish schemas for portable, gemini or openai", needs: "serving" }],
  read: (given) => ({ compat: profileOf(given.last("compat")) }),
};

export function compat({ definition }: Pick<Core, "definition">, options: CompatOptions): Plugin {
  const profile = profileOf(options.compat);
  if (profile === undefined) return {};
  return {
    adaptTools: async (tools) => (await import("./adapt.js")).adaptTools(tools, profile, definition),
    stages: {
      input: async (_tool, module) => profile === "openai" && (await import("./adapt.js")).dropOptionalNulls(module),
    },
    // The schemas for Gemini have no keyword that asks a client for headers.
    mirrored: (expected) => (profile === "gemini" ? [] : expected),
  };
}

function profileOf(name: string | undefined): Compat | undefined {
  if (name === undefined || COMPAT_PROFILES.includes(name as Compat)) return name as Compat | undefined;
  throw new UsageError(`--compat is one of ${COMPAT_PROFILES.join(", ")}, not "${name}".`);
}
