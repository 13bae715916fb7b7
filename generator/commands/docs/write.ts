import fs from "node:fs";
import path from "node:path";
import { type SiteCatalog, siteFiles, UsageError } from "toolwright/internal/compiler";
import { catalogOf } from "../../emit/catalog.js";
import type { Model } from "../../model/model.js";
import { notice } from "../../shared/files.js";
import { planOutput } from "../../output/plan.js";
import { writeAll } from "../../output/write.js";
import { isFolder } from "../../spec/source-file.js";
import { siteAssets } from "../../bundle/site-assets.js";

const PAGE_FOLDERS = ["tools", "resources", "prompts"];
/** With this file, GitHub Pages publishes a branch as it is. Anyone's will do. */
const NO_JEKYLL = ".nojekyll";

/** Writes the docs site. If files of someone else's are in the way, it writes nothing and returns them. */
export async function writeSite(model: Model, out: string): Promise<string[]> {
  if (fs.existsSync(out) && !isFolder(out)) throw new UsageError(`--out must name a folder, and ${out} is a file.`);
  // As JSON, which is how a server reads it.
  const catalog = JSON.parse(JSON.stringify(catalogOf(model))) as SiteCatalog;
  const files = Array.from(siteFiles(catalog, await siteAssets.get()), ([file, render]) => ({
    path: file,
    text: render(),
  }));
  if (!fs.existsSync(path.join(out, NO_JEKYLL))) files.push({ path: NO_JEKYLL, text: `${notice()}\n` });
  const { toWrite, leftovers, foreign } = planOutput(out, files, PAGE_FOLDERS);
  // What `generate` writes has the same notice.
  const oldPages = leftovers.filter((file) => /\.(html|md)$/.test(file));
  // On a disk that ignores case, a page whose name changed only in case is both old and new.
  const wanted = new Set(files.map((file) => file.path.toLowerCase()));
  const renamed = oldPages.filter((file) => wanted.has(file.toLowerCase()));
  if (foreign.length > 0) return foreign.map((file) => path.join(out, file));
  for (const file of renamed) fs.rmSync(path.join(out, file));
  writeAll(
    out,
    toWrite,
    oldPages.filter((file) => !renamed.includes(file)),
  );
  return [];
}
