import type { ArchiveHandler } from "../generated/types.js";

const archive: ArchiveHandler = async (_input, ctx) => {
  const { days } = await ctx.ask("Archive notes older than?", { days: { type: "integer", minimum: 1, default: 30 } });
  await ctx.confirm(`Archive all that is older than ${days} days?`);
  ctx.services.archived.add(days);
  return { days };
};
export default archive;
