import type { Audit } from "./generated/types.js";

const audit: Audit = ({ id, name, principal, outcome, code }) => {
  if (outcome !== "ok") console.error(JSON.stringify({ id, name, tenant: principal.claims.tenant, outcome, code }));
};
export default audit;
