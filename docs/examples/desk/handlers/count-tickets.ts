import type { CountTicketsHandler } from "../generated/types.js";

const countTickets: CountTicketsHandler = (_input, { databases, principal }) =>
  databases.desk.transaction(async ({ query }) => {
    const tenant = String(principal.claims.tenant);
    await query("select set_config('app.tenant', $1, true)", [tenant]);
    const { rows } = await query<{ count: number }>("select count(*)::integer from tickets");
    return { tenant, count: rows[0]!.count };
  });
export default countTickets;
