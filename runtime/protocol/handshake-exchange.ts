import { describeNeed, type Capability, declaresCapability, type LogLevel, type Question } from "../core/caller.js";
import { isToolError, RpcCode, RpcError, ToolError } from "../contract/errors.js";
import type { JsonObject } from "../contract/json.js";
import type { SessionState } from "../core/session.js";
import { pathOfUri, sessionRoot } from "../sandbox/roots.js";
import { capabilitiesOf, offers } from "./capabilities.js";
import { Exchange, type Outcome } from "./exchange.js";
import { invalidParams, objectParam, stringParam } from "./messages.js";
import { logLevelOf, runSharedMethod } from "./methods.js";
import { HANDSHAKE_REVISIONS } from "./revisions.js";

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
    if (question.capability !== "roots") return connection.clientRequests.send(this, question);
    connection.roots ??= await connection.clientRequests.send(this, question);
    return connection.roots;
  }

  async answer(): Promise<string> {
    const outcome = await (this.#runOwnMethod() ?? runSharedMethod(this));
    if (typeof outcome === "string") return `{${outcome}}`;
    return this.request.method === "initialize" ? JSON.stringify(outcome) : this.engine.secrets.stringify(outcome);
  }

  #runOwnMethod(): Outcome | Promise<Outcome> | undefined {
    const { method, params } = this.request;
    switch (method) {
      case "initialize":
        return this.#initialize(params);
      case "ping":
        return {};
      case "logging/setLevel":
        this.connection.logLevel = logLevelOf(params.level);
        return {};
      case "resources/subscribe":
        if (!offers(this.engine, "resources")) return undefined;
        return this.connection.dispatcher.withCalls(({ subscribe }) => subscribe(this, params));
      case "resources/unsubscribe":
        this.connection.subscriptions.delete(stringParam(params, "uri"));
        return {};
      default:
        return undefined;
    }
  }

  #initialize(params: JsonObject): Outcome {
    const { connection, engine } = this;
    if (connection.capabilities) throw new RpcError(RpcCode.invalidRequest, "This connection is initialized already.");
    const capabilities = objectParam(params, "capabilities") ?? {};
    const requested = params.protocolVersion === undefined ? "" : stringParam(params, "protocolVersion");
    this.#adoptRoot(params);
    connection.capabilities = capabilities;
    connection.revision = HANDSHAKE_REVISIONS.includes(requested) ? requested : HANDSHAKE_REVISIONS[0]!;
    return {
      protocolVersion: connection.revision,
      capabilities: capabilitiesOf(engine),
      serverInfo: connection.dispatcher.serverInfo,
      instructions: engine.catalog.instructions,
    };
  }

  #adoptRoot(params: JsonObject): void {
    if (!params.rootPath && !params.rootUri) return;
    const folder = params.rootPath ? stringParam(params, "rootPath") : pathOfUri(stringParam(params, "rootUri"));
    if (folder === undefined) throw invalidParams('"rootUri" must be a local file: URI.');
    try {
      if (this.session) this.session.root = sessionRoot(folder, this.engine.root);
    } catch (error) {
      throw isToolError(error) ? invalidParams(error.message) : error;
    }
  }
}
