// One server's sandbox: which processes are confined, to what policy, and in which root.
import fs from "node:fs";
import path from "node:path";
import type { SandboxGrants, ToolEntry, WorkerEntry } from "../contract/definition.js";
import { errorMessage, ToolError, UsageError } from "../contract/errors.js";
import { lazy } from "../contract/lazy.js";
import { allowedBeyond, policyFor, type SandboxPolicy } from "../contract/sandbox-policy.js";
import type { Core } from "../core/core.js";
import type { Call } from "../core/pipeline/call.js";
import type { Stage } from "../core/pipeline/stage.js";
import { bubblewrap } from "./bubblewrap.js";
import { clientFolders, findCallerRoot, type WorkspaceLimits } from "./call-workspaces.js";
import { type Area, Confinement, type Surroundings } from "./confinement.js";
import { holdsHome } from "./installations.js";
import { type Mechanism, unavailable } from "./mechanism.js";
import { isInside } from "./real-path.js";
import { explainRefusals } from "./refusals.js";
import type { ServerRoot } from "./roots.js";
import { seatbelt } from "./seatbelt.js";

export interface SandboxOptions {
  /** Confines every command, worker, isolated handler and stdio upstream, whatever its spec says. */
  sandbox?: boolean;
  /** Files and folders that every confined process may read. */
  sandboxRead?: readonly string[];
  /** Files, folders and Unix sockets that every confined process may write. */
  sandboxWrite?: readonly string[];
  /** Overrules the hint `open-world`. */
  sandboxNetwork?: "allow" | "deny";
}

export type SandboxParts = Pick<Core, "definition" | "catalog" | "settings" | "env" | "log" | "modules">;

export class Sandbox implements WorkspaceLimits {
  readonly explainRefusals: Stage;
  readonly #surroundings: Surroundings;
  readonly #latest = new WeakMap<Call, Confinement>();

  constructor(
    private readonly parts: SandboxParts,
    private readonly options: SandboxOptions,
    private readonly serverRoot: ServerRoot | undefined,
  ) {
    const env = { ...process.env, ...parts.env };
    this.#surroundings = {
      env,
      config: parts.settings.configFor(undefined),
      isReadOnly: parts.catalog.isReadOnly,
      read: existing("--sandbox-read", options.sandboxRead),
      write: existing("--sandbox-write", options.sandboxWrite),
      mechanism: lazy(() => mechanismFor(env.PATH, serverRoot?.path)),
    };
    this.explainRefusals = explainRefusals((call) => this.#latest.get(call), parts.log);
  }

  async checkSystem(): Promise<void> {
    await this.#surroundings.mechanism();
  }

