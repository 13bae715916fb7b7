import { AsyncLocalStorage } from "node:async_hooks";
import type { Client } from "@modelcontextprotocol/client";
import type { Content, ToolResult } from "../../contract/content.js";
import type { Call } from "../../core/pipeline/call.js";
import { callOf } from "../../core/pipeline/context.js";
import type { Spawn } from "../../pool/workers.js";
import { isToolError, RpcCode, ToolError } from "../../contract/errors.js";
import { getOwn, isObject, type JsonObject } from "../../contract/json.js";
import { MORE_META, wholeResult } from "../../contract/kept-result.js";
import { taggedJson } from "../../contract/numerals.js";
import { LONGEST_TIMER_MS } from "../../core/options.js";
import { MASK, type Secrets } from "../../core/secrets.js";
import { didYouMean } from "../../contract/suggest.js";
import { callTool, type ToolCall } from "./call-tool.js";
import { type ConnectionEvents, causeOf, connect, isRefusal, type UpstreamTarget } from "./connect.js";
import { Connector } from "./connector.js";
import { secretsAmong } from "./masked-values.js";
import { UpstreamRequest } from "./request.js";

/** How long a program has to show that it still answers. One that was only cancelled may be finishing honest work. */
const GRACE_MS = { timeout: 2000, cancelled: 60_000 };
const LOG_LEVEL = "io.modelcontextprotocol/logLevel";

export interface UpstreamTool {
  name: string;
  title?: string;
  description?: string;
  inputSchema: JsonObject;
  outputSchema?: JsonObject;
  annotations?: JsonObject;
  execution?: JsonObject;
}

export interface UpstreamResult {
  content: Content[];
  structuredContent?: JsonObject;
  isError?: boolean;
}

interface UpstreamInfo {
  server?: { name: string; version?: string; title?: string };
  instructions?: string;
  capabilities: JsonObject;
}

type Send = (sending: Pick<ToolCall, "client" | "options" | "ask">, meta: JsonObject) => Promise<JsonObject>;

/** The bearer token for the call behind each `ctx`. It is no parameter, since the class is public. */
export const upstreamTokens = new WeakMap<object, string>();

/** Another MCP server. It is connected at first use, and again after it has died. No call that may have run is sent twice. */
export class Upstream {
  /** Told when it connects, disconnects or changes its tools. */
  onChange: () => void = () => {};
  /** Undefined while it is not connected. */
  toolCount: number | undefined;
  readonly #secrets: Secrets;
  readonly #connector: Connector;
  readonly #requests = new Set<UpstreamRequest>();
  readonly #caller = new AsyncLocalStorage<UpstreamRequest>();
  #tools: UpstreamTool[] | undefined;
  /** For what belongs to no one call: connecting, listing and leaving. */
  #latestToken: string | undefined;
  /** Whether it still answers is being found out, and new requests wait for that. */
  #check: Promise<void> | undefined;

