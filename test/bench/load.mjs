// Calls per second, of servers that take turns.
import { overHttp, overStdio, portOf } from "./drivers.mjs";
import { interleave, withProcess } from "./measure.mjs";

// A shared machine's speed drifts within seconds, so servers take many short turns.
const TURN_MS = 250;

/** Each sender keeps one call in flight, and `call` checks every answer. */
async function callsPerSecond(senders, call, ms) {
  let calls = 0;
  const started = performance.now();
  const loop = async (send) => {
    while (performance.now() - started < ms) await call(send, calls++);
  };
  await Promise.all(senders.map(loop));
  return (calls * 1000) / (performance.now() - started);
}

/** Gives `use` a function that loads the server for a time. */
export function onStdio({ program, args, stdioArgs = [], env, revision }, use) {
  const work = async (child) => {
    const senders = Array(64).fill(await overStdio(child, revision));
    return use((call, ms) => callsPerSecond(senders, call, ms));
  };
  return withProcess([...args, ...stdioArgs], work, env, program);
}

export function onHttp(
  { program, args, httpArgs = ["--http", "--port", "0"], listening = portOf, env, revision },
  use,
) {
  const work = async (child) => {
    const port = await listening(child);
    return use(async (call, ms) => {
      // A server may close connections that wait for their next turn.
      const senders = await Promise.all(Array.from({ length: 32 }, () => overHttp(port, revision)));
      return callsPerSecond(senders, call, ms).finally(() => senders.forEach((send) => send.close()));
    });
  };
  return withProcess([...args, ...httpArgs], work, env, program);
}

/** Starts and warms up each server, and then lets them take turns. */
export function throughputs([next, ...others], transport, plan, loads = {}) {
  if (!next) return interleave(plan.turns, loads);
  const [name, server] = next;
  return transport(server, async (load) => {
    const { call = plan.call } = server;
    await load(call, plan.warmUpMs);
    return throughputs(others, transport, plan, { ...loads, [name]: () => load(call, TURN_MS) });
  });
}
