import { ANONYMOUS, type Principal } from "../contract/principal.js";
import { describeNeed, type Capability, declaresCapability, type LogLevel, type Question } from "../core/caller.js";
import { isRpcError, RpcCode, RpcError, ToolError } from "../contract/errors.js";
import { getOwn, isObject, type JsonObject } from "../contract/json.js";
import { capabilitiesOf } from "./capabilities.js";
import type { Connection } from "./connection.js";
import { Exchange, type Outcome } from "./exchange.js";
import { type Channel, invalidParams, membersOf, type Request, serialise } from "./messages.js";
import { logLevelOf, runSharedMethod } from "./methods.js";
import { META, STATELESS_REVISION, SUPPORTED_REVISIONS } from "./revisions.js";
import type { RoundTrip } from "./round-trip.js";
import type { Awaitable } from "../contract/lazy.js";

const MAY_ASK = new Set(["tools/call", "prompts/get", "resources/read"]);

/** Lists change only with a restart, which a client should notice soon. */
const LIST_TTL_MS = 60_000;

/** A request under 2026-07-28: it carries all that the server may know, and questions are round trips. */
export class StatelessExchange extends Exchange {
  readonly revision = STATELESS_REVISION;
  readonly session = undefined;
  protected readonly logLevel: LogLevel | undefined;
  readonly #capabilities: JsonObject;
  #roundTrip: Promise<RoundTrip> | undefined;

  constructor(
    connection: Connection,
    request: Request,
    channel: Channel | undefined,
    principal: Principal,
    meta: JsonObject,
  ) {
    super(connection, request, channel, principal);
    const capabilities = meta[META.capabilities];
    if (!isObject(capabilities)) throw invalidParams(`_meta["${META.capabilities}"] must be an object.`);
    this.#capabilities = capabilities;
    this.logLevel = meta[META.logLevel] === undefined ? undefined : logLevelOf(meta[META.logLevel]);
  }

  hasExtension(name: string): boolean {
    return isObject(getOwn(this.#capabilities.extensions, name));
  }

  supports(capability: Capability): boolean {
    return MAY_ASK.has(this.request.method) && declaresCapability(this.#capabilities, capability);
  }

  async ask(question: Question): Promise<unknown> {
    if (!MAY_ASK.has(this.request.method)) {
      throw new ToolError(`The client cannot be asked during ${this.request.method}.`, { code: "cannot-ask" });
    }
    if (this.supports(question.capability)) return (await this.#loadRoundTrip()).ask(question);
    const requiredCapabilities = { [question.capability]: question.capability === "elicitation" ? { form: {} } : {} };
    throw new RpcError(RpcCode.missingCapability, describeNeed(question), { requiredCapabilities });
  }

  async answer(): Promise<string> {
    const { method, params } = this.request;
    const isRetry = params.requestState !== undefined || params.inputResponses !== undefined;
    // Forged state ends the call before its handler runs. It is still dispatched, so that it is recorded.
    if (isRetry && MAY_ASK.has(method))
      await this.#loadRoundTrip().catch((error: Error) => this.cancellation.cancel(error));
    try {
      return this.#complete(await this.dispatcher.method(method)(this, params));
    } catch (error) {
      const inputRequired = await (await this.#roundTrip)?.resultOf(error);
      if (inputRequired) return this.#serialise(inputRequired, "input_required");
      const isNotFound = isRpcError(error) && error.code === RpcCode.resourceNotFound;
      throw isNotFound ? new RpcError(RpcCode.invalidParams, error.message, error.data) : error;
    }
  }

  runOwnMethod(params: JsonObject): Awaitable<Outcome> {
    if (this.request.method === "subscriptions/listen")
      return import("./subscriptions.js").then(({ listen }) => listen(this, params));
    if (this.request.method !== "server/discover") return runSharedMethod(this, params);
    const { catalog, plugins } = this.dispatcher.parts;
    return membersOf({
      supportedVersions: SUPPORTED_REVISIONS,
      capabilities: capabilitiesOf(
        catalog,
        plugins.flatMap(({ extensions = [] }) => extensions),
      ),
      instructions: catalog.instructions,
    });
  }

  #complete(outcome: Outcome): string {
    if (typeof outcome === "string") {
      const cacheScope = !this.dispatcher.isAuthenticated && this.principal.id === ANONYMOUS.id ? "public" : "private";
      return `{${outcome},"ttlMs":${LIST_TTL_MS},"cacheScope":"${cacheScope}",${this.dispatcher.completeMembers}}`;
    }
    if (typeof outcome.resultType === "string") return this.#serialise(outcome, outcome.resultType);
    // A handler's answer may differ by caller and by the moment.
    const cacheHints = this.request.method === "resources/read" && { ttlMs: 0, cacheScope: "private" };
    return this.#serialise(cacheHints ? { ...outcome, ...cacheHints } : outcome, "complete");
  }

  #serialise(result: JsonObject, resultType: string): string {
    const { dispatcher } = this;
    if (resultType === "complete" && result._meta === undefined) {
      const members = membersOf(result);
      return `{${members}${members === "" ? "" : ","}${dispatcher.completeMembers}}`;
    }
    const _meta = { ...(result._meta as JsonObject | undefined), [META.serverInfo]: dispatcher.serverInfo };
    return serialise({ ...result, resultType, _meta });
  }

  /** Most calls ask nothing. */
  #loadRoundTrip(): Promise<RoundTrip> {
    return (this.#roundTrip ??= import("./round-trip.js").then(({ RoundTrip }) => RoundTrip.open(this)));
  }
}
