import { result } from "toolwright/runtime";
import type { PoolKillWorkerHandler } from "../../generated/types.js";
import { initHookOf } from "./live/init-hook.js";
import { joinLines } from "./wording.js";

const killWorker: PoolKillWorkerHandler = async ({ reset }, { workers, config, session }) => {
  const status = await workers.lisp.status();
  if (status.shared && status.workers.some((worker) => worker.isMine)) {
    const message = `Nothing was killed: ${config.lispAttach ? "an attached image is not the server's to end" : "the pool is off, and all sessions share this image"}.`;
    return result({ content: message, data: { killed: false, message } });
  }

  // With no worker to kill, this still closes the breaker.
  const { killed, wasStarting, notices } = await workers.lisp.kill({ replace: reset });
  initHookOf(config)?.rearm(session);
  const message = joinLines(
    ...notices,
    killed ? "The worker was killed, and its state is lost. Call load-system again." : "This session had no worker.",
    reset ? "A new one has started." : "The next call starts a new one.",
  );
  return result({ content: message, data: { killed, message, reset, cancelled_spawn: wasStarting || undefined } });
};
export default killWorker;
