// Adds generated tools to a server of the official SDK. Only the shapes used here are named, so that the SDK is no
// dependency of this package.
// Before Zod 4.1.13, each copy has its own registry. So package.json takes any Zod that the SDK does, to share its copy.
import { globalRegistry, looseObject } from "zod/v4";
import { ANONYMOUS, type Principal } from "../contract/principal.js";
import { describeNeed, type Caller, declaresCapability, type Question } from "../core/caller.js";
import { Cancellation } from "../core/cancellation.js";
import { identifier } from "../features/auth/authenticate.js";
import { withBearer } from "../features/auth/bearer.js";
import type { ListedTool, Listing, ServerDefinition } from "../contract/definition.js";
import type { ToolResult } from "../contract/content.js";
import { Interruption, isRpcError, ToolError } from "../contract/errors.js";
import { type JsonObject, wellFormed } from "../contract/json.js";
import { LONGEST_TIMER_MS } from "../core/options.js";
import { type CallOutcome, newCallId } from "../core/call-record.js";
import { endingOfReply } from "../core/pipeline/record.js";
import type { SessionState } from "../core/session.js";
import { adaptTools } from "../features/compat/adapt.js";
import { allowCuts } from "../features/results/listing.js";
import { refuseRounded } from "../features/rounded-input/index.js";
import { resolveCall, searchTools } from "../features/search/search.js";
import { type Assembly, assemble, type ServerOptions } from "../server.js";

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
  authInfo?: { token?: string; clientId: string; scopes: string[]; extra?: JsonObject };
  /** Present if it came over HTTP. */
  requestInfo?: { url?: URL; headers: Record<string, string | string[] | undefined> };
  _meta?: { progressToken?: string | number };
  sendNotification(notification: object): Promise<void>;
  sendRequest(request: object, resultSchema: unknown, options: object): Promise<unknown>;
}

/** These concern a transport, which here is the SDK's. */
const NOT_APPLIED = [
  "token",
  "auth",
  "allowHosts",
  "allowOrigins",
  "rateLimit",
  "metrics",
  "docs",
  "redis",
  "replica",
] as const;

export function registerTools(
  server: SdkServer,
  definition: ServerDefinition,
  listing: Listing,
  options: ServerOptions = {},
): Registration {
  const assembly = assemble(definition, options, undefined, refuseRounded(true));
  const { catalog, lists, log, results } = assembly;
  const ignored = NOT_APPLIED.filter((name) => options[name]);
  if (ignored.length > 0)
    log.write("warn", "sdk.options-ignored", {
      options: ignored,
      message: "The SDK's own transport serves these tools.",
    });
  // Registering cannot wait, so the list is made here from modules that are loaded already.
  const own = lists.entries("tools", listing, catalog.localPrincipal).map((json) => JSON.parse(json) as ListedTool);
  const bounded = results.reader ? [...allowCuts(own, catalog, results.boundOf), results.reader.listed] : own;
  const adapted = options.compat ? adaptTools(bounded, options.compat, definition) : bounded;
  const listed = options.search ? searchTools(catalog, options.compat, results.reader) : adapted;
  const answer = answering(assembly, options.search === true);
  const identify = definition.authenticate && identifier(assembly, definition.authenticate);
  const principalOf = async ({ authInfo, requestInfo }: SdkRequest): Promise<Principal> => {
    if (!requestInfo && !authInfo) return catalog.localPrincipal;
    if (identify && requestInfo) {
      const headers = new Headers(Object.entries(requestInfo.headers).map(([name, value]) => [name, String(value)]));
      const principal = await identify({ method: "POST", url: String(requestInfo.url ?? ""), headers }).catch(
        (error: unknown) => {
          throw new Error(
            `The caller cannot be checked now. The server's log has the cause under the reference ${log.failure("auth.failed", error)}.`,
          );
        },
      );
      if (principal) return principal;
      throw new Error("This server does not know the caller. Send the credentials that it expects.");
    }
    if (!authInfo) return ANONYMOUS;
    const { token, clientId, scopes, extra: claims = {} } = authInfo;
    return withBearer(
      catalog.withImpliedScopes({ id: typeof claims.sub === "string" ? claims.sub : clientId, scopes, claims }),
      token,
    );
  };
  const addTo = (each: SdkServer): void => addTools(each, assembly, listed, answer, principalOf);
  addTo(server);
  return { addTo, close: () => assembly.lifecycle.close() };
}

