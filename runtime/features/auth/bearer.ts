import type { Principal } from "../../contract/principal.js";

/** The token that each caller came with. It is no member of the principal, which handlers see and tasks store. */
export const bearerTokens = new WeakMap<Principal, string>();

export function bearerIn(authorization: string | null | undefined): string | undefined {
  return /^bearer +(.*)$/i.exec(authorization ?? "")?.[1];
}

/** Gives the principal back, for the request that came with this token. */
export function withBearer(principal: Principal, token: string | undefined): Principal {
  if (token !== undefined) bearerTokens.set(principal, token);
  return principal;
}
