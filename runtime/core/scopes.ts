import type { Principal } from "../contract/principal.js";
import { RpcCode, RpcError } from "../contract/errors.js";

interface Scoped {
  name: string;
  scopes?: readonly string[] | undefined;
}

export function mayUse(principal: Principal, { scopes }: Partial<Scoped>): boolean {
  return scopes === undefined || scopes.every((scope) => principal.scopes.includes(scope));
}

export function authorise(principal: Principal, entry: Scoped): void {
  if (mayUse(principal, entry)) return;
  const requiredScopes = entry.scopes!;
  const message = `"${entry.name}" needs a token with these scopes: ${requiredScopes.join(", ")}.`;
  throw Object.assign(new RpcError(RpcCode.invalidParams, message, { requiredScopes }), {
    neededScopes: requiredScopes,
  });
}
