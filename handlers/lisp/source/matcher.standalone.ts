// The program of the matching thread.
import { isAscii, isUtf8 } from "node:buffer";
import fs from "node:fs";
import { parentPort } from "node:worker_threads";

export type Job =
  | { pattern: RegExp; texts: string[] }
  | { pattern: RegExp; filter: RegExp | undefined; files: string[]; largest: number };

/** A `file` comes before its first `hit`. Each hit is sent at once, since the next line may never finish. */
export type Report =
  | { kind: "matched"; indexes: number[] }
  | { kind: "file"; file: string; text: string }
  | { kind: "hit"; start: number; end: number }
  | { kind: "skipped"; file: string; reason: string }
  | { kind: "failed"; reason: string }
  | { kind: "done" };

/** `unread` is shared, and counts the hits that were sent and not yet taken. */
export type Message = Job & { unread: Int32Array };

/** The server takes all waiting messages in one go, and answers nothing else meanwhile. */
const MOST_UNREAD = 1000;

const port = parentPort!;
const send = (report: Report): void => port.postMessage(report);

const read = (file: string, largest: number): string | undefined => {
  try {
    if (fs.statSync(file).size <= largest) {
      const bytes = fs.readFileSync(file);
      return bytes.toString(isAscii(bytes) || !isUtf8(bytes) ? "latin1" : "utf8");
    }
    send({ kind: "skipped", file, reason: "it is too large" });
  } catch (error) {
    send({ kind: "skipped", file, reason: `it cannot be read (${(error as NodeJS.ErrnoException).code})` });
  }
  return undefined;
};

const searchLines = (file: string, text: string, pattern: RegExp, unread: Int32Array): void => {
  let isAnnounced = false;
  for (let start = text[0] === "\ufeff" ? 1 : 0, end = 0; start < text.length; start = end + 1) {
    end = text.indexOf("\n", start);
    if (end < 0) end = text.length;
    const match = pattern.exec(text.slice(start, text[end - 1] === "\r" ? end - 1 : end));
    if (!match) continue;
    if (!isAnnounced) send({ kind: "file", file, text });
    isAnnounced = true;
    let waiting = Atomics.add(unread, 0, 1) + 1;
    send({ kind: "hit", start: start + match.index, end: start + match.index + match[0].length });
    if (waiting >= MOST_UNREAD) while ((waiting = Atomics.load(unread, 0)) > 0) Atomics.wait(unread, 0, waiting);
  }
};

port.on("message", (job: Message) => {
  try {
    if ("texts" in job) {
      send({ kind: "matched", indexes: job.texts.flatMap((text, index) => (job.pattern.test(text) ? [index] : [])) });
    } else {
      for (const file of job.files) {
        const text = read(file, job.largest);
        if (text !== undefined && job.filter?.test(text) !== false) searchLines(file, text, job.pattern, job.unread);
      }
    }
    send({ kind: "done" });
  } catch (error) {
    send({ kind: "failed", reason: (error as Error).message.slice(-100) });
  }
});
