// The workspace as each call sees it.
import { plainText } from "../contract/content.js";
import type { Call } from "../core/pipeline/call.js";
import type { Catalog } from "../core/catalog.js";
import type { Core } from "../core/core.js";
import type { PathGuard } from "../core/pipeline/guards.js";
import type { Secrets } from "../core/secrets.js";
import { realPath } from "./real-path.js";
import { namedRoots, pathOfUri, type Root, realFolder, type ServerRoot } from "./roots.js";
import { ReadOnlyWorkspace, Workspace, type WorkspaceHost } from "./workspace.js";

/** What a sandbox adds to the workspace's own guards. */
export interface WorkspaceLimits {
  checkRoot(call: Call, root: string): Promise<void>;
  checkWrite(call: Call, file: string): Promise<void>;
}

export class CallWorkspaces {
  readonly #own = new WeakMap<Call, ReadOnlyWorkspace>();

  constructor(
    private readonly core: Pick<Core, "catalog">,
    private readonly serverRoot: ServerRoot | undefined,
    private readonly limits?: WorkspaceLimits,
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

  #hostOf(call: Call): WorkspaceHost {
    return {
      get session() {
        return call.session;
      },
      serverRoot: this.serverRoot,
      maxPathLength: call.limits.maxPathLength,
      secrets: { isMaskedCopy: (data, readOld) => isMaskedCopy(call, data, readOld) },
      notify: (notice) => notify(call, notice),
      checkRoot: (root) => this.limits?.checkRoot(call, root),
      checkWrite: (file) => this.limits?.checkWrite(call, file),
      callerRoot: () => findCallerRoot(call),
      rootAdvice: () => rootAdvice(call, this.core.catalog),
      throwIfEnded: () => call.throwIfEnded(),
    };
  }
}

export async function isMaskedCopy(call: Call, ...copy: Parameters<Secrets["isMaskedCopy"]>): Promise<boolean> {
  for (const secrets of [call.secrets, ...(call.session.maskedSecrets ?? [])])
    if (await secrets.isMaskedCopy(...copy)) return true;
  return false;
}

export function notify(call: Call, notice: string): void {
  call.onEnd((result) => result?.content.push(plainText(notice)));
}

/** All the folders that the client itself has named. */
export async function clientFolders({ caller, questions, session }: Call): Promise<string[]> {
  const named = namedRoots.get(session) ?? caller.folder;
  const offered = named === undefined && caller.supports("roots") ? await questions.roots() : [];
  const folders = [named ?? [], offered.flatMap((root) => pathOfUri(root.uri) ?? [])].flat();
  return Promise.all(folders.map((folder) => realPath(folder)));
}

export async function findCallerRoot(call: Call): Promise<Root | undefined> {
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
