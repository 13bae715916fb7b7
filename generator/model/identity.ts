import type { Tool } from "./model.js";

/** The placeholders by which a tool's backend is bound to its caller, such as `principal.claims.tenant`. */
export function identityOf({ backend }: Tool): string[] {
  const found = new Set<string>();
  const visit = (part: unknown): void => {
    if (typeof part !== "object" || part === null) return;
    if ("principal" in part && typeof part.principal === "string") found.add(`principal.${part.principal}`);
    else Object.values(part).forEach(visit);
  };
  if (backend.kind === "planned") visit(backend.plan);
  return [...found].toSorted();
}
