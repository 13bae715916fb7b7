// The flags of the sandbox. Its mechanism is in runtime/sandbox/, and is loaded only by a server that uses it.
import { errorMessage, UsageError } from "../../contract/errors.js";
import type { FlagSet } from "../../contract/flags.js";
import { lazy } from "../../contract/lazy.js";
import type { Plugin } from "../../protocol/http/plugin.js";
import type { ServerRoot } from "../../sandbox/roots.js";
import type { Sandbox, SandboxOptions, SandboxParts } from "../../sandbox/sandbox.js";

export type { SandboxOptions };

export const sandboxFlags: FlagSet<SandboxOptions> = {
  flags: [
    { name: "sandbox", help: "Confine every command, worker, isolated handler and stdio upstream" },
    { name: "sandbox-read", value: "DIR", help: "Let confined programs read here; may be repeated" },
    { name: "sandbox-write", value: "DIR", help: "Let confined programs write here; may be repeated" },
    { name: "sandbox-network", value: "allow|deny", help: "Overrule the hint open-world for them" },
  ],
  read: (given) => ({
    sandbox: given.has("sandbox"),
    sandboxRead: given.all("sandbox-read"),
    sandboxWrite: given.all("sandbox-write"),
    sandboxNetwork: given.last("sandbox-network") as SandboxOptions["sandboxNetwork"],
  }),
};

export interface SandboxPlugin extends Plugin {
  load?: () => Promise<Sandbox>;
  /** Rejects if the server must not start. */
  ready?: () => Promise<void>;
}

export function sandbox(core: SandboxParts, options: SandboxOptions, root: ServerRoot | undefined): SandboxPlugin {
  const { sandboxRead, sandboxWrite, sandboxNetwork } = options;
  if (![undefined, "allow", "deny"].includes(sandboxNetwork))
    throw new UsageError(`--sandbox-network takes allow or deny, not "${sandboxNetwork}".`);
  if (!options.sandbox && !isAskedFor(core)) {
    if (!sandboxRead?.length && !sandboxWrite?.length && !sandboxNetwork) return {};
    throw new UsageError("Nothing that this server runs is confined, so its --sandbox-… flags need --sandbox.");
  }
  const load = lazy(async () => new (await import("../../sandbox/sandbox.js")).Sandbox(core, options, root));
  // The command line and the SDK adapter have no start to refuse.
  if (options.sandbox) core.modules.before(async () => (await load()).checkSystem());
  const announce = async (): Promise<void> => (await load()).announce();
  return {
    load,
    ready: lazy(() => announce().catch((error: unknown) => Promise.reject(new UsageError(errorMessage(error))))),
    stages: { result: async () => (await load()).explainRefusals },
  };
}

function isAskedFor({ catalog, definition }: SandboxParts): boolean {
  for (const tool of catalog.tools.values()) if (tool.sandbox) return true;
  return definition.hasConfinedUpstream ?? definition.workers?.some((worker) => worker.sandbox) === true;
}
