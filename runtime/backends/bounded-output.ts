// What a program or a server sends back, which may never end.
import { ToolError } from "../contract/errors.js";

/** More would be of no use to a model, and hosts cut it anyway. */
export const DEFAULT_MAX_BYTES = 1024 * 1024;

/** Where results are bounded, a model can page through one this large. */
export const PAGED_MAX_BYTES = 16 * 1024 * 1024;

/** Half a picture is of no use, and its message must still fit a client's limit once it is base64. */
const MAX_MEDIA_BYTES = 8 * 1024 * 1024;

export function outputFor(mediaType: string | undefined, maxBytes: number | undefined): BoundedOutput {
  return new BoundedOutput(
    maxBytes ?? (/^(image|audio)\//i.test(mediaType ?? "") ? MAX_MEDIA_BYTES : DEFAULT_MAX_BYTES),
  );
}

/** Keeps the start of a stream. */
export class BoundedOutput {
  isCut = false;
  readonly #chunks: Buffer[] = [];
  #room: number;

  constructor(readonly maxBytes: number) {
    this.#room = maxBytes;
  }

  get bytes(): Buffer {
    return Buffer.concat(this.#chunks);
  }

  get notice(): string {
    return `[Cut after ${this.maxBytes} bytes. Ask for less to see the rest.]`;
  }

  /** False once something has been left out. */
  add(chunk: Buffer): boolean {
    if (this.#room > 0) this.#chunks.push(chunk.subarray(0, this.#room));
    this.isCut ||= chunk.length > this.#room;
    this.#room -= chunk.length;
    return !this.isCut;
  }

  /** A character that the cut has split is left out. */
  text(charset = "utf-8"): string {
    return decoderOf(charset).decode(this.bytes, { stream: this.isCut });
  }

  /** For data, of which a part is of no use. */
  refuseIfCut(what: string): void {
    if (this.isCut)
      throw new ToolError(`${what} is larger than ${this.maxBytes} bytes. Ask for less.`, { code: "too-large" });
  }
}

function decoderOf(charset: string): InstanceType<typeof TextDecoder> {
  try {
    return new TextDecoder(charset);
  } catch {
    return new TextDecoder();
  }
}