  /** Tells the operator what is not confined. Under `--sandbox` it rejects if nothing can be. */
  async announce(): Promise<void> {
    const { catalog, log } = this.parts;
    await this.checkSystem().catch((error: unknown) => {
      if (this.options.sandbox) throw error;
      log.write("warn", "sandbox.unavailable", { message: errorMessage(error) });
    });
    const tools = [...catalog.tools.values()].filter((tool) => this.#isWanted(tool.sandbox) && !tool.hasProcess);
    if (tools.length > 0)
      log.write("warn", "sandbox.unconfined", {
        message: "The code of these tools runs inside the server, and is not confined.",
        tools: tools.map(({ name }) => name),
      });
  }

  /** For a process of the call's tool alone. Undefined if that is not confined. */
  policyOfTool({ kind, entry }: Call): SandboxPolicy | undefined {
    const tool = entry as ToolEntry;
    return this.#isWanted(tool.sandbox) ? this.#policy(kind === "tool" ? [tool] : []) : undefined;
  }

  /** For a worker or an upstream, which gets what those of its tools need that are served. */
  policyOfShared(own: SandboxGrants | undefined, usedBy: readonly string[] = []): SandboxPolicy | undefined {
    const served = usedBy.flatMap((name) => this.parts.catalog.tools.get(name) ?? []);
    return this.#isWanted(own) ? this.#policy(served, own) : undefined;
  }

  /** For a server that a handler connects to, and that the other tools of its group may then use. */
  policyOfGroup({ entry }: Call): SandboxPolicy | undefined {
    const tools = [...this.parts.catalog.tools.values()].filter((tool) =>
      entry.group === undefined ? tool === entry : tool.group === entry.group,
    );
    return tools.some((tool) => this.#isWanted(tool.sandbox)) || this.options.sandbox ? this.#policy(tools) : undefined;
  }

  /** A confined handler could otherwise have a worker do what it may not do itself. */
  async checkWorkerWithin(policy: SandboxPolicy, worker: WorkerEntry): Promise<void> {
    const own = this.policyOfShared(worker.sandbox, (await worker.load()).default.usedBy);
    const beyond = own && allowedBeyond(policy, own);
    if (beyond?.length === 0) return;
    const why = beyond ? `may ${beyond.join(" and ")}` : "is not";
    throw new ToolError(`This handler is confined, and cannot use the worker "${worker.name}", which ${why}.`, {
      code: "confined",
    });
  }

  /** In the root of the call's session. A process that all sessions share gets the server's, if there is one. */
  async confine(policy: SandboxPolicy, call: Call, isShared = false): Promise<Confinement> {
    const area = isShared && this.serverRoot ? this.#serverArea : await this.#areaOf(call);
    const confinement = new Confinement(this.#surroundings, policy, area);
    this.#latest.set(call, confinement);
    return confinement;
  }

  /** The call uses a process that an earlier one started. */
  noteUse(call: Call, confinement: Confinement | undefined): void {
    if (confinement) this.#latest.set(call, confinement);
  }

  /** For a process that starts before any call. */
  confineAhead(policy: SandboxPolicy, { hasWorkspace }: { hasWorkspace: boolean }): Confinement {
    return new Confinement(this.#surroundings, policy, hasWorkspace ? this.#serverArea : undefined);
  }

  async checkRoot(call: Call, root: string): Promise<void> {
    await this.#boundOf(call, root);
  }

  async checkWrite(call: Call, file: string): Promise<void> {
    const policy = this.policyOfTool(call);
    if (!policy || !new Confinement(this.#surroundings, policy, await this.#areaOf(call)).protects(file)) return;
    throw new ToolError(
      `The sandbox protects ${file}, since what is written there would later run outside it. A grant under "sandbox.write", or --sandbox-write, that names it lifts that.`,
      { code: "confined" },
    );
  }

  #isWanted(grants: SandboxGrants | undefined): boolean {
    return grants !== undefined || this.options.sandbox === true;
  }

  #policy(tools: readonly ToolEntry[], own?: SandboxGrants): SandboxPolicy {
    const policy = policyFor(tools, own);
    const { sandboxNetwork } = this.options;
    return sandboxNetwork ? { ...policy, network: sandboxNetwork === "allow" } : policy;
  }

  get #serverArea(): Area | undefined {
    return this.serverRoot && this.#area(this.serverRoot.path, this.serverRoot.path);
  }

  async #areaOf(call: Call): Promise<Area | undefined> {
    const { root } = call.session;
    if (root !== undefined) return this.#area(root, await this.#boundOf(call, root));
    if (this.serverRoot) return this.#serverArea;
    const given = (await findCallerRoot(call))?.path;
    return given === undefined ? undefined : this.#area(given, given);
  }

  /** Hosts start servers in `/` or the home folder without meaning to give it away. */
  #area(root: string, bound: string): Area | undefined {
    return this.serverRoot?.source !== "explicit" && holdsHome(root) ? undefined : { root, bound };
  }

  /** The folder of the operator's or the client's choice that holds a session's root. */
  async #boundOf(call: Call, root: string): Promise<string> {
    const { serverRoot } = this;
    if (serverRoot && isInside(serverRoot.path, root)) return serverRoot.path;
    const offered = serverRoot?.source === "explicit" ? [] : await clientFolders(call);
    const bounds = [serverRoot?.path ?? [], offered].flat().filter((folder) => !holdsHome(folder));
    const bound = bounds.find((folder) => isInside(folder, root));
    if (bound !== undefined) return bound;
    const remedy =
      bounds.length > 0
        ? `It must lie inside ${bounds.join(" or ")}.`
        : "The server must be started with --workspace DIR, or the client must offer roots.";
    throw new ToolError(`This server has a sandbox, so a session cannot choose ${root} as its root. ${remedy}`, {
      code: "outside-workspace",
    });
  }
}

async function mechanismFor(searchPath: string | undefined, workspace: string | undefined): Promise<Mechanism> {
  if (process.platform === "linux") return bubblewrap(searchPath, workspace);
  if (process.platform === "darwin") return seatbelt();
  throw unavailable("It has a sandbox only on Linux and macOS. On Windows, install WSL 2 and run the server there.");
}

function existing(flag: string, files: readonly string[] = []): string[] {
  const missing = files.find((file) => !fs.existsSync(file));
  if (missing !== undefined) throw new UsageError(`${flag}: "${missing}" does not exist.`);
  return files.map((file) => path.resolve(file));
}
