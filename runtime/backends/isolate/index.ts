// `isolate: true`, in the server: runs a handler in a pooled Node process, and serves its `ctx` from here.
import type { ChildProcess } from "node:child_process";
import { fileURLToPath, pathToFileURL } from "node:url";
import { result } from "../../contract/content.js";
import { UnusableResult } from "../../core/pipeline/tool-result.js";
import { callOf } from "../../core/pipeline/context.js";
import type { Context } from "../context.js";
import type { BackendParts } from "../../core/pipeline/invoke.js";
import type { Lazy, PackedFiles } from "../../contract/definition.js";
import { ToolError } from "../../contract/errors.js";
import { describeExit, spawnStarted, tailOf } from "../../pool/owned-process.js";
import { unpackProgram } from "../../pool/program-file.js";
import { confineTool } from "../../sandbox/access.js";
import type { Confinement } from "../../sandbox/confinement.js";
import { Channel } from "./channel.js";
import { codeOf, confinedConfig, serveConfined } from "./confined.js";
import { type Peer, serve } from "./serve.js";

/** Calls past this many processes of one tool wait for a free one. */
const MAX_PROCESSES = 8;
const IDLE_MS = 60_000;
/** How long a handler may take to heed its signal, or a process to dispose of its services. */
const YIELD_GRACE_MS = 500;

export interface IsolatedCall {
  /** Starts the names under which this call's `ctx` is offered. */
  id: number;
  input: unknown;
  fixed: Pick<Context, "call" | "config" | "principal" | "groups" | "maxResult">;
  session: { id: string; values: Map<string, unknown> };
  mayWrite: boolean;
  isConfined: boolean;
  workers: string[];
  databases: string[];
}

export interface IsolatedOutcome {
  value?: unknown;
  parts?: Parameters<typeof result>[0];
  /** Why what the handler returned is no JSON. */
  problem?: string;
}

interface Isolate extends Peer {
  child: ChildProcess;
  confinement: Confinement | undefined;
  idleTimer?: NodeJS.Timeout;
}

/** The tool's own module, whose `isolate` export the new process serves. */
interface ToolSource {
  /** A CommonJS bundle has none. */
  url: string | undefined;
  slug: string;
  copy: Lazy<PackedFiles>;
}

/** A module that a bundler has merged with others cannot be loaded without running them. */
async function moduleUrlOf({ url, slug, copy }: ToolSource): Promise<string> {
  const ownFile = new RegExp(`/(tools/${slug}\\.[jt]s|${slug}-([\\da-f]{16}|[\\dA-Z]{8})\\.m?js)$`);
  return url !== undefined && ownFile.test(url) ? url : pathToFileURL(await unpackProgram(copy)).href;
}

export function isolated(
  source: ToolSource,
  memoryMb: number,
): (parts: BackendParts) => Promise<(input: unknown, ctx: object) => Promise<never>> {
  return async (parts) => {
    const pool = new IsolatePool(parts, source, memoryMb);
    return (input, ctx) => pool.run(input, ctx as Context<unknown, unknown, string>) as Promise<never>;
  };
}

class IsolatePool {
  readonly #all = new Set<Isolate>();
  readonly #free: Isolate[] = [];
  readonly #waiting: (() => void)[] = [];
  #running = 0;
  #calls = 0;

