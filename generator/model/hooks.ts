// `middleware`, `audit` and `authenticate`.
import type { Located } from "../spec/located.js";
import type { Group, Hook, Hooks } from "./model.js";
import { readCode, type Scope } from "./scope.js";

const PARAMETERS: Record<string, string> = { middleware: "_call, _next", audit: "_record", authenticate: "_request" };

/** It comes after the named schemas, so that a schema called `Audit` keeps its name. */
export function readHooks(scopes: readonly Scope[], groups: readonly Group[]): Hooks {
  const [own] = scopes;
  if (!own) return { middleware: [] };
  const { identifiers } = own.build;
  const keyOf = <Value>({ specs }: Scope, key: string): Located<Value> | undefined =>
    specs.documents.map((document) => document.at("server", key)).find(({ value }) => value !== undefined) as
      | Located<Value>
      | undefined;
  const hookOf = (
    scope: Scope,
    role: string,
    written: Located<string>,
    typeName: string | undefined,
    group?: Group,
  ): Hook => ({
    code: Object.assign(readCode(scope, role, written, typeName)!, { parameters: PARAMETERS[role.split(" ")[0]!] }),
    group,
    setups: [scope.setup, group?.setup].filter((setup) => setup !== undefined),
  });
  const listed = (written: Located<string[]> | undefined): Located<string>[] =>
    (written?.items() ?? []).filter((item) => !item.isBroken);

  const ofGroups = groups.flatMap((group) => {
    const scope = scopes.find(({ owner }) => owner === group.owner)!;
    return listed(group.at.get("middleware")).map((written) => ({ scope, written, group }));
  });
  const hasOwn = listed(keyOf(own, "middleware")).length > 0 || ofGroups.some(({ scope }) => scope === own);
  const middlewareType = hasOwn ? identifiers.claim("Middleware") : undefined;
  const groupTypes = new Map<Group, string>();
  for (const { group, scope } of ofGroups)
    if (scope === own && !groupTypes.has(group))
      groupTypes.set(group, identifiers.claim(`${group.identifier}Middleware`));
  const single = (key: string, wanted: string): Hook | undefined => {
    const written = keyOf<string>(own, key);
    return written && !written.isBroken
      ? hookOf(own, `${key} function`, written, identifiers.claim(wanted))
      : undefined;
  };
  return {
    middlewareType,
    middleware: [
      ...scopes.flatMap((scope, index) =>
        listed(keyOf(scope, "middleware")).map((written, place) =>
          hookOf(scope, `middleware ${place + 1} of package ${index}`, written, middlewareType),
        ),
      ),
      ...ofGroups.map(({ scope, written, group }) =>
        hookOf(
          scope,
          `middleware ${Number(written.step) + 1} of group ${group.name}`,
          written,
          groupTypes.get(group),
          group,
        ),
      ),
    ],
    audit: single("audit", "Audit"),
    authenticate: single("authenticate", "Authenticate"),
  };
}
