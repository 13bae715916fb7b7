// What a confined process may do. The compiler shows it, and the runtime has the system enforce it.
import type { Hint, SandboxGrants } from "./definition.js";

export interface SandboxPolicy extends Required<SandboxGrants> {
  writesWorkspace: boolean;
  network: boolean;
}

/** A policy in catalog.json. `worker` is stated for one that a handler calls, and not for the tool's own process. */
export interface ListedPolicy extends SandboxPolicy {
  worker?: string;
}

export function uniteGrants(all: readonly (SandboxGrants | undefined)[]): Required<SandboxGrants> {
  const united = (key: keyof SandboxGrants): string[] => [...new Set(all.flatMap((grants) => grants?.[key] ?? []))];
  return { read: united("read"), write: united("write"), env: united("env") };
}

/** For a process that serves these tools, and may have grants of its own. */
export function policyFor(
  tools: readonly { hints: readonly Hint[]; sandbox?: SandboxGrants }[],
  own?: SandboxGrants,
): SandboxPolicy {
  return {
    writesWorkspace: tools.some(({ hints }) => !hints.includes("read-only")),
    network: tools.some(({ hints }) => hints.includes("open-world")),
    ...uniteGrants([own, ...tools.map((tool) => tool.sandbox)]),
  };
}

/** What `policy` allows and `other` does not, each as words that follow "may". */
export function allowedBeyond(other: SandboxPolicy | undefined, policy: SandboxPolicy): string[] {
  const added = (list: readonly string[], ...known: (readonly string[] | undefined)[]): string[] =>
    list.filter((member) => !known.some((each) => each?.includes(member)));
  return [
    ...(policy.writesWorkspace && !other?.writesWorkspace ? ["write in the workspace"] : []),
    ...(policy.network && !other?.network ? ["use the network"] : []),
    ...added(policy.read, other?.read, other?.write).map((file) => `read ${file}`),
    ...added(policy.write, other?.write).map((file) => `write ${file}`),
    ...added(policy.env, other?.env).map((name) => `see the variable ${name}`),
  ];
}

/** An empty list is that of a tool whose group or server asks for a sandbox, and which has no process to confine. */
export function policiesInWords(policies: readonly ListedPolicy[]): string {
  const sentences = policies.map((policy) => {
    const subject = policy.worker === undefined ? "It" : `The worker ${policy.worker}`;
    return `${subject} may ${["read the workspace", ...allowedBeyond(undefined, policy)].join(", ")}, and no more.`;
  });
  const isInServer = policies.every(({ worker }) => worker !== undefined);
  return [...(isInServer ? ["It runs inside the server, and is not confined."] : []), ...sentences].join(" ");
}
