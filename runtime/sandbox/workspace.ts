import fs from "node:fs";
import path from "node:path";
import { counted } from "../contract/counted.js";
import { errorCode, ToolError } from "../contract/errors.js";
import type { Secrets } from "../core/secrets.js";
import type { SessionState } from "../core/session.js";
import { withFileLock, writeAtomically } from "./atomic-write.js";
import { explainFileError } from "./file-errors.js";
import { isInside, realPath, toPosix } from "./real-path.js";
import { type Root, realFolder, type ServerRoot, sessionRoot } from "./roots.js";
import { checkNames, isRemote } from "./windows-paths.js";

/** What a workspace needs from the call that it serves. */
export interface WorkspaceHost {
  readonly session: SessionState;
  readonly serverRoot: ServerRoot | undefined;
  /** The root to use when neither the session nor the server has one. */
  callerRoot(): Promise<Root | undefined>;
  /** A sentence on how a client gets a root. */
  rootAdvice(): string;
  throwIfEnded(): void;
  readonly maxPathLength?: number;
  readonly secrets?: Pick<Secrets, "isMaskedCopy">;
  /** Adds a sentence to the call's result. */
  notify?(notice: string): void;
  /** Each rejects a real path that the sandbox rules out. */
  checkRoot?(root: string): Promise<void> | undefined;
  checkWrite?(file: string): Promise<void> | undefined;
  /** For a workspace in another process than the server's. */
  readonly withLock?: (file: string, work: () => Promise<void>) => Promise<void>;
}

export interface FolderEntry {
  name: string;
  /** A link has the type of its target. */
  type: "file" | "directory";
}

export type FileData = string | Uint8Array;

/** They are not among a session's values, whose keys a model may get to choose. */
const readableFolders = new WeakMap<SessionState, ReadonlySet<string>>();

/** Files under the workspace root. Paths may be absolute or relative to the root, and failures are `ToolError`s. */
export class ReadOnlyWorkspace {
  readonly #host: WorkspaceHost;

  constructor(host: WorkspaceHost) {
    this.#host = host;
  }

  /** The root and where it came from, if there is one. */
  async findRoot(): Promise<Root | undefined> {
    const { session, serverRoot } = this.#host;
    if (session.root !== undefined) return { path: session.root, source: "session" };
    return serverRoot ?? this.#host.callerRoot();
  }

  /** The root's real path. With no root, the call fails and says how to get one. */
  async root(): Promise<string> {
    const root = await this.findRoot();
    if (!root) throw new ToolError(`No workspace root is set. ${this.#host.rootAdvice()}`, { code: "no-workspace" });
    return root.path;
  }

