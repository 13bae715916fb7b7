// The `sandbox` keys, and from them and the hints, the policy of each process.
import { type ListedPolicy, policyFor, type SandboxGrants, uniteGrants } from "toolwright/internal/compiler";
import type { SandboxSpec } from "../spec/format.js";
import type { Located, Mapping } from "../spec/located.js";
import type { Group, Model, Tool, Upstream, Worker } from "./model.js";
import { PlaceholderReader } from "./placeholders.js";
import type { Scope } from "./scope.js";
import { withRequired } from "./served.js";

type Shared = Worker | Upstream;

/** Fills in `sandbox`, `usedBy` and `policies`, once all tools, workers and upstreams have been read. */
export function settleSandboxes(model: Model, scopes: readonly Scope[]): void {
  const scopeOf = (owner: string | undefined): Scope => scopes.find((scope) => scope.owner === owner)!;
  const ofServer = new Map(scopes.map((scope) => [scope.owner, readGrants(scope, serverKey(scope))]));
  const ofGroup = new Map(model.groups.map((each) => [each, readGrants(scopeOf(each.owner), each.at.at("sandbox"))]));
  /** The nearest key says whether, and grants add up. */
  const settle = (scope: Scope, at: Located, group?: Group): SandboxGrants | undefined => {
    const own = readGrants(scope, at.at("sandbox"));
    const stated = [own, group && ofGroup.get(group), ofServer.get(scope.owner), ofServer.get(undefined)];
    if (!stated.find((each) => each !== undefined)) return undefined;
    return briefly(uniteGrants(stated.map((each) => each || undefined)));
  };

  for (const tool of model.tools) {
    const sandbox = settle(scopeOf(tool.owner), tool.at, tool.group);
    if (sandbox) tool.sandbox = sandbox;
  }
  const users = new Map<Shared, Tool[]>();
  for (const scope of scopes) {
    const tools =
      scope.workers.size + scope.upstreams.size > 0 ? model.tools.filter((each) => each.owner === scope.owner) : [];
    for (const shared of [...scope.workers.values(), ...scope.upstreams.values()]) {
      const direct = tools.filter((tool) => backendProcess(scope, tool) === shared);
      const isWorker = "rules" in shared;
      if (!isWorker && shared.url) {
        refuseOwnKey(scope, shared.at, 'An upstream with a "url"');
        continue;
      }
      users.set(shared, [...direct, ...(isWorker ? handlersOf(model, shared, tools, direct) : [])]);
      shared.usedBy = users.get(shared)!.map(({ name }) => name);
      shared.sandbox = settle(scope, shared.at, isWorker ? shared.group : undefined);
      if (direct.some((tool) => tool.sandbox)) shared.sandbox ??= {};
      if (shared.sandbox) for (const tool of direct) tool.sandbox ??= {};
    }
  }

  const policies = new Map(Array.from(users, ([shared, tools]) => [shared, policyFor(tools, shared.sandbox)]));
  const confinedWorkers = model.workers.filter((worker) => worker.sandbox);
  for (const tool of model.tools) {
    const { backend } = tool;
    const shared = backendProcess(scopeOf(tool.owner), tool);
    const isApart = backend.kind === "code" ? backend.isolatedMemoryMb !== undefined : backendName(tool) === "command";
    if (isApart || (shared && users.has(shared))) tool.hasProcess = true;
    else if (backend.kind !== "code" && (shared || !/^(worker|upstream)$/.test(backendName(tool) ?? "")))
      refuseOwnKey(scopeOf(tool.owner), tool.at, "This tool");
    const called = confinedWorkers.filter((worker) => worker !== shared && users.get(worker)!.includes(tool));
    const listed: ListedPolicy[] = [
      ...(tool.sandbox && tool.hasProcess ? [shared ? policies.get(shared)! : policyFor([tool])] : []),
      ...called.map((worker) => ({ worker: worker.name, ...policies.get(worker)! })),
    ];
    if (tool.sandbox || listed.length > 0) tool.policies = listed;
  }
}

function backendName({ backend }: Tool): string | undefined {
  return backend.kind === "planned" ? backend.name : undefined;
}

function backendProcess({ workers, upstreams }: Scope, tool: Tool): Shared | undefined {
  const name = backendName(tool);
  if (name !== "worker" && name !== "upstream") return undefined;
  const written = tool.at.at(name).value as string;
  return name === "worker" ? workers.get(written) : upstreams.get(written.split("/")[0]!);
}

/** Which handlers call a worker is not written down, so its group stands for them. */
function handlersOf({ groups }: Model, { group }: Worker, tools: readonly Tool[], direct: readonly Tool[]): Tool[] {
  const handlers = tools.filter(({ backend }) => backend.kind === "code");
  if (!group) return direct.length > 0 ? [] : handlers;
  const near = groups.filter(({ name }) => withRequired(groups, [name]).has(group.name));
  return handlers.filter((tool) => tool.group && near.includes(tool.group));
}

function refuseOwnKey({ build }: Scope, at: Located, subject: string): void {
  if (at.at("sandbox").value)
    build.diagnostics.error(
      at.at("sandbox").key,
      "clashing-keys",
      `${subject} starts no process for "sandbox" to confine.`,
    );
}

function serverKey({ specs }: Scope): Located | undefined {
  return specs.documents.map((document) => document.at("server", "sandbox")).find(({ value }) => value !== undefined);
}

function readGrants(scope: Scope, written: Located | undefined): SandboxGrants | false | undefined {
  if (written?.value === undefined) return undefined;
  if (typeof written.value === "boolean") return written.value && {};
  const node = written as Located<Mapping<SandboxSpec>>;
  const paths = (key: "read" | "write"): string[] =>
    (node.get(key)?.items() ?? []).flatMap((each) => readPath(scope, each));
  return {
    read: paths("read"),
    write: paths("write"),
    env: node
      .get("env")
      ?.items()
      .map(({ value }) => value),
  };
}

/** Settings get the names that the server knows them by, since a process may have grants from several packages. */
function readPath(scope: Scope, written: Located<string>): string[] {
  const { build, fixed, settings, specs } = scope;
  const parts = new PlaceholderReader(scope).text(written).map((part) => {
    if (typeof part === "string" ? /\{[\w-]+\}/.test(part) : !("setting" in part)) {
      const message = "A grant may name only settings, so that no caller can choose it.";
      build.diagnostics.error(written, "bad-placeholder", message);
    }
    if (typeof part === "string" || !("setting" in part)) return typeof part === "string" ? part : "";
    if (settings.get(part.setting)?.secret)
      build.diagnostics.error(
        written,
        "bad-setting",
        `"${part.setting}" is a secret, and a grant is shown to callers.`,
      );
    return Object.hasOwn(fixed, part.setting) ? String(fixed[part.setting]) : `{config.${specs.prefix}${part.setting}}`;
  });
  return parts.join("") ? [parts.join("")] : [];
}

function briefly(grants: Required<SandboxGrants>): SandboxGrants {
  return Object.fromEntries(Object.entries(grants).filter(([, list]) => list.length > 0));
}
