// The browser's downloads, and the way of one into the workspace.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ToolError, type Workspace } from "toolwright/runtime";
import { refuseOutsideFile } from "./addresses.js";
import type { Connection } from "./connection.js";
import { type Patience, poll } from "./waiting.js";

/** The workspace writes a file from memory. */
const MOST_BYTES = 256 * 2 ** 20;
/** Short of a call's time limit, so that the caller still hears what the action did. */
const FINISH_MS = 30_000;
/** At four bytes each, these leave room for a number within a file system's 255. */
const MOST_NAME_CHARACTERS = 60;

export interface Download {
  guid: string;
  frameId: string;
  url: string;
  suggestedFilename: string;
  state?: "inProgress" | "completed" | "canceled";
  receivedBytes?: number;
  totalBytes?: number;
}

export interface Destination {
  workspace: Workspace;
  folder: string;
}

/** What becomes of a download that no call asked for. */
export type UsualBehavior = "default" | "deny";

export class Downloads {
  static readonly #all = new WeakMap<Connection, Downloads>();
  readonly #running = new Map<string, Download>();
  #lastCapture: Promise<unknown>;

  static of(connection: Connection, usual: UsualBehavior): Downloads {
    if (!Downloads.#all.has(connection)) Downloads.#all.set(connection, new Downloads(connection, usual));
    return Downloads.#all.get(connection)!;
  }

  private constructor(
    private readonly connection: Connection,
    private readonly usual: UsualBehavior,
  ) {
    const { browser } = connection;
    // Listeners share an event's object, so all who keep a download see its progress.
    browser.on<Download>("Browser.downloadWillBegin", (download) => this.#running.set(download.guid, download));
    browser.on<Download>("Browser.downloadProgress", (progress) => {
      Object.assign(this.#running.get(progress.guid) ?? {}, progress);
      if (progress.state !== "inProgress") this.#running.delete(progress.guid);
    });
    this.#lastCapture = this.#restore();
  }

  /** The browser has one download folder for all its tabs, so captures take turns. */
  capture<T>(isWanted: (download: Download) => boolean, work: (capture: Capture) => Promise<T>): Promise<T> {
    const done = this.#lastCapture.then(async () => {
      const { browser } = this.connection;
      const folder = await fs.promises.mkdtemp(path.join(os.tmpdir(), "toolwright-download-"));
      const cancel = ({ guid }: Download): Promise<unknown> =>
        browser.send("Browser.cancelDownload", { guid }).catch(() => {});
      const begun: Download[] = [];
      const stopListening = browser.on<Download>("Browser.downloadWillBegin", (download) => {
        // Another tab's file would seem to arrive, and then go with our folder.
        if (isWanted(download)) begun.push(download);
        else void cancel(download);
      });
      const release = (): Promise<void> => {
        stopListening();
        return this.#restore();
      };
      try {
        const behavior = { behavior: "allowAndName", downloadPath: folder, eventsEnabled: true };
        await browser.send("Browser.setDownloadBehavior", behavior);
        return await work(new Capture(folder, begun, release));
      } finally {
        await release();
        await Promise.all(begun.filter(({ guid }) => this.#running.has(guid)).map(cancel));
        await fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 10 });
      }
    });
    this.#lastCapture = done.catch(() => {});
    return done;
  }

  async #restore(): Promise<void> {
    const behavior = { behavior: this.usual, eventsEnabled: true };
    // A hosted browser may refuse this, and its pages can be used all the same.
    await this.connection.browser.send("Browser.setDownloadBehavior", behavior).catch(() => {});
  }
}

/** The downloads that one call has asked for. Each lands in a temporary folder, named by its id. */
export class Capture {
  constructor(
    private readonly folder: string,
    readonly begun: readonly Download[],
    private readonly release: () => Promise<void>,
  ) {}

  /** Gives the browser its own folder back, as soon as each download has its place in ours. */
  async close(patience: Patience): Promise<void> {
    await poll(patience, async () => {
      const names = await fs.promises.readdir(this.folder);
      const isPlaced = ({ guid, state = "inProgress" }: Download): boolean =>
        state !== "inProgress" || names.some((name) => name.startsWith(guid));
      return this.begun.every(isPlaced) || undefined;
    });
    await this.release();
  }

  async save(download: Download, to: Destination, signal: AbortSignal): Promise<{ path: string; bytes: number }> {
    await refuseOutsideFile(download.url, to);
    const state = await poll({ timeoutMs: FINISH_MS, signal }, async () => {
      if (Math.max(download.totalBytes ?? 0, download.receivedBytes ?? 0) > MOST_BYTES)
        throw failed(`It is larger than ${MOST_BYTES / 2 ** 20} MiB.`);
      return download.state === "inProgress" ? undefined : download.state;
    });
    if (!state) throw failed(`It had not finished after ${FINISH_MS / 1000} s.`);
    if (state === "canceled") throw failed("The connection broke, or the browser blocked it.");
    const data = await fs.promises.readFile(path.join(this.folder, download.guid)).catch(() => {
      throw failed("The browser put it elsewhere, as one on another machine does.");
    });
    return { path: await writeNew(to, fileName(download.suggestedFilename), data), bytes: data.length };
  }
}

/** The page chooses the name, so it must not lead to another folder, be hidden, or mean a device on Windows. */
export function fileName(suggested: string): string {
  const plain = suggested.replace(/[\p{Cc}\p{Cf}/\\:*?"<>|]/gu, "_").replace(/^[. ]+|[. ]+$/g, "") || "download";
  const extension = /\.\w{1,10}$/.exec(plain)?.[0] ?? "";
  const stem = Array.from(plain.slice(0, plain.length - extension.length)).slice(0, MOST_NAME_CHARACTERS);
  return (stem.join("") + extension).replace(/^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))/i, "_");
}

/** Numbers the name until it is free, as a browser does. */
async function writeNew({ workspace, folder }: Destination, name: string, data: Buffer): Promise<string> {
  const { name: stem, ext } = path.parse(name);
  const real = await workspace.resolveForWrite(folder);
  for (let copy = 0; ; copy++) {
    const file = path.join(real, copy === 0 ? name : `${stem} (${copy})${ext}`);
    // A link takes its name too, wherever it leads.
    if (await fs.promises.lstat(file).catch(() => undefined)) continue;
    let isFree = false;
    await workspace.update(file, (old) => {
      isFree = old === undefined;
      return isFree ? data : undefined;
    });
    if (isFree) return workspace.relative(file);
  }
}

function failed(cause: string): ToolError {
  return new ToolError(cause, { code: "download-failed" });
}
