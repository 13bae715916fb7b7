import { request } from "toolwright/http";
import type { CountTicketsHandler, CountTicketsOutput } from "../generated/types.js";

const countTickets: CountTicketsHandler = async (_input, { config, principal, token, signal }) => {
  const tenant = encodeURIComponent(String(principal.claims.tenant));
  const headers = { authorization: `Bearer ${await token("deskApi")}` };
  const reply = await request(`${config.office}/tenants/${tenant}/count`, { headers, signal, mayRetry: true });
  if (reply.status !== 200) throw new Error(`The ticket API answered ${reply.status}.`);
  return JSON.parse(reply.bytes.toString()) as CountTicketsOutput;
};
export default countTickets;
