// Makes all of generated/ and dist/, in memory.
import path from "node:path";
import { STANDALONE_DIR } from "../emit/declarations.js";
import { emitCode } from "../emit/index.js";
import { emitPrebuilt, tablesOf } from "../emit/prebuilt.js";
import { AFRESH, type Reuse } from "../emit/reuse.js";
import { planValidators } from "../emit/validators.js";
import type { Model } from "../model/model.js";
import type { Cache } from "../shared/cache.js";
import { fileOf, type OutputFile } from "../shared/files.js";
import { CHUNKS_DIR } from "./chunks.js";
import { bundleDist } from "./dist.js";
import type { VirtualFiles } from "./esbuild.js";
import { bundleFetch } from "./fetch.js";
import { bundleCodeFirst, collectSooner, isLarge } from "./large.js";
import { siteAssets } from "./site-assets.js";
import { bundleIsolated, bundleStandalone } from "./standalone.js";
import { validatorSupport } from "./validator-support.js";

interface Options {
  /** The starting points for missing handlers. */
  stubs?: readonly OutputFile[];
  cache?: Cache;
  reuse?: Reuse;
}

export interface BuiltServer {
  generated: OutputFile[];
  dist: OutputFile[];
  hasEveryExport: boolean;
}

/** Throws the bundler's failure. */
export async function buildServer(
  model: Model,
  { stubs = [], cache, reuse = AFRESH }: Options = {},
): Promise<BuiltServer> {
  const { projectDir } = model;
  const [support, assets] = await Promise.all([validatorSupport.get(), siteAssets.get()]);
  const byPath = (files: readonly OutputFile[]): VirtualFiles =>
    new Map(files.map((file) => [path.join(projectDir, file.path), file.text]));
  const sources = { projectDir, external: model.server.external, standIns: byPath(stubs) };
  if (isLarge(model)) collectSooner();
  const code = isLarge(model) ? await bundleCodeFirst(model, sources, cache) : undefined;
  using validators = planValidators(model, { support, cache, reuse });
  const tables = tablesOf(model, assets, reuse);
  const generated = [
    ...validators.shared,
    ...emitPrebuilt(model, tables),
    ...emitCode(model, reuse),
    ...(await bundleStandalone(sources, model.standalone, STANDALONE_DIR)),
  ];
  const bundling = { ...sources, generated: byPath(generated) };
  const dist = await bundleDist(model, bundling, {
    generated,
    code,
    cache,
    tables,
    validatorChunks: validators.chunkNames,
  });
  const isolated = await bundleIsolated(model, bundling);
  const { files, chunks } = await validators.finish();
  const web = model.server.fetchTarget
    ? [await bundleFetch(model, { ...sources, generated: byPath([...files, ...generated]) })]
    : [];
  return {
    generated: [...files, ...isolated, ...generated],
    dist: [...Array.from(chunks, ([name, content]) => fileOf(`${CHUNKS_DIR}/${name}`, content)), ...web, ...dist.files],
    hasEveryExport: dist.hasEveryExport,
  };
}
