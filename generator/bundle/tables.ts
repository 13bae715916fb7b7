// Stores the modules of generated/prebuilt/ that hold only data as data, which Node reads sooner than code.
import path from "node:path";
import type { Plugin } from "esbuild";
import type { Tables } from "../emit/prebuilt.js";
import { contentHash } from "../shared/files.js";
import { replacing } from "./esbuild.js";

interface StoredTables {
  chunks: { name: string; text: string; hash: string }[];
  /** `toChunks` leads from the bundled file to the chunks. */
  link(toChunks: string): Plugin;
}

export function storeTables(tables: Tables): StoredTables {
  const chunks = new Map(
    Object.entries(tables.json).map(([table, json]) => {
      const [text, extension] = table === "listing" ? [tables.listingLines, "jsonl"] : [json, "json"];
      const hash = contentHash(text);
      return [`${table}.mjs`, { name: `${table}-${hash}.${extension}`, text, hash }];
    }),
  );
  // As an ES module, one that could not be read would never be tried again.
  const reader = (file: string): string =>
    file.endsWith(".json")
      ? `module.exports = require("${file}");`
      : `const [rest, ...tools] = require("node:fs").readFileSync(__dirname + "/${file}", "latin1").split("\\n");
module.exports = { ...JSON.parse(rest), tools };`;
  const link = (toChunks: string): Plugin =>
    replacing("tables", /^\.\/prebuilt\//, (specifier, { namespace }) => {
      const chunk = namespace === "generated" ? chunks.get(path.posix.basename(specifier)) : undefined;
      return chunk && reader(toChunks + chunk.name);
    });
  return { chunks: [...chunks.values()], link };
}
