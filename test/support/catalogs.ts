import fs from "node:fs";
import path from "node:path";
import { ROOT } from "./project.js";

/**
 * The `tools/list` results of public servers, one JSON file each. They are other people's data, so they lie outside the
 * repository. This project's own list is always among them.
 */
export function readCatalogs() {
  const folder = process.env.TOOLWRIGHT_CATALOGS ?? path.join(ROOT, "../shared/cases/catalogs");
  const isThere = fs.existsSync(folder);
  if (!isThere)
    fs.writeSync(2, "\n*** SKIPPING other servers' tool lists. Set TOOLWRIGHT_CATALOGS to a folder of them. ***\n");
  const files = (isThere ? fs.readdirSync(folder) : [])
    .filter((name) => name.endsWith(".json"))
    .map((name) => path.join(folder, name));
  return [path.join(ROOT, "generated/catalog.json"), ...files].map((file) => ({
    name: path.basename(file),
    file,
    tools: JSON.parse(fs.readFileSync(file, "utf8")).tools,
  }));
}
