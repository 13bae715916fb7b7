import { errorCode, isToolError, ToolError } from "../contract/errors.js";

const KNOWN: Record<string, [code: string, problem: string]> = {
  ENOENT: ["not-found", "does not exist"],
  EISDIR: ["is-a-folder", "is a folder, not a file"],
  ENOTDIR: ["not-a-folder", "is not a folder, or lies under something that is not"],
  EEXIST: ["not-a-folder", "lies under something that is not a folder"],
  EACCES: ["permission-denied", "may not be accessed by the server's user"],
  EPERM: [
    "permission-denied",
    `${process.platform === "win32" ? "is read-only, is open in another program, or " : ""}may not be accessed by the server's user`,
  ],
  EBUSY: ["permission-denied", "is in use by another program"],
  EROFS: ["permission-denied", "is on a read-only disk"],
  ELOOP: ["link-loop", "leads through a loop of links"],
  ENAMETOOLONG: ["bad-path", "is too long a name"],
  ENOSPC: ["disk-full", "cannot be written, because the disk is full"],
  EDQUOT: ["disk-full", "cannot be written, because the disk quota is used up"],
  EFBIG: ["too-large", "cannot be written, because it would be larger than the system allows"],
  ERR_FS_FILE_TOO_LARGE: ["too-large", "is too large to read at once"],
};

/** The failures of the file system that a caller can act on become `ToolError`s. */
export function explainFileError(error: unknown, shownPath: string): unknown {
  const known = isToolError(error) ? undefined : KNOWN[errorCode(error) ?? ""];
  if (!known) return error;
  return new ToolError(`"${shownPath.slice(0, 1000)}" ${known[1]}.`, { code: known[0], cause: error });
}
