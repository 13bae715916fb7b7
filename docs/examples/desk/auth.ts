import type { Principal } from "toolwright/runtime";
import type { Authenticate, Config } from "./generated/types.js";

const TRUSTED_MS = 60_000;

// The company's tokens are opaque, so its issuer is asked whose each is.
const authenticate: Authenticate = ({ headers }, { config, services: { known } }) => {
  const token = /^Bearer (.+)$/i.exec(headers.get("authorization") ?? "")?.[1];
  if (token === undefined) return undefined;
  if (!known.has(token)) {
    const asking = introspect(token, config);
    const forget = () => known.delete(token);
    known.set(token, asking);
    asking.then((caller) => (caller ? setTimeout(forget, TRUSTED_MS).unref() : forget()), forget);
  }
  return known.get(token);
};
export default authenticate;

async function introspect(token: string, { office, clientSecret }: Config): Promise<Principal | undefined> {
  const response = await fetch(`${office}/introspect`, {
    method: "POST",
    body: new URLSearchParams({ token, client_id: "desk-mcp", client_secret: clientSecret }),
    signal: AbortSignal.timeout(5000),
  });
  if (!response.ok) throw new Error(`The issuer answered ${response.status}.`);
  const { active, sub, scope, tenant } = (await response.json()) as Record<
    "active" | "sub" | "scope" | "tenant",
    string
  >;
  return active ? { id: sub, scopes: scope.split(" "), claims: { tenant } } : undefined;
}
