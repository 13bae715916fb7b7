import fs from "node:fs";
import path from "node:path";
import url from "node:url";
import { errorMessage, ToolError, UsageError } from "../contract/errors.js";
import { isInside } from "./real-path.js";
import { isRemote } from "./windows-paths.js";

/** Where a root came from: the session, `--workspace`, `MCP_PROJECT_ROOT`, the client's roots or the current folder. */
export type RootSource = "session" | "explicit" | "env" | "client" | "cwd";

export interface Root {
  path: string;
  source: RootSource;
}

export type ServerRoot = Root & { source: "explicit" | "env" };

/** The root that each session's client named as it connected, which no model chose. */
export const namedRoots = new WeakMap<object, string>();

export function serverRoot(explicit: string | undefined, variable: string | undefined): ServerRoot | undefined {
  const folder = explicit ?? (variable || undefined);
  if (folder === undefined) return undefined;
  try {
    return { path: realFolder(folder), source: explicit === undefined ? "env" : "explicit" };
  } catch (error) {
    throw new UsageError(`${explicit === undefined ? "MCP_PROJECT_ROOT" : "--workspace"}: ${errorMessage(error)}`);
  }
}

/** The real path of a folder that a client asks for as its root. */
export function sessionRoot(folder: string, server: ServerRoot | undefined): string {
  if (server?.source === "explicit") {
    const inner = isRemote(folder, [server.path]) ? undefined : realFolder(folder);
    if (inner !== undefined && isInside(server.path, inner)) return inner;
    throw new ToolError(`"${folder}" is outside ${server.path}, to which this server is confined.`, {
      code: "outside-workspace",
    });
  }
  const real = realFolder(folder);
  if (isTooBroad(real)) {
    throw new ToolError(`"${folder}" is too broad to be a workspace. Name the project's own folder.`, {
      code: "root-too-broad",
    });
  }
  return real;
}

/** The path in a `file:` URI, or undefined for any other URI. */
export function pathOfUri(uri: string): string | undefined {
  try {
    return url.fileURLToPath(uri);
  } catch {
    return undefined;
  }
}

export function realFolder(folder: string): string {
  let real: string;
  try {
    real = fs.realpathSync.native(path.resolve(folder));
  } catch (cause) {
    throw new ToolError(`The folder "${folder}" does not exist or cannot be opened.`, { code: "not-found", cause });
  }
  if (!fs.statSync(real).isDirectory()) throw new ToolError(`"${folder}" is not a folder.`, { code: "not-a-folder" });
  return real;
}

/** Folders that hold everyone's files. */
function isTooBroad(real: string): boolean {
  const shared = ["/tmp", "/home", `${process.env.SystemDrive ?? ""}/Users`, process.env.TMPDIR, process.env.TEMP];
  const isSame = (folder: string | undefined): boolean =>
    folder !== undefined && fs.existsSync(folder) && fs.realpathSync.native(folder) === real;
  return real === path.parse(real).root || shared.some(isSame);
}
