import { result } from "toolwright/runtime";
import type { PoolStatusHandler, PoolStatusOutput } from "../../generated/types.js";
import { initHookOf } from "./live/init-hook.js";
import { counted, joinLines } from "./wording.js";

type WorkerRow = PoolStatusOutput["workers"][number];

const SESSION_CHARACTERS = 8;

const poolStatus: PoolStatusHandler = async (_input, ctx) => {
  const { shared, spares, max, workers } = await ctx.workers.lisp.status();
  const hook = initHookOf(ctx.config);
  const rows = workers.map(
    ({ id, pid, session, isMine, details }): WorkerRow => ({
      leaked_threads: 0,
      ...details,
      id,
      state: session === undefined ? "standby" : "bound",
      session: session?.slice(0, SESSION_CHARACTERS) ?? null,
      mine: isMine,
      pid: pid ?? null,
    }),
  );
  const bound = rows.filter((row) => row.state === "bound").length;
  const data = {
    pool_running: !shared,
    total_workers: rows.length,
    bound_count: bound,
    standby_count: rows.length - bound,
    max_pool_size: shared ? 1 : max,
    warmup_target: shared ? Math.min(spares, 1) : spares,
    workers: rows,
    init_owner_session: hook?.owner?.id.slice(0, SESSION_CHARACTERS) ?? null,
    init_owner_worker: (hook?.owner && workers.find(({ session }) => session === hook.owner!.id)?.id) ?? null,
    init_disabled: hook?.isDisabled ?? false,
    init_failures: hook?.failures ?? 0,
  };
  const content = joinLines(
    shared
      ? `The pool is off: all sessions share ${ctx.config.lispAttach ? "the attached" : "one"} image.`
      : `${counted(rows.length, "worker")} of at most ${max}: ${bound} bound, ${data.standby_count} on standby (target ${spares}).`,
    ...rows.map(rowText),
    hook &&
      `Init hook: ${hook.isDisabled ? "off until pool-kill-worker" : "on"}, ${counted(hook.failures, "failure")}, owned by ${data.init_owner_session ?? "no session"}.`,
  );
  return result({ content, data });
};
export default poolStatus;

function rowText({ id, state, session, mine, pid, ...details }: WorkerRow): string {
  const facts = Object.entries({ pid, ...details }).flatMap(([name, value]) =>
    value && String(value) ? `, ${name} ${String(value)}` : [],
  );
  return `Worker ${id}: ${state}${session ? ` to ${session}` : ""}${mine ? " (yours)" : ""}${facts.join("")}`;
}
