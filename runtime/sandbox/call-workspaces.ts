// The workspace as each call sees it.
import { plainText } from "../contract/content.js";
import type { Call } from "../core/pipeline/call.js";
import type { Catalog } from "../core/catalog.js";
import type { Core } from "../core/core.js";
import type { PathGuard } from "../core/pipeline/guards.js";
import type { Secrets } from "../core/secrets.js";
import { pathOfUri, type Root, realFolder, type ServerRoot } from "./roots.js";
import { ReadOnlyWorkspace, Workspace, type WorkspaceHost } from "./workspace.js";

export class CallWorkspaces {
  readonly #own = new WeakMap<Call, ReadOnlyWorkspace>();

  constructor(
    private readonly core: Pick<Core, "catalog" | "secrets">,
    private readonly serverRoot: ServerRoot | undefined,
  ) {}

  readonly guardPaths: PathGuard = (call) => {
    const workspace = this.writable(call);
    return (file, access) => (access === "write" ? workspace.resolveForWrite(file) : workspace.resolve(file));
  };

  /** `ctx.workspace`, which can write only if the hints allow it. */
  of(call: Call): ReadOnlyWorkspace {
    if (!this.#own.has(call))
      this.#own.set(call, call.mayWrite ? this.writable(call) : new ReadOnlyWorkspace(this.#hostOf(call)));
    return this.#own.get(call)!;
  }

  writable(call: Call): Workspace {
    return new Workspace(this.#hostOf(call));
  }

  async #isMaskedCopy(call: Call, ...copy: Parameters<Secrets["isMaskedCopy"]>): Promise<boolean> {
    for (const secrets of [this.core.secrets, ...(call.session.maskedSecrets ?? [])])
      if (await secrets.isMaskedCopy(...copy)) return true;
    return false;
  }

  #hostOf(call: Call): WorkspaceHost {
    return {
      get session() {
        return call.session;
      },
      serverRoot: this.serverRoot,
      secrets: { isMaskedCopy: (data, readOld) => this.#isMaskedCopy(call, data, readOld) },
      notify: (notice) => call.onEnd((result) => result?.content.push(plainText(notice))),
      callerRoot: () => callerRoot(call),
      rootAdvice: () => rootAdvice(call, this.core.catalog),
      throwIfEnded: () => call.throwIfEnded(),
    };
  }
}

async function callerRoot(call: Call): Promise<Root | undefined> {
  if (call.caller.folder !== undefined) return { path: realFolder(call.caller.folder), source: "cwd" };
  if (!call.caller.supports("roots")) return undefined;
  const folder = (await call.questions.roots()).map((root) => pathOfUri(root.uri)).find(Boolean);
  return folder === undefined ? undefined : { path: realFolder(folder), source: "client" };
}

function rootAdvice({ caller, entry }: Call, catalog: Catalog): string {
  const canUseSession = caller.session !== undefined || catalog.isStateful(catalog.tools.get(entry.name) ?? {});
  const [opener] = canUseSession ? catalog.sessionOpeners : [];
  const byOperator = "the server can be started with --workspace DIR or MCP_PROJECT_ROOT.";
  if (opener === undefined) return `The client can offer roots, or ${byOperator}`;
  const handle = caller.session ? "" : ' and pass the "session" that it returns to later calls';
  return `Call ${opener} first${handle}. Or ${byOperator}`;
}
