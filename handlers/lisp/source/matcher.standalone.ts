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

const searchLines = (file: string, text: string, pattern: RegExp): void => {
  let isAnnounced = false;
  for (let start = text[0] === "\ufeff" ? 1 : 0, end = 0; start < text.length; start = end + 1) {
    end = text.indexOf("\n", start);
    if (end < 0) end = text.length;
    const match = pattern.exec(text.slice(start, text[end - 1] === "\r" ? end - 1 : end));
    if (!match) continue;
    if (!isAnnounced) send({ kind: "file", file, text });
    isAnnounced = true;
    send({ kind: "hit", start: start + match.index, end: start + match.index + match[0].length });
  }
};

port.on("message", (job: Job) => {
  try {
    if ("texts" in job) {
      send({ kind: "matched", indexes: job.texts.flatMap((text, index) => (job.pattern.test(text) ? [index] : [])) });
    } else {
      for (const file of job.files) {
        const text = read(file, job.largest);
        if (text !== undefined && job.filter?.test(text) !== false) searchLines(file, text, job.pattern);
      }
    }
    send({ kind: "done" });
  } catch (error) {
    send({ kind: "failed", reason: (error as Error).message.slice(-100) });
  }
});
