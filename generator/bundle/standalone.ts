// Bundles code that runs in another thread, process or page. Once it is data, no later transpiler or bundler alters it.
import path from "node:path";
import { build, type BuildOptions, type Plugin } from "esbuild";
import { isIsolated, isolatedName } from "../emit/entry-definition.js";
import { PREBUILT_DIR } from "../emit/prebuilt.js";
import type { Model, Standalone } from "../model/model.js";
import { contentHash, notice, type OutputFile } from "../shared/files.js";
import { type Bundling, baseOptions, ESM_OPTIONS, entryPointsOf, realPaths, sourcesOf } from "./esbuild.js";

/** The modules that stand for these files, in `folder`. */
export async function bundleStandalone(
  bundling: Bundling,
  sources: readonly Standalone[],
  folder: string,
): Promise<OutputFile[]> {
  const made = await Promise.all(sources.map((each) => (each.kind === "in-page" ? forPage : forNode)(bundling, each)));
  return made.flat().map(([name, text]) => ({ path: `${folder}/${name}`, text }));
}

/** The program, a copy of it as data for whoever bundles generated/, and the module that gives the path of either. */
async function forNode(bundling: Bundling, { name, file }: Standalone): Promise<[string, string][]> {
  const program = await bundleOne(bundling, { ...ESM_OPTIONS, entryPoints: [file], format: "esm" });
  const stem = `${name}-${contentHash(program)}`;
  const finder = `// ${notice()}
import { programFile } from "toolwright/internal/standalone";
export default () => programFile("${stem}.mjs", import.meta.url, () => import("./${stem}.packed.mjs"));
`;
  return [
    [`${stem}.mjs`, program],
    [`${stem}.packed.mjs`, packed(program)],
    [`${name}.mjs`, finder],
  ];
}

async function forPage(bundling: Bundling, { name, file }: Standalone): Promise<[string, string][]> {
  const options = { entryPoints: [file], platform: "browser", target: "es2022" } satisfies BuildOptions;
  const code = await bundleOne(bundling, {
    ...options,
    format: "iife",
    globalName: "exported",
    minifyWhitespace: true,
  });
  const { metafile } = await build({ ...baseOptions(bundling), ...options, format: "esm" });
  const module = `// ${notice()}
const code = ${JSON.stringify(code)};
const sourceOf = (name) => \`function () { \${code} return exported[\${JSON.stringify(name)}].apply(this, arguments); }\`;
export default Object.fromEntries(${JSON.stringify(Object.values(metafile.outputs)[0]!.exports)}.map((name) => [name, sourceOf(name)]));
`;
  return [[`${name}.mjs`, module]];
}

/** A copy of each isolated tool's module, for a bundle in which that module is no file of its own. */
export function bundleIsolated({ tools }: Model, bundling: Bundling): Promise<OutputFile[]> {
  const copies = tools.flatMap((tool) => (isIsolated(tool.backend) ? [{ tool, code: tool.backend.code }] : []));
  return Promise.all(
    copies.map(async ({ tool, code }) => {
      const codeFiles = realPaths([code, ...tool.setups]);
      const onlyItsCode: Plugin = {
        name: "only-its-code",
        setup: (bundler) =>
          bundler.onResolve({ filter: /./, namespace: "generated" }, ({ path: specifier, kind, resolveDir }) =>
            kind !== "dynamic-import" || sourcesOf(resolveDir, specifier).some((file) => codeFiles.has(file))
              ? undefined
              : { external: true },
          ),
      };
      const { outputFiles } = await build({
        ...baseOptions({ ...bundling, codeFiles }, [onlyItsCode]),
        ...ESM_OPTIONS,
        entryPoints: entryPointsOf(`./generated/${tool.slug}.ts`, codeFiles),
        outdir: "out",
        entryNames: "[dir]/[name]-[hash]",
        format: "esm",
      });
      return { path: path.posix.join(PREBUILT_DIR, isolatedName(tool)), text: packed(outputFiles[0]!.text) };
    }),
  );
}

async function bundleOne(bundling: Bundling, options: BuildOptions): Promise<string> {
  const { outputFiles } = await build({ ...baseOptions(bundling), ...options, write: false });
  return outputFiles[0]!.text;
}

/** In the form of a worker's files, which the runtime unpacks. */
function packed(program: string): string {
  const files = JSON.stringify({ "program.mjs": Buffer.from(program).toString("base64") });
  return `// ${notice()}\nexport default { hash: "${contentHash(files)}", load: async () => ({ default: ${files} }) };\n`;
}
