import type { ServerResponse } from "node:http";
import type { Engine } from "../../core/engine.js";

export interface Metrics {
  count(response: ServerResponse): void;
  serve(response: ServerResponse): Promise<unknown>;
}

type Named = { name: string; help: string; labelNames: string[]; registers: [] };

const BUCKET_SECONDS = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 600];

/** Every label comes from the spec or from a fixed list, so no caller can add a series. */
export async function collectMetrics(engine: Engine): Promise<Metrics> {
  const { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } = await import("prom-client");
  const register = new Registry();
  const metric = (name: string, help: string, ...labelNames: string[]): Named => ({
    name: `mcp_${name}`,
    help,
    labelNames,
    registers: [],
  });
  const gauge = (name: string, help: string, read: () => number): void =>
    register.registerMetric(
      new Gauge({
        ...metric(name, help),
        collect() {
          this.set(read());
        },
      }),
    );
  const calls = new Counter(metric("tool_calls_total", "Tool calls, by how they ended.", "tool", "outcome"));
  const times = new Histogram({
    ...metric("tool_call_duration_seconds", "How long tool calls took.", "tool"),
    buckets: BUCKET_SECONDS,
  });
  const responses = new Counter(metric("http_responses_total", "HTTP responses, by status.", "status"));
  for (const each of [calls, times, responses]) register.registerMetric(each);
  gauge("sessions", "Live sessions on this replica.", () => engine.sessions.size);
  if (engine.options.redis)
    gauge("redis_up", "1 while Redis answers.", () => Number(engine.replicas?.isConnected ?? false));
  collectDefaultMetrics({ register });
  engine.onCall = (tool, outcome, ms) => {
    calls.inc({ tool, outcome });
    times.observe({ tool }, ms / 1000);
  };
  return {
    count: (response) => void response.once("finish", () => responses.inc({ status: response.statusCode })),
    async serve(response) {
      const text = await register.metrics();
      return response.writeHead(200, { "content-type": register.contentType }).end(text);
    },
  };
}
