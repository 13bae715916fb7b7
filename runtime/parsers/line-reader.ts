const NEWLINE = 0x0a;

/** About what a Buffer costs besides its bytes, which matters when they come one at a time. */
export const CHUNK_OVERHEAD = 256;

/** Stands for a line that passed the limit. Its bytes were dropped as they came. */
export const TOO_LONG = Symbol("too long");

/** How much of each end of such a line is kept. */
const END_BYTES = 1024;

/** Cuts a byte stream into lines, on demand, so that a reader can stop between any two. */
export class LineReader {
  readonly #chunks: Buffer[] = [];
  #offset = 0;
  #partial: Buffer[] = [];
  #partialBytes = 0;
  #isSkipping = false;
  #start = "";
  #end = "";

  /** `onSkipped` gets the start and the end of a line that was dropped, once it has ended. */
  constructor(
    private readonly maxBytes: number,
    private readonly onSkipped?: (start: string, end: string) => void,
  ) {}

  /** The memory that the line which has not ended takes. */
  get heldBytes(): number {
    return this.#partialBytes + this.#partial.length * CHUNK_OVERHEAD;
  }

  /** Drops the line that has not ended, and the rest of it as it comes. */
  skipLine(): void {
    this.#start = Buffer.concat(this.#partial, Math.min(this.#partialBytes, END_BYTES)).toString();
    this.#end = Buffer.concat(this.#partial.slice(-END_BYTES).map((piece) => piece.subarray(-END_BYTES))).toString();
    this.#partial = [];
    this.#partialBytes = 0;
    this.#isSkipping = true;
  }

  push(chunk: Buffer): void {
    this.#chunks.push(chunk);
  }

  /** A last line needs no newline. */
  end(): void {
    this.push(Buffer.of(NEWLINE));
  }

  /** The next whole line that is not blank, or undefined until more arrives. */
  next(): Buffer | typeof TOO_LONG | undefined {
    for (let chunk = this.#chunks[0]; chunk; chunk = this.#chunks[0]) {
      const newline = chunk.indexOf(NEWLINE, this.#offset);
      const piece = chunk.subarray(this.#offset, newline < 0 ? chunk.length : newline);
      this.#offset = newline + 1;
      if (newline < 0 || this.#offset === chunk.length) {
        this.#chunks.shift();
        this.#offset = 0;
      }
      const line = this.#add(piece, newline >= 0);
      if (line !== undefined && (line === TOO_LONG || !isBlank(line))) return line;
    }
    return undefined;
  }

  #add(piece: Buffer, endsLine: boolean): Buffer | typeof TOO_LONG | undefined {
    if (this.#isSkipping) return this.#skip(piece, endsLine);
    this.#partialBytes += piece.length;
    if (this.#partialBytes > this.maxBytes) {
      this.#partial.push(piece);
      this.skipLine();
      this.#skip(Buffer.of(), endsLine);
      return TOO_LONG;
    }
    if (!endsLine) return void this.#partial.push(piece);
    const line = this.#partial.length > 0 ? Buffer.concat([...this.#partial, piece]) : piece;
    if (this.#partial.length > 0) this.#partial = [];
    this.#partialBytes = 0;
    return line;
  }

  #skip(piece: Buffer, endsLine: boolean): undefined {
    this.#end = (this.#end + piece.subarray(-END_BYTES).toString()).slice(-END_BYTES);
    this.#isSkipping = !endsLine;
    if (endsLine) this.onSkipped?.(this.#start, this.#end);
    return undefined;
  }
}

function isBlank(line: Buffer): boolean {
  return line.every((byte) => byte === 0x20 || byte === 0x0d || byte === 0x09);
}
