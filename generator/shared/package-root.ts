import fs from "node:fs";
import path from "node:path";
import url from "node:url";

/** The folder of the toolwright package, whether this code runs from `generator/` or from `build/generator/`. */
export const PACKAGE_ROOT = findRoot(path.dirname(url.fileURLToPath(import.meta.url)));

function findRoot(folder: string): string {
  const isRoot =
    fs.existsSync(path.join(folder, "spec.schema.json")) && fs.existsSync(path.join(folder, "package.json"));
  return isRoot || path.dirname(folder) === folder ? folder : findRoot(path.dirname(folder));
}

export function readPackageFile(file: string): string {
  return fs.readFileSync(path.join(PACKAGE_ROOT, file), "utf8").replaceAll("\r\n", "\n");
}