  constructor(
    private readonly parts: BackendParts,
    private readonly source: ToolSource,
    private readonly memoryMb: number,
  ) {
    parts.lifecycle.onClose(() => Promise.all(Array.from(this.#all, (isolate) => this.#retire(isolate))));
  }

  async run(input: unknown, ctx: Context<unknown, unknown, string>): Promise<unknown> {
    if (this.#running < MAX_PROCESSES) this.#running++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    let isolate: Isolate | undefined;
    try {
      ctx.signal.throwIfAborted();
      const confined = await confineTool(ctx);
      isolate = this.#takeFree(confined) ?? (await this.#start(confined));
      clearTimeout(isolate.idleTimer);
      return await this.#runIn(isolate, input, ctx);
    } finally {
      if (isolate && this.#all.has(isolate)) this.#rest(isolate);
      const next = this.#waiting.shift();
      if (next) next();
      else this.#running--;
    }
  }

  /** A confined process serves only the root that it started in. */
  #takeFree(confined: Confinement | undefined): Isolate | undefined {
    for (const stale of this.#free.filter(({ confinement }) => confinement?.isIntact === false))
      void this.#retire(stale);
    const index = this.#free.findLastIndex(({ confinement }) => confinement?.root === confined?.root);
    if (index >= 0) return this.#free.splice(index, 1)[0];
    const spare = this.#all.size >= MAX_PROCESSES && this.#free.find(({ holds }) => holds === 0);
    if (spare) void this.#retire(spare);
    return undefined;
  }

  async #runIn(isolate: Isolate, input: unknown, ctx: Context<unknown, unknown, string>): Promise<unknown> {
    const { channel, child, confinement } = isolate;
    const { definition } = this.parts;
    const { session } = callOf(ctx);
    const id = ++this.#calls;
    channel.offered.set(`ctx ${id}`, (path: string[], args: unknown[]) =>
      confinement
        ? serveConfined(isolate, ctx, { definition, confinement }, path, args)
        : serve(isolate, ctx, path, args),
    );
    let killer: NodeJS.Timeout | undefined;
    const stop = (): void => {
      channel.call("abort", id).catch(() => {});
      killer = setTimeout(() => child.kill(), YIELD_GRACE_MS);
    };
    ctx.signal.throwIfAborted();
    ctx.signal.addEventListener("abort", stop, { once: true });
    try {
      const call: IsolatedCall = {
        id,
        input,
        fixed: {
          call: ctx.call,
          config: confinement ? confinedConfig(ctx, definition, confinement) : ctx.config,
          principal: ctx.principal,
          groups: ctx.groups,
          maxResult: ctx.maxResult,
        },
        session: { id: session.id, values: new Map([...session.values].filter(([, value]) => canCross(value))) },
        mayWrite: "writeFile" in ctx.workspace,
        isConfined: confinement !== undefined,
        workers: Object.keys(ctx.workers),
        databases: Object.keys(ctx.databases),
      };
      const { value, parts, problem } = await channel.call<IsolatedOutcome>("run", call);
      if (problem !== undefined) throw new (call.mayWrite ? UnusableResult : TypeError)(problem);
      return parts ? result(parts) : value;
    } finally {
      clearTimeout(killer);
      ctx.signal.removeEventListener("abort", stop);
      channel.offered.delete(`ctx ${id}`);
    }
  }

  async #start(confined: Confinement | undefined): Promise<Isolate> {
    const { parts, memoryMb } = this;
    const loaders = process.execArgv.filter((flag, i, all) =>
      [flag, all[i - 1]].some((each) => /^--(import|require|loader)/.test(each ?? "")),
    );
    const program = await (await import("#standalone/isolate")).default();
    const moduleUrl = await moduleUrlOf(this.source);
    const args = [program, moduleUrl, String(memoryMb)];
    const confinement = confined?.needing({ code: codeOf(program, fileURLToPath(moduleUrl), loaders) });
    const command = [process.execPath, ...loaders, `--max-old-space-size=${memoryMb}`, ...args];
    const child = await spawnStarted(parts, command, {
      stdio: ["ignore", "pipe", "pipe", "ipc"],
      serialization: "advanced",
      confinement,
    });
    const isolate = { child, channel: new Channel(child), holds: 0, confinement };
    const stderr = tailOf(child.stderr, 8000);
    for (const stream of [child.stdout!, child.stderr!])
      stream.setEncoding("utf8").on("data", (text: string) => parts.log.printed(text));
    this.#all.add(isolate);
    child.once("exit", () => this.#forget(isolate));
    child.once("close", (code, signal) => {
      const cause = stderr().includes("out of memory")
        ? `passed its limit of ${memoryMb} MB of memory`
        : `ended with ${describeExit(code, signal)}`;
      isolate.channel.close(
        new ToolError(`The tool's process ${cause}. It may have done part of its work.`, { code: "worker-lost" }),
      );
    });
    await new Promise((resolve, reject) => {
      isolate.channel.offered.set("ready", resolve);
      child.once("close", () => reject(new Error(`The isolated process did not start: ${stderr()}`)));
    });
    return isolate;
  }

  #rest(isolate: Isolate): void {
    this.#free.push(isolate);
    isolate.idleTimer = setTimeout(
      () => (isolate.holds > 0 ? isolate.idleTimer!.refresh() : void this.#retire(isolate)),
      IDLE_MS,
    ).unref();
  }

  #forget(isolate: Isolate): void {
    clearTimeout(isolate.idleTimer);
    this.#all.delete(isolate);
    if (this.#free.includes(isolate)) this.#free.splice(this.#free.indexOf(isolate), 1);
  }

  async #retire(isolate: Isolate): Promise<void> {
    this.#forget(isolate);
    const killer = setTimeout(() => isolate.child.kill(), YIELD_GRACE_MS);
    await isolate.channel.call("close").catch(() => {});
    clearTimeout(killer);
    isolate.child.kill();
  }
}

function canCross(value: unknown): boolean {
  try {
    structuredClone(value);
    return true;
  } catch {
    return false;
  }
}