type CallByName = (name: string, given: JsonObject, caller: Caller) => Promise<ToolResult>;

/** What is turned away here never reaches the pipeline, which records the rest. */
function answering(
  assembly: Pick<Assembly, "definition" | "catalog" | "lists" | "calls" | "records" | "results">,
  isSearching: boolean,
): CallByName {
  const {
    catalog,
    records,
    results: { reader },
  } = assembly;
  return async (name, given, caller) => {
    const record = (outcome: CallOutcome, code?: string): void =>
      records.emit({ kind: "tool", id: newCallId(), name, caller, outcome, code, ms: 0 });
    const recordThrown = (error: unknown): never => {
      record(isRpcError(error) && error.neededScopes ? "denied" : "refused");
      throw error;
    };
    let step = isSearching
      ? await resolveCall(assembly, caller.principal, name, given, reader).catch(recordThrown)
      : { name, given };
    if ("name" in step) {
      if (step.name !== reader?.listed.name)
        return (await assembly.calls()).tool(catalog.tool(step.name), step.given, caller);
      step = await reader.answer(step.given, caller).catch(recordThrown);
    }
    if (step.isError) record("refused", endingOfReply(step).code);
    return step;
  };
}

function addTools(
  server: SdkServer,
  { sessions }: Pick<Assembly, "sessions">,
  listed: readonly ListedTool[],
  call: CallByName,
  principalOf: (request: SdkRequest) => Promise<Principal>,
): void {
  // One connection may bring requests of several callers.
  const opened = new Map<string, SessionState>();
  const sessionOf = ({ id }: Principal): SessionState =>
    opened.get(id) ?? opened.set(id, sessions.forConnection(id)).get(id)!;
  const { onclose } = server.server;
  server.server.onclose = () => {
    for (const session of opened.values()) void sessions.end(session);
    opened.clear();
    onclose?.();
  };
  for (const { name, inputSchema, outputSchema, ...details } of listed) {
    const config = {
      ...details,
      inputSchema: passThrough(inputSchema),
      outputSchema: outputSchema && passThrough(outputSchema),
    };
    // A transport in memory would otherwise hand the handler's own objects to the client.
    const callback = async (given: JsonObject, request: SdkRequest): Promise<unknown> => {
      const principal = await principalOf(request);
      return JSON.parse(
        wellFormed(JSON.stringify(await call(name, given, callerOf(server, request, sessionOf(principal), principal)))),
      );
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

function callerOf({ server }: SdkServer, request: SdkRequest, session: SessionState, principal: Principal): Caller {
  const { signal, _meta } = request;
  const cancellation = new Cancellation();
  const cancel = (): void => cancellation.cancel(new Interruption("The client cancelled."));
  if (signal.aborted) cancel();
  signal.addEventListener("abort", cancel, { once: true });
  const supports: Caller["supports"] = (capability) =>
    declaresCapability(server.getClientCapabilities() as JsonObject | undefined, capability);
  return {
    principal,
    session,
    cancellation,
    supports,
    meta: { traceparent: request.requestInfo?.headers.traceparent, ..._meta },
    async ask(question: Question) {
      if (!supports(question.capability)) throw new ToolError(describeNeed(question), { code: "cannot-ask" });
      const sent = JSON.parse(JSON.stringify({ method: question.method, params: question.params })) as object;
      return request.sendRequest(sent, looseObject({}), { signal: cancellation.signal, timeout: LONGEST_TIMER_MS });
    },
    progress(progress, total, message) {
      if (_meta?.progressToken === undefined) return;
      const params = { progressToken: _meta.progressToken, progress, total, message };
      request.sendNotification({ method: "notifications/progress", params }).catch(cancel);
    },
    // The other server may not have declared logging, so messages go with the result.
    log: () => false,
  };
}
