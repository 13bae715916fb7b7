import { describeNeed, type Capability, declaresCapability, type LogLevel, type Question } from "../core/caller.js";
import { RpcCode, RpcError, ToolError } from "../contract/errors.js";
import { getOwn, type JsonObject } from "../contract/json.js";
import type { SessionState } from "../core/session.js";
import type { Awaitable } from "../contract/lazy.js";
import { capabilitiesOf, offers } from "./capabilities.js";
import { Exchange, type Outcome } from "./exchange.js";
import { objectParam, stringParam, membersOf } from "./messages.js";
import { logLevelOf, runSharedMethod } from "./methods.js";
import { HANDSHAKE_REVISIONS } from "./revisions.js";

/** A session keeps them. */
const MAX_CAPABILITIES_BYTES = 64 * 1024;

/** A request under a revision before 2026-07-28: the connection holds the state, and the server may send requests. */
export class HandshakeExchange extends Exchange {
  get revision(): string {
    return this.connection.revision;
  }

  get session(): SessionState | undefined {
    return this.connection.session;
  }

  protected get logLevel(): LogLevel {
    return this.connection.logLevel;
  }

  supports(capability: Capability): boolean {
    return this.channel !== undefined && declaresCapability(this.connection.capabilities, capability);
  }

  async ask(question: Question): Promise<unknown> {
    const { connection } = this;
    if (!this.supports(question.capability)) throw new ToolError(describeNeed(question), { code: "cannot-ask" });
    if (this.revision < "2025-11-25" && hasMultiSelect(question))
      throw new ToolError(
        `This call needs a form with a list of choices, which a client of ${this.revision} cannot show.`,
        { code: "cannot-ask" },
      );
    if (question.capability !== "roots") return connection.clientRequests.send(this, question);
    connection.roots ??= await connection.clientRequests.send(this, question);
    return connection.roots;
  }

  hasExtension(): boolean {
    return false;
  }

  async answer(): Promise<string> {
    const outcome = await this.dispatcher.method(this.request.method)(this, this.request.params);
    return `{${typeof outcome === "string" ? outcome : membersOf(outcome)}}`;
  }

  runOwnMethod(params: JsonObject): Awaitable<Outcome> {
    switch (this.request.method) {
      case "initialize":
        return this.#initialize(params);
      case "ping":
        return {};
      case "logging/setLevel":
        this.connection.logLevel = logLevelOf(params.level);
        return {};
      case "resources/subscribe":
        if (!offers(this.dispatcher.parts.catalog, "resources")) return runSharedMethod(this, params);
        return import("./subscriptions.js").then(({ subscribe }) => subscribe(this, params));
      case "resources/unsubscribe":
        this.connection.subscriptions.delete(stringParam(params, "uri"));
        return {};
      default:
        return runSharedMethod(this, params);
    }
  }

  #initialize(params: JsonObject): Outcome {
    const { connection } = this;
    const { catalog } = this.dispatcher.parts;
    if (connection.capabilities) throw new RpcError(RpcCode.invalidRequest, "This connection is initialized already.");
    const capabilities = objectParam(params, "capabilities") ?? {};
    const requested = params.protocolVersion === undefined ? "" : stringParam(params, "protocolVersion");

    if (JSON.stringify(capabilities).length > MAX_CAPABILITIES_BYTES)
      throw new RpcError(RpcCode.invalidParams, `"capabilities" may take at most ${MAX_CAPABILITIES_BYTES} bytes.`);
    connection.capabilities = capabilities;
    connection.revision = HANDSHAKE_REVISIONS.includes(requested) ? requested : HANDSHAKE_REVISIONS[0]!;
    return {
      protocolVersion: connection.revision,
      capabilities: capabilitiesOf(catalog),
      serverInfo: this.dispatcher.serverInfo,
      instructions: catalog.instructions,
    };
  }
}

function hasMultiSelect({ params }: Question): boolean {
  const fields = Object.values(getOwn(params.requestedSchema, "properties") ?? {});
  return fields.some((field) => getOwn(field, "type") === "array");
}