  constructor(
    readonly name: string,
    private readonly target: UpstreamTarget,
    spawn: Spawn,
  ) {
    this.#secrets = secretsAmong("url" in target ? target.headers : target.env);
    this.#connector = new Connector(
      name,
      this.#secrets,
      (stop) => this.#caller.exit(() => connect(target, spawn, this.#events(), stop)),
      () => {
        this.#tools = this.toolCount = undefined;
        this.onChange();
      },
    );
  }

  /** Every page of its list, as it is now. */
  async tools(): Promise<UpstreamTool[]> {
    const { tools } = await this.#read(async (client) =>
      client.getServerCapabilities()?.tools ? client.listTools(undefined, { cacheMode: "refresh" }) : { tools: [] },
    );
    if (this.#connector.isOpen) {
      const isChanged = this.toolCount !== tools.length;
      [this.#tools, this.toolCount] = [tools, tools.length];
      if (isChanged) this.onChange();
    }
    return tools;
  }

  /** Every page of one of its other lists. It is empty if the server has no such list. */
  async list(kind: "resources" | "resourceTemplates" | "prompts"): Promise<JsonObject[]> {
    await this.#ensureTools();
    const lists = await this.#read(async (client): Promise<JsonObject> => {
      if (!client.getServerCapabilities()?.[kind === "prompts" ? kind : "resources"]) return {};
      const method = (
        { resources: "listResources", resourceTemplates: "listResourceTemplates", prompts: "listPrompts" } as const
      )[kind];
      // One capability stands for two lists, and many servers have only one of them.
      return client[method](undefined, { cacheMode: "refresh" }).catch((error: unknown) => {
        if (isRefusal(error) && error.code === RpcCode.methodNotFound) return {};
        throw error;
      });
    });
    return (lists[kind] ?? []) as JsonObject[];
  }

  /** What it says of itself. */
  info(): Promise<UpstreamInfo> {
    return this.#read(async (client) => ({
      server: client.getServerVersion(),
      instructions: client.getInstructions(),
      capabilities: client.getServerCapabilities() ?? {},
    }));
  }

  /** The name that it gives itself. */
  async serverName(): Promise<string | undefined> {
    return (await this.info()).server?.name;
  }

  /** Progress, messages, questions and cancellation pass between that server and the caller behind `ctx`. */
  async call(ctx: object, name: string, given: JsonObject, timeoutSeconds?: number): Promise<UpstreamResult> {
    const call = callOf(ctx);
    // The transports make numbers of the tagged digits.
    const args = JSON.parse(taggedJson(given)) as JsonObject;
    if (call.mayWrite && call.session.maskedSecrets && JSON.stringify(args).includes(MASK)) {
      const message = `The arguments hold ${MASK}, which stood for a secret in an earlier result, and would be written in its place. Nothing was sent. Change only the text around it.`;
      throw new ToolError(message, { code: "would-lose-secret" });
    }
    await this.#prepare(ctx, timeoutSeconds);
    const tool = await this.#toolNamed(name);
    const first = await this.#callTool(ctx, tool, args).catch((error: unknown): JsonObject => {
      if (!isRefusal(error)) throw error;
      return { isError: true, content: [{ type: "text", text: this.#secrets.mask(causeOf(error)) }] };
    });
    const result = getOwn(first._meta, MORE_META) ? await this.#whole(ctx, name, first) : first;
    const { content = [], structuredContent: data } = result;
    // Since 2026-07-28 it may be any value.
    const wrapped = data !== undefined && !isObject(data) && { structuredContent: { result: data } };
    return { ...result, content: content as Content[], ...wrapped };
  }

  /** The same for `resources/read`, `prompts/get` and `completion/complete`. Resolves with the protocol's result. */
  async request(ctx: object, method: string, params: JsonObject, timeoutSeconds?: number): Promise<JsonObject> {
    await this.#prepare(ctx, timeoutSeconds);
    await this.#ensureTools();
    return this.#relay(ctx, [method, params], ({ client, options }, _meta) =>
      client.request({ method: method as "resources/read", params: { ...params, _meta } }, options),
    ).catch((error: unknown) => this.#explain(error));
  }

  /** Stops its whole process tree. Resolves with whether there was anything to stop. */
  close(): Promise<boolean> {
    return this.#connector.close();
  }

  #callTool(ctx: object, tool: ToolCall["tool"], args: JsonObject): Promise<JsonObject> {
    return this.#relay(ctx, ["tools/call", tool.name, args], (sending, _meta) =>
      callTool({ ...sending, tool, params: { name: tool.name, arguments: args, _meta } }),
    );
  }

  /** Another Toolwright server has cut it, and its handle would mean nothing to this server's caller. */
  async #whole(ctx: object, name: string, cut: JsonObject): Promise<JsonObject> {
    const { maxMessageBytes } = callOf(ctx).limits;
    let bytes = 0;
    const whole = await wholeResult(cut as unknown as ToolResult, name, async (params) => {
      const page = await this.#callTool(ctx, { name: params.name, inputSchema: { type: "object" } }, params.arguments);
      if ((bytes += Buffer.byteLength(JSON.stringify(page.structuredContent ?? ""))) <= maxMessageBytes) return page;
      throw new Error(`It is larger than ${maxMessageBytes} bytes (--max-message-bytes).`);
    });
    // A page may have ended inside a secret.
    return this.#secrets.redact({ ...whole });
  }

  async #prepare(ctx: object, timeoutSeconds: number | undefined): Promise<void> {
    const call = callOf(ctx);
    this.#latestToken = upstreamTokens.get(ctx);
    if (timeoutSeconds !== undefined && !call.deadline) call.startDeadline(timeoutSeconds);
    if (!this.#check && this.target.startTimeoutSeconds === undefined) return;
    call.deadline?.pause();
    try {
      await this.info();
    } finally {
      call.deadline?.resume();
    }
  }

  /** The count of its tools is what shows that it is connected. */
  async #ensureTools(): Promise<void> {
    if (!this.#tools) await this.tools();
  }

  #refreshTools(): void {
    if (this.#connector.isOpen) this.tools().catch(() => {});
  }

  async #toolNamed(name: string): Promise<UpstreamTool> {
    const isIt = (tool: UpstreamTool): boolean => tool.name === name;
    const tools = this.#tools?.some(isIt) ? this.#tools : await this.tools();
    const tool = tools.find(isIt);
    if (tool) return tool;
    const names = tools.map((each) => each.name);
    throw new ToolError(
      `${this.name} has no tool "${name}".${didYouMean(name, names) || ` It has: ${names.slice(0, 40).join(", ")}.`}`,
      { code: "unknown-tool" },
    );
  }

  async #read<Data extends object>(read: (client: Client) => Promise<Data>): Promise<Data> {
    await this.#check;
    const data = await this.#connector
      .use(({ client }) => read(client))
      .catch((error: unknown) => this.#explain(error));
    return this.#secrets.redact(data);
  }

  /** `identity` tells a request that is repeated after a question from another. */
  async #relay(ctx: object, identity: unknown[], send: Send): Promise<JsonObject> {
    const call = callOf(ctx);
    call.throwIfEnded();
    const token = upstreamTokens.get(ctx);
    const key = JSON.stringify([identity, token]);
    const paused = [...this.#requests].find((each) => each.key === key && !each.call && !each.abort.signal.aborted);
    const result = (await (paused ?? this.#send(call, new UpstreamRequest(key, token), send)).resultFor(
      call,
    )) as JsonObject;
    // The request may have begun a new session.
    if (!this.#tools) this.#refreshTools();
    const masked = this.#secrets.redact(result);
    if (masked !== result || call.secrets.redact(result) !== result)
      (call.session.maskedSecrets ??= new Set()).add(this.#secrets);
    return masked;
  }

  #send(call: Call, request: UpstreamRequest, send: Send): UpstreamRequest {
    const { signal } = request.abort;
    const onprogress = ({ progress, total, message }: { progress: number; total?: number; message?: string }): void =>
      request.call?.feedback.progress(progress, total, message && this.#secrets.mask(message));
    const options = { signal, timeout: LONGEST_TIMER_MS, onprogress };
    const ask: ToolCall["ask"] = (method, params) => request.ask(method, this.#secrets.redact(params));
    const level = call.caller.meta?.[LOG_LEVEL];
    const meta = { ...call.propagated, ...(level !== undefined && { [LOG_LEVEL]: level }) };
    if ("command" in this.target) signal.addEventListener("abort", () => this.#checkAfter(signal.reason));
    this.#requests.add(request);
    request.outcome = this.#caller
      .run(request, () => this.#connector.use(({ client }) => send({ client, options, ask }, meta), signal))
      .finally(() => this.#requests.delete(request));
    request.outcome.then(
      () => this.#connector.noteSuccess(),
      () => {},
    );
    return request;
  }

  #checkAfter(reason: unknown): void {
    if (!isToolError(reason) || reason.code !== "timeout") void this.#connector.replaceIfStuck(GRACE_MS.cancelled);
    else this.#check ??= this.#connector.replaceIfStuck(GRACE_MS.timeout).finally(() => (this.#check = undefined));
  }

  #events(): ConnectionEvents {
    // On stdio the older revisions do not say which call a question or a message belongs to.
    const current = (): UpstreamRequest | undefined => this.#caller.getStore() ?? [...this.#requests].at(-1);
    return {
      token: () => this.#caller.getStore()?.token ?? this.#latestToken,
      asked: (method, params) =>
        current()?.ask(method, this.#secrets.redact(params)) ?? Promise.reject(new Error("No call is under way.")),
      logged: (level, data) => {
        const call = current()?.call;
        const text = typeof data === "string" ? data : JSON.stringify(data ?? null);
        call?.caller.log(level, call.secrets.mask(this.#secrets.mask(text)));
      },
      toolsChanged: () => this.#refreshTools(),
    };
  }

  #explain(error: unknown): never {
    if (!isRefusal(error)) throw error;
    throw this.#connector.failure(`${this.name} answered with an error: ${causeOf(error)}.`);
  }
}
