// `isolate: true`, in the handler's own process.
import fs from "node:fs";
import { asResult } from "../../contract/content.js";
import type { Context } from "../context.js";
import type { AnyHandler, SetupEntry } from "../../contract/definition.js";
import { errorMessage, Interruption, isInterruption } from "../../contract/errors.js";
import type { JsonObject } from "../../contract/json.js";
import { Log } from "../../core/log.js";
import { toJson } from "../../core/pipeline/tool-result.js";
import { Secrets } from "../../core/secrets.js";
import { Services } from "../../core/services.js";
import { Slot } from "../../contract/schema/shape.js";
import type { Schema } from "../../contract/schema/types.js";
import { project } from "../../contract/schema/walk.js";
import type { IsolatedCall, IsolatedOutcome } from "./index.js";
import { openLogOutput } from "../../system/log-output.js";
import { Channel } from "./channel.js";
import { ownWorkspace } from "./own-workspace.js";

const READS = ["findRoot", "root", "setRoot", "resolve", "relative", "readFile", "readText", "list"];

export interface IsolatedModule {
  output?: Schema;
  setups?: readonly SetupEntry[];
  handler: () => Promise<AnyHandler>;
}

export function host(module: IsolatedModule): void {
  const log = new Log({}, new Secrets(), openLogOutput);
  process.on(
    "unhandledRejection",
    (reason) => isInterruption(reason) || log.failure("handler.unhandled-rejection", reason),
  );
  process.on("disconnect", () => process.exit());
  const channel = new Channel(process);
  const aborts = new Map<number, AbortController>();
  let services: Services | undefined;

  channel.offered.set("abort", (id: number) => aborts.get(id)?.abort(new Interruption("The call is over.")));
  channel.offered.set("close", () => services?.dispose());
  channel.offered.set("run", async (call: IsolatedCall): Promise<IsolatedOutcome> => {
    const abort = new AbortController();
    aborts.set(call.id, abort);
    try {
      services ??= new Services(() => call.fixed.config as JsonObject, log);
      const handler = await module.handler();
      const ctx = {
        ...remoteContext(channel, call, abort.signal),
        signal: abort.signal,
        services: module.setups && (await services.get(module.setups)),
      };
      const returned = await handler(call.input as never, ctx as never);
      return outcomeOf(module, returned);
    } finally {
      aborts.delete(call.id);
    }
  });
  void channel.call("ready");
}

/** Getters and `toJSON` do not cross between processes. */
function outcomeOf({ output }: IsolatedModule, returned: unknown): IsolatedOutcome {
  const plain = (value: unknown): unknown => {
    const json = toJson(output === undefined ? value : project(Slot.of(output), value)) as string | undefined;
    return json === undefined ? undefined : JSON.parse(json);
  };
  try {
    const chosen = asResult(returned);
    if (!chosen) return { value: plain(returned) };
    const { content, data, isError } = chosen;
    return { parts: { content, data: plain(data), isError } as IsolatedOutcome["parts"] };
  } catch (error) {
    return { problem: errorMessage(error) };
  }
}

function remoteContext(
  channel: Channel,
  call: IsolatedCall,
  signal: AbortSignal,
): Record<Exclude<keyof Context, "signal" | "services">, unknown> {
  const remote =
    (...path: string[]) =>
    (...args: unknown[]) =>
      channel.call(`ctx ${call.id}`, path, args);
  const unawaited =
    (...path: string[]) =>
    (...args: unknown[]) =>
      void remote(...path)(...args);
  const members = (names: readonly string[], ...path: string[]): object =>
    Object.fromEntries(names.map((name) => [name, remote(...path, name)]));
  const { values } = call.session;
  const writing = {
    ...members(["resolveForWrite", "writeFile"], "workspace"),
    async update(file: string, change: () => unknown) {
      const name = channel.offer(change);
      await remote("workspace", "update")(file, name).finally(() => channel.offered.delete(name));
    },
  };
  const database = (name: string): object => ({
    query: remote("databases", name, "query"),
    async transaction(work: (transaction: object) => unknown) {
      // What `work` gives or throws need not be able to cross.
      let outcome: Promise<unknown> | undefined;
      const callback = channel.offer(async (query: string) => {
        await (outcome = (async () => work({ query: (...args: unknown[]) => channel.call(query, ...args) }))());
      });
      try {
        await remote("databases", name, "transaction")(callback);
      } finally {
        channel.offered.delete(callback);
        await outcome;
      }
      return outcome;
    },
  });
  return {
    ...call.fixed,
    workspace: call.isConfined
      ? ownWorkspace(channel, remote, call.mayWrite, signal)
      : {
          ...members(READS, "workspace"),
          ...(call.mayWrite && writing),
          allowRead: unawaited("workspace", "allowRead"),
          stat: async (file: string) =>
            fs.statSync((await remote("workspace", "resolve")(file)) as string, { throwIfNoEntry: false }),
        },
    session: {
      id: call.session.id,
      get: (key: string) => values.get(key),
      set: (key: string, value: unknown) =>
        unawaited("session", "set")(key, structuredClone(values.set(key, value).get(key))),
      delete: (key: string) => void (values.delete(key) && remote("session", "delete")(key)),
      onEnd(cleanUp: () => unknown) {
        let isWanted = true;
        const name = channel.offer(async () => {
          if (channel.offered.delete(name) && isWanted) await cleanUp();
        });
        unawaited("session", "onEnd")(name);
        return () => void (isWanted = false);
      },
    },
    workers: Object.fromEntries(
      call.workers.map((name) => [name, members(["call", "kill", "status"], "workers", name)]),
    ),
    databases: Object.fromEntries(call.databases.map((name) => [name, database(name)])),
    spawn: () =>
      Promise.reject(new Error("In an isolated handler, use node:child_process. Its children end with its process.")),
    progress: unawaited("progress"),
    log: unawaited("log"),
    changed: unawaited("changed"),
    startTask: remote("startTask"),
    token: remote("token"),
    ask: remote("ask"),
    confirm: remote("confirm"),
    sample: remote("sample"),
    roots: remote("roots"),
  };
}
