// Files that a spec names, read when the server is generated, so that dist/ stands alone.
import fs from "node:fs";
import path from "node:path";
import { lookup } from "mrmime";
import { type EmbeddedFile, isInside, toPosix } from "toolwright/internal/compiler";
import type { Located } from "../spec/located.js";
import { FileProblem, isFolder, listFiles, readBytes, shownPath } from "../spec/source-file.js";
import type { Build } from "./scope.js";

const BINARY_TYPE = /^(image\/(?!svg)|audio\/|video\/|font\/|application\/(pdf|wasm|zip|octet-stream))/;

/** Runs `read`, and reports a file that cannot be used at the place that names it. */
export function readNamedFile<T>(build: Build, at: Located, file: string, read: (file: string) => T): T | undefined {
  try {
    return read(file);
  } catch (error) {
    if (!(error instanceof FileProblem)) throw error;
    const advice = error.code === "missing-file" ? " A path is relative to this file." : "";
    build.diagnostics.error(at, error.code, `${shownPath(build.projectDir, file)} ${error.message}${advice}`);
    return undefined;
  }
}

export function embedFile(file: string, stated?: string): EmbeddedFile {
  const bytes = readBytes(file);
  const mimeType = stated ?? lookup(file);
  const text = bytes.toString();
  const isText = !BINARY_TYPE.test(mimeType ?? "") && !bytes.includes(0) && Buffer.from(text).equals(bytes);
  if (isText) return { mimeType: mimeType ?? "text/plain", text };
  return { mimeType: mimeType ?? "application/octet-stream", blob: bytes.toString("base64") };
}

export function embedFolder(build: Build, at: Located<string>): Map<string, EmbeddedFile> {
  const folder = at.resolve(at.value);
  const files = new Map<string, EmbeddedFile>();
  if (!isFolder(folder)) {
    build.diagnostics.error(
      at,
      "missing-file",
      `${shownPath(build.projectDir, folder)} is not a folder. A path is relative to this file.`,
    );
    return files;
  }
  if (isInside(folder, path.join(build.projectDir, "specs"))) {
    build.diagnostics.error(
      at,
      "bad-value",
      "This folder holds the specs, and would ship them too. Name a folder of its own.",
    );
    return files;
  }
  for (const file of listFiles(folder)) {
    if (fs.existsSync(file) && isInside(fs.realpathSync(folder), fs.realpathSync(file))) {
      const embedded = readNamedFile(build, at, file, embedFile);
      if (embedded) files.set(`/${toPosix(path.relative(folder, file))}`, embedded);
    } else
      build.diagnostics.warn(
        at,
        "bad-file",
        `${shownPath(build.projectDir, file)} leads outside the folder, and is left out.`,
      );
  }
  return files;
}
