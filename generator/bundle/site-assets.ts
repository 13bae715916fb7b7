import path from "node:path";
import { build } from "esbuild";
import { notice } from "../shared/files.js";
import { PackagePart } from "../shared/package-parts.js";
import { PACKAGE_ROOT } from "../shared/package-root.js";

/** The docs site's scripts and styles, by file name. A server carries them, for `--docs`. */
export const siteAssets = new PackagePart("site-assets", bundleAssets);

async function bundleAssets(): Promise<Record<string, string>> {
  const { outputFiles } = await build({
    absWorkingDir: path.join(PACKAGE_ROOT, "generator/templates/site"),
    entryPoints: ["site.ts", "dev.ts", "site.css"],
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
