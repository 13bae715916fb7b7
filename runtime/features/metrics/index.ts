import type { FlagSet } from "../../contract/flags.js";
import { lazy } from "../../contract/lazy.js";
import type { Core } from "../../core/core.js";
import type { Plugin } from "../../protocol/http/plugin.js";

export interface MetricsOptions {
  /** Serve `/metrics`. */
  metrics?: boolean;
}

export const metricsFlags: FlagSet<MetricsOptions> = {
  flags: [{ name: "metrics", help: "Serve /metrics for Prometheus", needs: "http" }],
  read: (given) => ({ metrics: given.has("metrics") }),
};

export function metrics(
  core: Pick<Core, "sessions" | "records">,
  options: MetricsOptions,
  probes: Plugin["probes"] = {},
): Plugin {
  return options.metrics ? { http: lazy(async () => (await import("./collect.js")).collectMetrics(core, probes)) } : {};
}
