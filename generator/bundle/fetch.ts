// `dist/fetch.mjs`: the same modules of generated/, with the portable part of the runtime, as one ES module.
import fs from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import { build, type Message, type Metafile, type Plugin } from "esbuild";
import type { Model } from "../model/model.js";
import { notice, type OutputFile } from "../shared/files.js";
import { type Bundling, baseOptions, entryPointsOf, RUNTIME_DIR, realPaths } from "./esbuild.js";

/** Marks the bundler's faults that are this target's. */
export const FETCH_PLUGIN = "fetch-target";

const MAIN = `import { serve } from "toolwright/internal/server";
import { definition } from "./server.js";
export default serve(definition);`;
/** What all three runtimes have, workerd with its flag nodejs_compat. */
const PORTABLE =
  /^(assert|async_hooks|buffer|crypto|diagnostics_channel|dns|events|net|path|process|querystring|stream|string_decoder|timers|tls|url|util|zlib)(\/|$)/;

export async function bundleFetch(model: Model, bundling: Bundling): Promise<OutputFile> {
  const codeFiles = realPaths(model.code);
  const generated = new Map(bundling.generated).set(path.join(model.projectDir, "generated/fetch.ts"), MAIN);
  const base = baseOptions({ ...bundling, generated, codeFiles }, [portably(model)]);
  const { outputFiles, metafile } = await build({
    ...base,
    alias: { ...base.alias, "toolwright/internal/server": path.join(RUNTIME_DIR, "web-entry.ts") },
    entryPoints: entryPointsOf("./generated/fetch.ts", codeFiles),
    inject: [path.join(RUNTIME_DIR, "system/globals.web.ts")],
    outdir: "out",
    entryNames: "[dir]/[name]-[hash]",
    format: "esm",
    platform: "neutral",
    target: "es2023",
    mainFields: ["module", "main"],
    conditions: ["workerd", "worker", "module"],
    banner: { js: `// ${notice()}` },
  });
  const output = Object.values(metafile.outputs).find(({ entryPoint }) => entryPoint?.endsWith("generated/fetch.ts"))!;
  // Only now is it known which imports are used.
  const lacking = new Set(
    output.imports
      .map((each) => each.path)
      .filter((name) => isBuiltin(name) && !PORTABLE.test(name.replace(/^node:/, ""))),
  );
  if (lacking.size > 0)
    throw Object.assign(new Error("Node's modules are used."), { errors: faultsOf(model, lacking, output, metafile) });
  return { path: "dist/fetch.mjs", text: outputFiles[0]!.text };
}

function portably({ tools }: Model): Plugin {
  const used = new Set(tools.flatMap(({ backend }) => (backend.kind === "planned" ? backend.name : [])));
  return {
    name: FETCH_PLUGIN,
    setup(bundler) {
      bundler.onResolve({ filter: /^toolwright\/upstream$/ }, () => ({
        errors: [{ text: "toolwright/upstream cannot work in dist/fetch.mjs, since it needs a lasting connection." }],
      }));
      bundler.onResolve({ filter: /^\.\.?\// }, ({ path: specifier, resolveDir, importer }) => {
        if (!importer.startsWith(RUNTIME_DIR)) return undefined;
        const backend = /^\.\.\/backends\/(\w+)\/index\.js$/.exec(specifier)?.[1];
        if (backend && !used.has(backend)) return { external: true, sideEffects: false };
        const twin = path.resolve(resolveDir, specifier).replace(/\.js$/, ".web.ts");
        return twin.endsWith(".web.ts") && fs.existsSync(twin) ? { path: twin } : undefined;
      });
      bundler.onResolve({ filter: /^(node:)?[a-z_/\d]+$/ }, ({ path: specifier, kind }) => {
        if (!isBuiltin(specifier)) return undefined;
        const name = `node:${specifier.replace(/^node:/, "")}`;
        // An ES module has no `require`, so a CommonJS package gets an import in its place.
        return kind === "require-call"
          ? { path: name, namespace: "required" }
          : { path: name, external: true, sideEffects: false };
      });
      bundler.onLoad({ filter: /./, namespace: "required" }, ({ path: name }) => ({
        contents: `import all from "${name}"; module.exports = all;`,
      }));
    },
  };
}

/** One at each import. */
function faultsOf(
  { projectDir }: Model,
  lacking: ReadonlySet<string>,
  output: Metafile["outputs"][string],
  { inputs }: Metafile,
): Partial<Message>[] {
  return Object.keys(output.inputs).flatMap((file) =>
    inputs[file]!.imports.flatMap(({ path: imported }) => {
      const name = imported.replace(/^required:/, "");
      const source = path.resolve(projectDir, file);
      if (!lacking.has(name) || !fs.existsSync(source)) return [];
      const lines = fs.readFileSync(source, "utf8").split(/\r?\n/);
      const written = new RegExp(`["'](node:)?${name.slice("node:".length)}["']`);
      const index = Math.max(
        0,
        lines.findIndex((line) => written.test(line)),
      );
      const found = written.exec(lines[index]!);
      const location = {
        file,
        namespace: "file",
        line: index + 1,
        column: found?.index ?? 0,
        length: found?.[0].length ?? 1,
        lineText: lines[index]!,
        suggestion: "",
      };
      return {
        pluginName: FETCH_PLUGIN,
        text: `${name} cannot work in dist/fetch.mjs, since not every web runtime has it.`,
        location,
        notes: [],
      };
    }),
  );
}
