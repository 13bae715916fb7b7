// `ctx.workspace`, and the ways in which its root is chosen.
import { isToolError } from "../../contract/errors.js";
import type { FlagSet } from "../../contract/flags.js";
import type { JsonObject } from "../../contract/json.js";
import { lazy } from "../../contract/lazy.js";
import type { Core } from "../../core/core.js";
import { invalidParams, stringParam } from "../../protocol/messages.js";
import type { Plugin } from "../../protocol/http/plugin.js";
import type { CallWorkspaces, WorkspaceLimits } from "../../sandbox/call-workspaces.js";
import { namedRoots, pathOfUri, type ServerRoot, serverRoot, sessionRoot } from "../../sandbox/roots.js";

export interface WorkspaceOptions {
  /** The workspace root. No session can move outside it. */
  workspace?: string;
}

export const workspaceFlags: FlagSet<WorkspaceOptions> = {
  flags: [{ name: "workspace", value: "DIR", help: "The workspace root; no session can move outside it" }],
  read: (given) => ({ workspace: given.last("workspace") }),
};

export interface WorkspacePlugin extends Plugin {
  root: ServerRoot | undefined;
  load: () => Promise<CallWorkspaces>;
}

export function workspace(
  core: Pick<Core, "catalog" | "env">,
  options: WorkspaceOptions,
  limits: () => Promise<WorkspaceLimits | undefined>,
): WorkspacePlugin {
  const root = serverRoot(options.workspace, core.env.MCP_PROJECT_ROOT);
  const load = lazy(
    async () => new (await import("../../sandbox/call-workspaces.js")).CallWorkspaces(core, root, await limits()),
  );
  return {
    root,
    load,
    async context() {
      const workspaces = await load();
      return { workspace: (call) => workspaces.of(call) };
    },
    methods: {
      initialize(exchange, params, next) {
        const { session, connection } = exchange;
        if (session && !connection.capabilities && (params.rootPath || params.rootUri))
          namedRoots.set(session, (session.root = namedRoot(params, root)));
        return next(exchange, params);
      },
    },
  };
}

/** Some clients name their folder in `initialize`, as they would to a language server. */
function namedRoot(params: JsonObject, root: ServerRoot | undefined): string {
  const folder = params.rootPath ? stringParam(params, "rootPath") : pathOfUri(stringParam(params, "rootUri"));
  if (folder === undefined) throw invalidParams('"rootUri" must be a local file: URI.');
  try {
    return sessionRoot(folder, root);
  } catch (error) {
    throw isToolError(error) ? invalidParams(error.message) : error;
  }
}
