import path from "node:path";
import { build } from "esbuild";
import { PREBUILT_DIR } from "../emit/prebuilt.js";
import { notice, type OutputFile } from "../output/files.js";
import { PACKAGE_ROOT } from "../package-root.js";

let assets: Promise<Record<string, string>> | undefined;

/** The docs site's scripts and styles, by file name. */
export function siteAssets(): Promise<Record<string, string>> {
  return (assets ??= bundleAssets());
}

/** A server carries them, for `--docs`. */
export async function emitSiteAssets(): Promise<OutputFile> {
  const text = `// ${notice()}\nexport default ${JSON.stringify(await siteAssets())};\n`;
  return { path: `${PREBUILT_DIR}/site.mjs`, text };
}

async function bundleAssets(): Promise<Record<string, string>> {
  const { outputFiles } = await build({
    absWorkingDir: path.join(PACKAGE_ROOT, "generator/templates/site"),
    entryPoints: ["site.ts", "form.ts", "site.css"],
    outdir: "out",
    bundle: true,
    // A page that is opened as a file cannot load modules.
    format: "iife",
    minifyWhitespace: true,
    target: "es2022",
    write: false,
    logLevel: "silent",
    banner: { js: `// ${notice()}`, css: `/* ${notice()} */` },
  });
  return Object.fromEntries(outputFiles.map((file) => [path.basename(file.path), file.text]));
}
