// What a program or a server sends back, which may never end.
import { ToolError } from "../contract/errors.js";

/** More would be of no use to a model, and hosts cut it anyway. */
export const DEFAULT_MAX_BYTES = 1024 * 1024;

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

/** As `JSON.parse`, but an integer that a number cannot hold, as many ids are, comes as its digits in a string. */
export function parseExactly(json: string): unknown {
  const value: unknown = JSON.parse(json);
  if (!/\d{16}/.test(json)) return value;
  const isInexact = (token: string): boolean => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  return JSON.parse(quoteNumbers(json, isInexact));
}

export function quoteNumbers(json: string, isInexact: (numeral: string) => boolean): string {
  // Escapes are tokens of their own, since a pattern for a whole string overflows the stack on a long one.
  let isInString = false;
  return json.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') isInString = !isInString;
    return !isInString && token !== '"' && isInexact(token) ? `"${token}"` : token;
  });
}
