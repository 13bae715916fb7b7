import type { IncomingMessage } from "node:http";
import { Interruption } from "../../contract/errors.js";
import { type Backlog, crowdedOut } from "../../protocol/backlog.js";
import { CHUNK_OVERHEAD } from "../../parsers/line-reader.js";

/**
 * The whole body, or undefined as soon as it is known to pass the limit. It rejects if it is evicted from the backlog.
 * In both cases the rest is dropped as it comes.
 */
export function readBody(request: IncomingMessage, maxBytes: number, backlog?: Backlog): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const declared = Number(request.headers["content-length"]);
    let chunks: Buffer[] | undefined = declared > maxBytes ? undefined : [];
    let bytes = 0;
    const evict = (): void => {
      chunks = undefined;
      reject(crowdedOut());
    };
    const settle = (body: Buffer | undefined): void => {
      chunks = undefined;
      backlog?.release(evict);
      resolve(body);
    };
    if (!chunks) resolve(undefined);
    request.on("data", (chunk: Buffer) => {
      if (!chunks) return;
      bytes += chunk.length;
      if (bytes > maxBytes) return settle(undefined);
      chunks.push(chunk);
      if (bytes !== declared) backlog?.hold(evict, bytes + chunks.length * CHUNK_OVERHEAD);
    });
    request.on("end", () => settle(chunks?.length === 1 ? chunks[0] : chunks && Buffer.concat(chunks)));
    request.on("error", () => {
      backlog?.release(evict);
      reject(new Interruption("The client is gone."));
    });
  });
}
