import type { IncomingMessage } from "node:http";

/** The whole body, or undefined as soon as it is known to pass the limit. The rest is then dropped as it comes. */
export function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    let chunks: Buffer[] | undefined = Number(request.headers["content-length"]) > maxBytes ? undefined : [];
    let bytes = 0;
    if (!chunks) resolve(undefined);
    request.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= maxBytes) return void chunks?.push(chunk);
      chunks = undefined;
      resolve(undefined);
    });
    request.on("end", () => resolve(chunks?.length === 1 ? chunks[0] : chunks && Buffer.concat(chunks)));
    request.on("error", reject);
  });
}
