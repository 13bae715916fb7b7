// Requests to the session's Lisp image.
import { type ReadOnlyContext, ToolError } from "toolwright/runtime";
import type { Config } from "../../../generated/types.js";
import { mayShareFolder } from "./confined.js";
import { findDefinitionFiles } from "./definition-files.js";
import { initHookOf } from "./init-hook.js";
import { isOn } from "./settings.js";

export type LispContext = ReadOnlyContext<Config, unknown, "lisp">;

interface Reply<Value> {
  value: Value;
  /** The source folders of ASDF's systems, if they have changed since the stamp that was sent. */
  sources?: { stamp: string; folders: string[] };
}

const SOURCES_STAMP = "lisp.sources";

export async function askImage<Value>(ctx: LispContext, method: string, params: object): Promise<Value> {
  const { config, session, workspace } = ctx;
  const root = (await workspace.findRoot())?.path;
  const { value, sources } = await ctx.workers.lisp.call<Reply<Value>>(method, {
    ...params,
    root,
    sources_stamp: session.get(SOURCES_STAMP),
    swank: (isOn(config.lispSwank) && config.lispAttach === undefined) || undefined,
    init: config.lispInitSystem ? await initRequest(ctx, root) : undefined,
  });
  if (sources) {
    session.set(SOURCES_STAMP, sources.stamp);
    for (const folder of sources.folders.filter((each) => mayShareFolder(config, each))) {
      try {
        workspace.allowRead(folder);
      } catch (error) {
        // A system stays registered after its folder is deleted.
        if (!(error instanceof ToolError)) throw error;
      }
    }
  }
  return value;
}

/** For a request that loads systems. One that was interrupted gives `timeout`, whose data has the output so far. */
export async function askToLoad<Value>(
  ctx: LispContext,
  method: string,
  params: object,
): Promise<{ duration_ms: number } & ({ value: Value } | { timeout: ToolError })> {
  const definitions = await findDefinitionFiles((await ctx.workspace.findRoot())?.path);
  const started = performance.now();
  const outcome = await askImage<Value>(ctx, method, { ...params, definitions }).then(
    (value) => ({ value }),
    (error: unknown) => {
      if (!(error instanceof ToolError) || error.code !== "timeout") throw error;
      return { timeout: error };
    },
  );
  return { ...outcome, duration_ms: Math.round(performance.now() - started) };
}

async function initRequest({ config, session, workers }: LispContext, root?: string): Promise<object | undefined> {
  const mine = (await workers.lisp.status()).workers.find((worker) => worker.isMine);
  if (!initHookOf(config)?.claim(session) || mine?.details.init_state) return undefined;
  return {
    system: config.lispInitSystem!.toLowerCase(),
    eval: config.lispInitEval,
    package: config.lispInitPackage,
    entry: config.lispInitEntry,
    definitions: await findDefinitionFiles(root),
  };
}
