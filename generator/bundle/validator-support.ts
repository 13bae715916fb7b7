import path from "node:path";
import { build } from "esbuild";
import { PackagePart } from "../shared/package-parts.js";
import { baseOptions, OWN_PACKAGE, RUNTIME_DIR } from "./esbuild.js";

/** An expression for the function that validators know as `require`. */
export const validatorSupport = new PackagePart("validator-support", async (): Promise<string> => {
  const { outputFiles } = await build({
    ...baseOptions(OWN_PACKAGE),
    entryPoints: [path.join(RUNTIME_DIR, "internal/validation.ts")],
    format: "iife",
    globalName: "support",
    minify: true,
  });
  return `(() => {\n${outputFiles[0]!.text}return support.helper;\n})()`;
});
