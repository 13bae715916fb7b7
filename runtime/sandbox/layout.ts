// From what a process may do to the rules that a mechanism applies, in their order.
import { ToolError } from "../contract/errors.js";
import { NETWORK_FILES, SYSTEM_FILES } from "./installations.js";
import { ancestorsOf, holds, type Route, routeOf } from "./links.js";
import { type Guard, guardsIn, guardsInGrant, isGuardedName } from "./protected-paths.js";

export interface Access {
  area?: { root: string; bound: string };
  writesRoot?: boolean;
  network?: boolean;
  read?: readonly string[];
  write?: readonly string[];
  code?: readonly string[];
  isLasting?: boolean;
}

/** It holds for a real path and all under it, but for what a later rule says. */
export interface Rule extends Pick<Guard, "path" | "placeholder"> {
  isWritable: boolean;
  /** It takes write access away. */
  isGuard?: boolean;
  /** It lies above a guard, and must stay where it is. */
  isPin?: boolean;
  /** No confined process can have changed it. */
  isSystem?: boolean;
}

export interface Layout {
  rules: Rule[];
  /** The links on the way to them that no rule covers, each with its text. */
  links: Map<string, string>;
  /** The Unix sockets that it may connect to. */
  sockets: string[];
  network: boolean;
}

let systemRoutes: Route[] | undefined;

export function layOut(access: Access): Layout {
  const { area, writesRoot, network = false, read = [], write = [], code = [], isLasting = false } = access;
  const untrusted = [area?.bound ?? [], write.flatMap((file) => routeOf(file)?.real ?? [])].flat();
  const follow = (files: readonly string[]): Route[] =>
    files.flatMap((file) => routeOf(file) ?? []).filter((route) => !leadsOut(route, untrusted));
  systemRoutes ??= SYSTEM_FILES.flatMap((file) => routeOf(file) ?? []);
  const system = [...systemRoutes, ...(network ? NETWORK_FILES.flatMap((file) => routeOf(file) ?? []) : [])];
  const [readable, writable] = [follow([...code, ...read]), follow(write)];
  if (area && routeOf(area.root)?.real !== area.root)
    throw new ToolError(`The root ${area.root} is gone, or has become a link.`, { code: "outside-workspace" });

  const granted = new Set([...write, ...writable.map(({ real }) => real)]);
  const guards = [
    ...(area && writesRoot ? guardsIn(area, { isLasting, code }) : []),
    ...writable.flatMap(({ real, stats }) => (stats.isDirectory() ? guardsInGrant(real, code) : [])),
  ].filter((guard) => !granted.has(guard.path));
  // A session may have moved its root into what is protected.
  const isRootWritable =
    area !== undefined &&
    writesRoot === true &&
    !isGuardedName(area.root.slice(area.bound.length)) &&
    !guards.some((guard) => holds(guard.path, area.root));

  const wanted: (Rule & Guard)[] = [
    ...writable.map(({ real }) => ({ path: real, isWritable: true })),
    ...(area ? [{ path: area.root, isWritable: isRootWritable }] : []),
    ...system.map(({ real }) => ({ path: real, isWritable: false, isSystem: true })),
    ...readable.map(({ real }) => ({ path: real, isWritable: false })),
    ...guards.map((guard) => ({ ...guard, isWritable: false, isGuard: true })),
  ];
  const rules = settle(wanted);
  const links = [...system, ...readable, ...writable].flatMap((route) => route.links);
  return {
    rules,
    network,
    links: new Map(links.filter(([link]) => !rules.some((rule) => holds(rule.path, link)))),
    sockets: writable.filter(({ stats }) => stats.isSocket()).map(({ real }) => real),
  };
}

/** Whether it follows a link that a confined process may have made, to somewhere that the process could not reach. */
function leadsOut({ real, links }: Route, untrusted: readonly string[]): boolean {
  return untrusted.some((folder) => !holds(folder, real) && links.some(([link]) => holds(folder, link)));
}

/** Puts outer rules first, and drops those that change nothing. */
function settle(wanted: readonly (Rule & Guard)[]): Rule[] {
  const rules: Rule[] = [];
  for (const rule of wanted.toSorted((a, b) => a.path.length - b.path.length)) {
    const outer = rules.findLast(({ path }) => holds(path, rule.path));
    if (!rule.isGuard) {
      if (!outer || (rule.isWritable && !outer.isWritable)) rules.push(rule);
      continue;
    }
    if (!outer?.isWritable) continue;
    if (rule.isLink)
      throw new ToolError(
        `${rule.path} is a link, which the sandbox cannot keep from being replaced. Put the file itself there, or give it up with a grant under "sandbox.write" or --sandbox-write.`,
        { code: "confined" },
      );
    const between = ancestorsOf(rule.path).filter((folder) => folder.length > outer.path.length);
    rules.push(...between.toReversed().map((path) => ({ path, isWritable: true, isPin: true })), rule);
  }
  return rules;
}
