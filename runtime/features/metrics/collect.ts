import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Core } from "../../core/core.js";
import type { HttpPlugin } from "../../protocol/http/plugin.js";

type Named = { name: string; help: string; labelNames: string[]; registers: [] };

const BUCKET_SECONDS = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 600];

/** Every label comes from the spec or from a fixed list, so no caller can add a series. */
export function collectMetrics(
  { sessions, records }: Pick<Core, "sessions" | "records">,
  probes: Readonly<Record<string, () => boolean>>,
): HttpPlugin {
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
  gauge("sessions", "Live sessions on this replica.", () => sessions.size);
  for (const [name, isUp] of Object.entries(probes))
    gauge(`${name}_up`, `1 while ${name} answers.`, () => Number(isUp()));
  collectDefaultMetrics({ register });
  records.on(({ kind, name: tool, outcome, ms }) => {
    if (kind !== "tool") return;
    calls.inc({ tool, outcome });
    times.observe({ tool }, ms / 1000);
  });
  return {
    unguarded(request, response, next) {
      response.onClose(() => response.status && responses.inc({ status: response.status }));
      return next(request, response);
    },
    guarded: (request, response, next) =>
      request.path === "/metrics"
        ? register.metrics().then((text) => response.send(200, { "content-type": register.contentType }, text))
        : next(request, response),
  };
}