  /** Moves this session's root, and returns its real path. */
  async setRoot(folder: string): Promise<string> {
    const base = path.isAbsolute(folder) ? "" : ((await this.findRoot())?.path ?? "");
    const root = sessionRoot(path.resolve(base, folder), this.#host.serverRoot);
    await this.#host.checkRoot?.(root);
    return (this.#host.session.root = root);
  }

  /** Lets this session read under another folder too. */
  allowRead(folder: string): void {
    const { session } = this.#host;
    const known = readableFolders.get(session);
    readableFolders.set(session, new Set(known).add(realFolder(folder)));
    // With a clean-up, the session counts as one that holds state.
    if (!known) session.onEnd(() => readableFolders.delete(session));
  }

  /** The real absolute path of something that may be read. It need not exist. */
  async resolve(file: string): Promise<string> {
    checkLength(file, this.#host);
    const readable = [...(readableFolders.get(this.#host.session) ?? [])];
    if (readable.length > 0 && path.isAbsolute(file) && !isRemote(path.resolve(file), readable)) {
      const real = await follow("", file);
      if (readable.some((folder) => isInside(folder, real))) return real;
    }
    const root = await this.root();
    return confine(file, [root, ...readable]);
  }

  /** A path as results should show it: with forward slashes, and relative when it is inside the root. */
  async relative(file: string): Promise<string> {
    const root = (await this.findRoot())?.path;
    const absolute = path.resolve(root ?? "", file);
    return toPosix(root !== undefined && isInside(root, absolute) ? path.relative(root, absolute) || "." : absolute);
  }

  /** Undefined if nothing is there. */
  stat(file: string): Promise<fs.Stats | undefined> {
    return this.#reading(file, (real) => fs.promises.stat(real).catch(ignoreMissing));
  }

  readFile(file: string): Promise<Buffer> {
    return this.#reading(file, readRegularFile);
  }

  /** Refuses a file that is not UTF-8, since decoding it would lose bytes. */
  async readText(file: string): Promise<string> {
    const bytes = await this.readFile(file);
    try {
      return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    } catch (cause) {
      throw new ToolError(`"${await this.relative(file)}" is not UTF-8 text.`, { code: "not-text", cause });
    }
  }

  /** A folder's entries, sorted by name. */
  list(folder: string): Promise<FolderEntry[]> {
    return this.#reading(folder, async (real) => {
      const entries = await fs.promises.readdir(real, { withFileTypes: true });
      const described = entries.map(async (entry): Promise<FolderEntry> => {
        const link =
          entry.isSymbolicLink() && (await fs.promises.stat(path.join(real, entry.name)).catch(() => false as const));
        return { name: entry.name, type: (link || entry).isDirectory() ? "directory" : "file" };
      });
      return (await Promise.all(described)).toSorted((a, b) => (a.name < b.name ? -1 : 1));
    });
  }

  async #reading<T>(file: string, read: (real: string) => Promise<T>): Promise<T> {
    const real = await this.resolve(file);
    try {
      return await read(real);
    } catch (error) {
      throw explainFileError(error, await this.relative(real));
    }
  }
}

/** The workspace of a tool that is not read-only. */
export class Workspace extends ReadOnlyWorkspace {
  readonly #host: WorkspaceHost;

  constructor(host: WorkspaceHost) {
    super(host);
    this.#host = host;
  }

  /** The real absolute path of something that may be written. */
  async resolveForWrite(file: string): Promise<string> {
    checkLength(file, this.#host);
    const root = await this.root();
    const real = await confine(file, [root]);
    await this.#host.checkWrite?.(real);
    return real;
  }

  /** Replaces a file in one step, keeps its mode, and makes missing folders. */
  writeFile(file: string, data: FileData): Promise<void> {
    return this.#writing(file, (real) => this.#write(real, data));
  }

  /**
   * Reads, changes and writes a file with no other write of this server in between. `change` gets undefined for a
   * missing file, and returns undefined to write nothing.
   */
  update(
    file: string,
    change: (old: Buffer | undefined) => FileData | undefined | Promise<FileData | undefined>,
  ): Promise<void> {
    return this.#writing(file, async (real) => {
      const data = await change(await readRegularFile(real).catch(ignoreMissing));
      this.#host.throwIfEnded();
      if (data !== undefined) await this.#write(real, data);
    });
  }

  async #write(real: string, data: FileData): Promise<void> {
    if (await this.#host.secrets?.isMaskedCopy(data, () => readRegularFile(real).catch(ignoreMissing))) {
      const message = `"${await this.relative(real)}" holds a secret that results show as [secret], and this write would destroy it.`;
      throw new ToolError(message, { code: "would-lose-secret" });
    }
    // Writing through a hard link could reach outside the workspace, as into a package manager's store.
    const others = await writeAtomically(real, data);
    if (others > 0)
      this.#host.notify?.(
        `NOTE: "${await this.relative(real)}" had ${counted(others, "other hard link")}. It is now a file of its own, and the old text stays under any other name.`,
      );
  }

  async #writing(file: string, write: (real: string) => Promise<void>): Promise<void> {
    const real = await this.resolveForWrite(file);
    try {
      await (this.#host.withLock ?? withFileLock)(real, () => {
        // The client has been told that a call which timed out or was refused is over.
        this.#host.throwIfEnded();
        return write(real);
      });
    } catch (error) {
      throw explainFileError(error, await this.relative(real));
    }
  }
}

function checkLength(file: string, { maxPathLength = Infinity }: WorkspaceHost): void {
  if (file.length > maxPathLength)
    throw new ToolError(`A path may have at most ${maxPathLength} characters (--max-path-length).`, {
      code: "bad-path",
    });
}

async function follow(base: string, file: string): Promise<string> {
  if (file.includes("\0")) throw new ToolError("A path cannot hold a NUL character.", { code: "bad-path" });
  const absolute = path.resolve(base, file);
  checkNames(absolute, file);
  try {
    return await realPath(absolute);
  } catch (error) {
    throw explainFileError(error, file);
  }
}

/** The first folder is the root. */
async function confine(given: string, folders: readonly [string, ...string[]]): Promise<string> {
  if (!isRemote(path.resolve(folders[0], given), folders)) {
    const real = await follow(folders[0], given);
    if (folders.some((folder) => isInside(folder, real))) return real;
  }
  throw new ToolError(`"${given}" leads outside the workspace, ${folders[0]}.`, { code: "outside-workspace" });
}

/** Reading a pipe or a device could wait for ever. */
async function readRegularFile(real: string): Promise<Buffer> {
  const stats = await fs.promises.stat(real);
  if (stats.isFile() || stats.isDirectory()) return fs.promises.readFile(real);
  throw new ToolError(`"${path.basename(real)}" is not a regular file.`, { code: "not-a-file" });
}

function ignoreMissing(error: unknown): undefined {
  if (errorCode(error) !== "ENOENT") throw error;
  return undefined;
}
