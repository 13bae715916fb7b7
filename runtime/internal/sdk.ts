// Adds generated tools to a server of the official SDK. Only the shapes used here are named, so that the SDK is no
// dependency of this package.
// Before Zod 4.1.13, each copy has its own registry. So package.json takes any Zod that the SDK does, to share its copy.
import { globalRegistry, looseObject } from "zod/v4";
import { describeNeed, ANONYMOUS, type Caller, declaresCapability, type Question } from "../core/caller.js";
import { Cancellation } from "../core/cancellation.js";
import { callTool } from "../core/tools.js";
import type { Listing, ServerDefinition } from "../contract/definition.js";
import { Engine } from "../core/engine.js";
import { Interruption, ToolError } from "../contract/errors.js";
import type { JsonObject } from "../contract/json.js";
import { LONGEST_TIMER_MS, type ServerOptions } from "../core/options.js";
import type { SessionState } from "../core/session.js";

/** `McpServer` from `@modelcontextprotocol/sdk`. */
export interface SdkServer {
  registerTool(name: string, config: never, callback: never): unknown;
  readonly server: { getClientCapabilities(): object | undefined; onclose?: () => void };
}

export interface Registration {
  /** Adds the tools to one more server, which shares their services. The SDK makes a server for each connection. */
  addTo(server: SdkServer): void;
  /** Ends the tools' session and disposes of their services. */
  close(): Promise<void>;
}

interface SdkRequest {
  signal: AbortSignal;
  authInfo?: { clientId: string; scopes: string[]; extra?: JsonObject };
  /** Present if it came over HTTP. */
  requestInfo?: object;
  _meta?: { progressToken?: string | number };
  sendNotification(notification: object): Promise<void>;
  sendRequest(request: object, resultSchema: unknown, options: object): Promise<unknown>;
}

interface ListedTool extends JsonObject {
  name: string;
  inputSchema: JsonObject;
  outputSchema?: JsonObject;
}

export function registerTools(
  server: SdkServer,
  definition: ServerDefinition,
  listing: Listing,
  options?: ServerOptions,
): Registration {
  const engine = new Engine(definition, options);
  const addTo = (each: SdkServer): void => addTools(each, engine, listing);
  addTo(server);
  return { addTo, close: () => engine.close() };
}

function addTools(server: SdkServer, engine: Engine, listing: Listing): void {
  const session = engine.sessions.forConnection(ANONYMOUS.id);
  const { onclose } = server.server;
  server.server.onclose = () => {
    void engine.sessions.end(session);
    onclose?.();
  };
  for (const json of engine.catalog.listed("tools", listing, engine.catalog.localPrincipal)) {
    const { name, inputSchema, outputSchema, ...details } = JSON.parse(json) as ListedTool;
    const config = {
      ...details,
      inputSchema: passThrough(inputSchema),
      outputSchema: outputSchema && passThrough(outputSchema),
    };
    const callback = async (given: unknown, request: SdkRequest): Promise<unknown> => {
      const result = await callTool(
        engine,
        engine.catalog.tool(name),
        given,
        callerOf(server, request, session, engine),
      );
      return JSON.parse(engine.secrets.stringify(result));
    };
    server.registerTool(name, config as never, callback as never);
  }
}

/** By their JSON. Zod 3.25 never forgets a schema that has metadata, and there may be a server for each request. */
const passThroughs = new Map<string, unknown>();

/** The SDK takes only Zod. This schema lets all through to the pipeline, and is listed as the spec has it. */
function passThrough(published: JsonObject): unknown {
  const json = JSON.stringify(published);
  const metadata = { properties: undefined, additionalProperties: undefined, ...published };
  if (!passThroughs.has(json)) passThroughs.set(json, looseObject({}).register(globalRegistry, metadata));
  return passThroughs.get(json);
}

function callerOf(
  { server }: SdkServer,
  request: SdkRequest,
  session: SessionState,
  { secrets, catalog }: Engine,
): Caller {
  const { signal, authInfo, _meta } = request;
  const cancellation = new Cancellation();
  const cancel = (): void => cancellation.cancel(new Interruption("The client cancelled."));
  if (signal.aborted) cancel();
  signal.addEventListener("abort", cancel, { once: true });
  const supports: Caller["supports"] = (capability) =>
    declaresCapability(server.getClientCapabilities() as JsonObject | undefined, capability);
  const unnamed = request.requestInfo ? ANONYMOUS : catalog.localPrincipal;
  return {
    principal: authInfo
      ? {
          id: typeof authInfo.extra?.sub === "string" ? authInfo.extra.sub : authInfo.clientId,
          scopes: authInfo.scopes,
          claims: authInfo.extra ?? {},
        }
      : unnamed,
    session,
    cancellation,
    supports,
    async ask(question: Question) {
      if (!supports(question.capability)) throw new ToolError(describeNeed(question), { code: "cannot-ask" });
      const sent = JSON.parse(secrets.stringify({ method: question.method, params: question.params })) as object;
      return request.sendRequest(sent, looseObject({}), { signal: cancellation.signal, timeout: LONGEST_TIMER_MS });
    },
    progress(progress, total, message) {
      if (_meta?.progressToken === undefined) return;
      const params = { progressToken: _meta.progressToken, progress, total, message: message && secrets.mask(message) };
      request.sendNotification({ method: "notifications/progress", params }).catch(cancel);
    },
    // The other server may not have declared logging, so messages go with the result.
    log: () => false,
  };
}
