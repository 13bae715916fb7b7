// The SDK reads the `OTEL_*` variables for the endpoint, headers, sampler, batches and resource itself.
import { context, propagation, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import {
  CompositePropagator,
  setGlobalErrorHandler,
  W3CBaggagePropagator,
  W3CTraceContextPropagator,
} from "@opentelemetry/core";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor, ConsoleSpanExporter } from "@opentelemetry/sdk-trace-base";
import { errorCode, errorMessage } from "../../contract/errors.js";
import { inBackground } from "../../contract/timers.js";
import type { Core } from "../../core/core.js";

const EXPORTERS = {
  "http/protobuf": ProtobufExporter,
  "http/json": JsonExporter,
  console: ConsoleSpanExporter,
  none: undefined,
};
/** A collector that is down must not hold up the end of the server, or fill its log. */
const LAST_EXPORT_MS = 2000;
const QUIET_MS = 60_000;

/** It is global, so that a handler's own spans join the call's. A program that has set one up already keeps its own. */
export function startSdk(
  { definition, log, lifecycle }: Pick<Core, "definition" | "log" | "lifecycle">,
  kind: keyof typeof EXPORTERS,
): void {
  const Exporter = EXPORTERS[kind];
  const service = resourceFromAttributes({ "service.name": definition.name, "service.version": definition.version });
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(service)
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: Exporter ? [new BatchSpanProcessor(new Exporter())] : [],
  });
  context.setGlobalContextManager(new AsyncLocalStorageContextManager());
  propagation.setGlobalPropagator(
    new CompositePropagator({ propagators: [new W3CTraceContextPropagator(), new W3CBaggagePropagator()] }),
  );
  if (!trace.setGlobalTracerProvider(provider)) return;
  let quietUntil = 0;
  const warn = (error: unknown): void => {
    if (Date.now() < quietUntil) return;
    quietUntil = Date.now() + QUIET_MS;
    log.write("warn", "trace.export-failed", { error: errorMessage(error) || errorCode(error) });
  };
  setGlobalErrorHandler(warn);
  lifecycle.onClose(async () => {
    const impatience = new Promise((resolve) => inBackground(setTimeout(resolve, LAST_EXPORT_MS)));
    await Promise.race([provider.shutdown().catch(warn), impatience]);
    trace.disable();
  });
}
