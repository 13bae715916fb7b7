// The HyperSpec on the web. Its text never changes, so a page is fetched once and kept in the user's cache.
import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { type Edition, parseIndex, SYMBOL_INDEX, Unreadable } from "./edition.js";

/** Two requests and the start of a Lisp worker must fit in one call. */
const WAIT_MS = 10_000;
const MOST_BYTES = 2 * 1024 * 1024;

export function siteAt(address: string, signal: AbortSignal): Edition {
  const urlOf = (file: string): string => `${address.replace(/\/$/, "")}/${file}`;
  return {
    source: "remote",
    urlOf,
    async read(file) {
      const url = urlOf(file);
      const cached = path.join(cacheFolder(), createHash("sha256").update(url).digest("hex"));
      const known = await fs.readFile(cached, "latin1").catch(() => undefined);
      if (known) return known;
      const text = await download(url, signal);
      if (text === undefined) return undefined;
      // A network's log-in page must not be kept as if it were the standard.
      if (file === SYMBOL_INDEX ? parseIndex(text).size === 0 : !/<title>\s*CLHS/i.test(text)) {
        throw new Unreadable(`What came from ${url} is not a part of the HyperSpec.`);
      }
      await keep(cached, text);
      return text;
    },
  };
}

async function download(url: string, signal: AbortSignal): Promise<string | undefined> {
  try {
    const response = await fetch(url, { signal: AbortSignal.any([signal, AbortSignal.timeout(WAIT_MS)]) });
    if (!response.ok) {
      await response.body?.cancel();
      if (response.status === 404) return undefined;
      throw new Error(`status ${response.status}`);
    }
    let text = "";
    for await (const chunk of response.body ?? []) {
      text += Buffer.from(chunk as Uint8Array).toString("latin1");
      if (text.length > MOST_BYTES) throw new Error("too large");
    }
    return text;
  } catch (error) {
    signal.throwIfAborted();
    const { message, cause } = error as Error & { cause?: NodeJS.ErrnoException };
    throw new Unreadable(`${url} could not be fetched (${cause?.code ?? message}).`);
  }
}

function cacheFolder(): string {
  const { env, platform } = process;
  const usual = { win32: env.LOCALAPPDATA, darwin: path.join(os.homedir(), "Library/Caches") }[platform as string];
  return path.join(env.XDG_CACHE_HOME || usual || path.join(os.homedir(), ".cache"), "toolwright", "hyperspec");
}

/** Other servers share the cache, so a file appears in one step. A failure only costs another download. */
async function keep(file: string, text: string): Promise<void> {
  const draft = `${file}.${randomUUID()}`;
  try {
    await fs.mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
    await fs.writeFile(draft, text, "latin1");
    await fs.rename(draft, file);
  } catch {
    await fs.rm(draft, { force: true }).catch(() => {});
  }
}
