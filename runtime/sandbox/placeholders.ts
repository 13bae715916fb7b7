// A mount needs something to stand on, so a protected path that is missing is made for as long as a process needs it.
// To remove it earlier would lift the mount. So each holder, of any server, keeps an empty folder in it: git shows
// none of this, and `rmdir` fails until the last holder has left.
import fs from "node:fs";
import path from "node:path";
import { errorCode } from "../contract/errors.js";
import type { Rule } from "./layout.js";

/** Tells a placeholder from the user's own folder. */
const STICKY = 0o1000;
const HOLDER = /^\.toolwright-(\d+)-\w+$/;
const TEXTS = {
  // git fails on an empty one. This names the folder that it would use anyway.
  commondir: ".\n",
  config: "# A sandbox holds this place while its process runs.\n",
};

export interface Hold {
  /** What must be mounted read-only. */
  paths: string[];
  release(): void;
}

export function hold({ path: file, placeholder }: Rule): Hold {
  if (placeholder === undefined || placeholder === "folder") return holdFolder(file);
  const text = TEXTS[placeholder];
  const isOurs = (): boolean => sizeOf(file) === text.length && fs.readFileSync(file, "utf8") === text;
  if (sizeOf(file) !== undefined && !isOurs()) return { paths: [file], release() {} };
  const holders = holdFolder(`${file}.toolwright`, () => isOurs() && fs.unlinkSync(file));
  if (holders.paths.length === 0) return holders;
  // git may read it at any moment, so it appears whole.
  if (sizeOf(file) === undefined) {
    const draft = path.join(holders.paths[0]!, `draft-${process.pid}`);
    fs.writeFileSync(draft, text, { flag: "wx" });
    fs.renameSync(draft, file);
  }
  return { ...holders, paths: [...holders.paths, file] };
}

function holdFolder(folder: string, onRemoved?: () => unknown): Hold {
  try {
    fs.mkdirSync(folder, STICKY | 0o777);
  } catch (error) {
    const isForeign = errorCode(error) === "EACCES" && fs.statSync(path.dirname(folder)).uid !== process.getuid?.();
    // The confined process could not make it either.
    if (isForeign || errorCode(error) === "EROFS") return { paths: [], release() {} };
    if (errorCode(error) !== "EEXIST") throw error;
    const stats = fs.lstatSync(folder);
    if (!stats.isDirectory() || !(stats.mode & STICKY)) return { paths: [folder], release() {} };
  }
  const own = fs.mkdtempSync(path.join(folder, `.toolwright-${process.pid}-`));
  const release = (): void => {
    try {
      fs.rmdirSync(own);
      for (const name of fs.readdirSync(folder).filter(isAbandoned)) fs.rmdirSync(path.join(folder, name));
      fs.rmdirSync(folder);
      onRemoved?.();
    } catch {
      // It has another holder, or the user has put something in it.
    }
  };
  return { paths: [folder], release };
}

function isAbandoned(name: string): boolean {
  const pid = HOLDER.exec(name)?.[1];
  return pid !== undefined && !fs.existsSync(`/proc/${pid}`);
}

function sizeOf(file: string): number | undefined {
  return fs.lstatSync(file, { throwIfNoEntry: false })?.size;
}
