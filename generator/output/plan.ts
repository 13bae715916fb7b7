// Compares what should be on disk with what is.
import fs from "node:fs";
import path from "node:path";
import { errorCode } from "toolwright/internal/compiler";
import { type Cache, CACHE_FILE } from "../shared/cache.js";
import { hashOf, MARKER, type OutputFile } from "../shared/files.js";

/** The notice is in a file's first two lines. */
const MARKED = new RegExp(`^(?:.*\\r?\\n)?.{0,20}${MARKER} from `);

/** Only the compiler gives such names, so these files are its own even if damage has cost them their notice. */
const OWN_BY_NAME =
  /^(dist\/chunks|generated\/(validators|prebuilt))\/(.+-([\da-f]{16}|[\dA-Z]{8})\.\w+|validate-.+\.mjs)$/;

export interface Plan {
  toWrite: OutputFile[];
  /** Files of an earlier run that are no longer wanted. */
  leftovers: string[];
  /** Files in the way that the compiler did not write. */
  foreign: string[];
}

export function readIfPresent(projectDir: string, file: string, encoding: BufferEncoding = "utf8"): string | undefined {
  try {
    return fs.readFileSync(path.join(projectDir, file), encoding);
  } catch (error) {
    if (errorCode(error) === "ENOENT") return undefined;
    if (errorCode(error) === "EISDIR" || errorCode(error) === "ENOTDIR") return "";
    throw error;
  }
}

/** `folders` are searched for leftovers. */
export function planOutput(
  projectDir: string,
  wanted: readonly OutputFile[],
  folders: readonly string[],
  cache?: Cache,
): Plan {
  const plan: Plan = { toWrite: [], leftovers: [], foreign: [] };
  for (const file of wanted) {
    if (cache?.isWritten(file.path, hashOf(file))) continue;
    if (cache?.isOutdated(file.path, hashOf(file))) {
      plan.toWrite.push(file);
      continue;
    }
    const old = readIfPresent(projectDir, file.path, file.encoding);
    // Git on Windows may have checked a file out with other line ends.
    if (old === file.text || old?.replaceAll("\r\n", "\n") === file.text) continue;
    if (old === undefined || MARKED.test(old) || OWN_BY_NAME.test(file.path)) plan.toWrite.push(file);
    else plan.foreign.push(file.path);
  }
  const paths = new Set(wanted.map((file) => file.path)).add(CACHE_FILE);
  const others = folders.flatMap((folder) => filesIn(projectDir, folder)).filter((file) => !paths.has(file));
  plan.leftovers = others.filter(
    (file) => OWN_BY_NAME.test(file) || MARKED.test(readIfPresent(projectDir, file) ?? ""),
  );
  return plan;
}

function filesIn(projectDir: string, folder: string): string[] {
  const absolute = path.join(projectDir, folder);
  if (!fs.statSync(absolute, { throwIfNoEntry: false })?.isDirectory()) return [];
  return fs
    .readdirSync(absolute, { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => `${folder}/${entry.name}`);
}
