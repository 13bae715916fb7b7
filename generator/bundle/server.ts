// Makes all of generated/ and dist/, in memory.
import path from "node:path";
import { emitCode } from "../emit/index.js";
import { emitPrebuilt, tablesOf } from "../emit/prebuilt.js";
import type { Reuse } from "../emit/reuse.js";
import { emitValidators } from "../emit/validators.js";
import type { Model } from "../model/model.js";
import type { Cache } from "../shared/cache.js";
import type { OutputFile } from "../shared/files.js";
import { siteAssets } from "./site-assets.js";
import { bundleCode } from "./code-chunks.js";
import { assembleDist } from "./dist.js";
import type { VirtualFiles } from "./esbuild.js";
import { validatorSupport } from "./validator-support.js";

interface Options {
  /** The starting points for missing handlers. */
  stubs?: readonly OutputFile[];
  cache?: Cache;
  reuse?: Reuse;
  /** More work for the time that the bundler takes. */
  meanwhile?: () => void;
}

export interface BuiltServer {
  generated: OutputFile[];
  dist: OutputFile[];
  hasEveryExport: boolean;
}

/** Throws the bundler's failure. */
export async function buildServer(
  model: Model,
  { stubs = [], cache, reuse, meanwhile }: Options = {},
): Promise<BuiltServer> {
  const { projectDir } = model;
  const [support, assets] = await Promise.all([validatorSupport.get(), siteAssets.get()]);
  const byPath = (files: readonly OutputFile[]): VirtualFiles =>
    new Map(files.map((file) => [path.join(projectDir, file.path), file.text]));
  const emit = once(async () => {
    const compiling = emitValidators(model, { support, cache });
    const tables = tablesOf(model, assets);
    const others = [...emitPrebuilt(model, tables), ...emitCode(model, reuse)];
    meanwhile?.();
    const validators = await compiling;
    return { validators, tables, generated: [...validators.files, ...others] };
  });
  const bundling = {
    projectDir,
    external: model.server.external,
    standIns: byPath(stubs),
    generated: once(async () => byPath((await emit()).generated)),
  };
  const code = await bundleCode(model, bundling, emit);
  const { generated, ...parts } = await emit();
  return { generated, dist: await assembleDist(model, { ...parts, code }), hasEveryExport: code.hasEveryExport };
}

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}
