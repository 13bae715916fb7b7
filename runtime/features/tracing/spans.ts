// Spans by OpenTelemetry's conventions for MCP. They hold no argument, result or message.
import {
  type Attributes,
  context,
  propagation,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";
import type { ToolResult } from "../../contract/content.js";
import { isInterruption, isRpcError } from "../../contract/errors.js";
import { getOwn } from "../../contract/json.js";
import type { Call } from "../../core/pipeline/call.js";
import type { Stage } from "../../core/pipeline/stage.js";
import { Exchange } from "../../protocol/exchange.js";
import type { HttpStage } from "../../protocol/http/types.js";

const METHODS = { tool: "tools/call", resource: "resources/read", prompt: "prompts/get" };

/** A framework that traces its own requests has made their span the active one already. */
export const continueFromHeaders: HttpStage = (request, response, next) =>
  trace.getActiveSpan()
    ? next(request, response)
    : context.with(propagation.extract(ROOT_CONTEXT, request.headers), () => next(request, response));

export const inSpan: Stage<Partial<ToolResult>> = (call, next) => {
  const { kind, entry, caller } = call;
  // `_meta` outranks the transport, whose span is then only linked.
  const parent = propagation.extract(context.active(), caller.meta ?? {});
  const ambient = trace.getSpanContext(context.active());
  const links = ambient && ambient.spanId !== trace.getSpanContext(parent)?.spanId ? [{ context: ambient }] : [];
  const name = kind === "resource" ? METHODS[kind] : `${METHODS[kind]} ${entry.name}`;
  const options = { kind: SpanKind.SERVER, attributes: attributesOf(call), links };
  return trace.getTracer("toolwright").startActiveSpan(name, options, parent, async (span) => {
    const fail = (type: string): void =>
      void span.setAttribute("error.type", type).setStatus({ code: SpanStatusCode.ERROR });
    const propagated: Record<string, string> = {};
    propagation.inject(context.active(), propagated);
    call.propagated = propagated;
    try {
      const reply = await next(call);
      if (reply.isError) fail("tool_error");
      return reply;
    } catch (error) {
      if (isRpcError(error)) span.setAttribute("rpc.response.status_code", String(error.code));
      if (!isInterruption(error)) fail(isRpcError(error) ? String(error.code) : "_OTHER");
      throw error;
    } finally {
      span.end();
    }
  });
};

function attributesOf({ kind, id, entry, caller }: Call): Attributes {
  const request = caller.origin ?? caller;
  const ofKind = {
    tool: { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": entry.name },
    prompt: { "gen_ai.prompt.name": entry.name },
    // As the spec has it, since a template's variables are arguments.
    resource: { "mcp.resource.uri": getOwn(entry, "uri") as string },
  };
  return {
    "mcp.method.name": METHODS[kind],
    ...ofKind[kind],
    ...(request instanceof Exchange && {
      "jsonrpc.request.id": String(request.request.id),
      "mcp.protocol.version": request.revision,
    }),
    "toolwright.call.id": id,
  };
}
