// `--trace`: an OpenTelemetry span for each call.
import { UsageError } from "../../contract/errors.js";
import type { FlagSet } from "../../contract/flags.js";
import { lazy } from "../../contract/lazy.js";
import type { Core } from "../../core/core.js";
import type { Plugin } from "../../protocol/http/plugin.js";

export interface TracingOptions {
  /** Export a span for each call, as the `OTEL_*` variables say. */
  trace?: boolean;
}

export const tracingFlags: FlagSet<TracingOptions> = {
  flags: [{ name: "trace", help: "Export an OpenTelemetry span for each call, as the OTEL_* variables say" }],
  read: (given) => ({ trace: given.has("trace") }),
};

export function tracing(
  core: Pick<Core, "definition" | "env" | "log" | "lifecycle">,
  { trace }: TracingOptions,
): Plugin {
  const { env } = core;
  if (!trace || /^true$/i.test(env.OTEL_SDK_DISABLED ?? "")) return {};
  const exporter = oneOf("OTEL_TRACES_EXPORTER", env.OTEL_TRACES_EXPORTER, ["otlp", "console", "none"]);
  const protocol = oneOf(
    "OTEL_EXPORTER_OTLP_PROTOCOL",
    env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL,
    ["http/protobuf", "http/json"],
  );
  const load = lazy(async () => {
    const [{ startSdk }, spans] = await Promise.all([import("./sdk.js"), import("./spans.js")]);
    startSdk(core, exporter === "otlp" ? protocol : exporter);
    return spans;
  });
  return {
    stages: { outer: async (call, next) => (await load()).inSpan(call, next) },
    http: async () => ({ guarded: (await load()).continueFromHeaders }),
  };
}

/** The first is the default. */
function oneOf<const Value extends string>(name: string, given: string | undefined, values: readonly Value[]): Value {
  const value = values.find((each) => each === (given?.trim().toLowerCase() || values[0]));
  if (value) return value;
  throw new UsageError(`With --trace, ${name} is one of ${values.join(", ")}, not "${given}".`);
}
