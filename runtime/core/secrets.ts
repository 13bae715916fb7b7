import { isObject, setOwn } from "../contract/json.js";
import { markedLike, readJson, writeJson } from "../contract/numerals.js";
import { TokenSet } from "./token-set.js";

export const MASK = "[secret]";
const SHORTEST_TELLING_PART = 4;

/** Members whose text is the protocol's own or the log's, or base64. */
const STRUCTURAL = new Set(["type", "mimeType", "role", "level", "blob", "time", "event", "reference"]);
/** Members that hold a handler's own data, in which names may be secrets too. */
const PAYLOAD = new Set(["structuredContent", "data"]);

/** Keeps known secret values out of logs and results. */
export class Secrets {
  /** A shorter secret is likely to turn up inside ordinary text, which is then masked too. */
  static readonly SHORTEST_DISTINCT = 8;
  #spellings: string[] = [];
  #tokens = new TokenSet();
  readonly #extensions: Secrets[] = [];

  /** A set that has all of this one's values, those added later too, and its own beside them. */
  extend(): Secrets {
    const extension = new Secrets();
    extension.#spellings = this.#spellings;
    extension.#tokens = this.#tokens;
    this.#extensions.push(extension);
    return extension;
  }

  add(secret: string): void {
    if (secret === "") return;
    for (const extension of this.#extensions) extension.add(secret);
    // A secret also turns up inside URLs, and inside JSON that is itself held in a string.
    const spellings = [secret, escapeForJson(secret), encodeURIComponent(Buffer.from(secret).toString())];
    this.#spellings = [...new Set([...this.#spellings, ...spellings])].toSorted((a, b) => b.length - a.length);
  }

  /** For a token, of which there may be thousands at once. Returns a function that withdraws it. */
  addToken(token: string): () => void {
    return this.#tokens.add(token);
  }

  mask(given: string): string {
    const text = this.#tokens.replace(given, MASK);
    if (!this.#spellings.some((secret) => text.includes(secret))) return text;
    // One pass, so that a secret is never looked for inside the mask.
    return text.replace(
      new RegExp(this.#spellings.map((secret) => secret.replace(/[^\w]/g, "\\$&")).join("|"), "g"),
      MASK,
    );
  }

  /** For text that was cut out of more, where a cut may have left part of a secret at either end. */
  maskPart(text: string): string {
    return [...this.#spellings, ...this.#tokens.all()].reduce(maskEnds, this.mask(text));
  }

  /** A result or log record, masked so that its structure stays valid. It is copied only if it holds a secret. */
  redact<Value extends object>(value: Value): Value {
    if (this.#spellings.length === 0 && this.#tokens.isEmpty) return value;
    const json = writeJson(value);
    if (
      !this.#spellings.some((secret) => json.includes(escapeForJson(secret))) &&
      this.#tokens.replace(json, MASK) === json
    )
      return value;
    return this.#maskWithin(readJson(json), false) as Value;
  }

  /** Whether `data` looks like a masked copy of a file, which would destroy the secret if it were written back. */
  async isMaskedCopy(data: string | Uint8Array, readOld: () => Promise<Buffer | undefined>): Promise<boolean> {
    if (this.#spellings.length === 0) return false;
    const bytes = Buffer.from(data);
    const old = bytes.includes(MASK) ? await readOld() : undefined;
    return this.#spellings.some((secret) => old?.includes(secret) && !bytes.includes(secret));
  }

  #maskWithin(value: unknown, isPayload: boolean): unknown {
    if (typeof value === "string") return this.mask(value);
    if (Array.isArray(value))
      return markedLike(
        value,
        value.map((item) => this.#maskWithin(item, isPayload)),
      );
    if (!isObject(value)) return value;
    const masked = markedLike(value, {});
    for (const [key, member] of Object.entries(value)) {
      const isMedia = key === "data" && (value.type === "image" || value.type === "audio");
      const isKept = !isPayload && typeof member === "string" && (STRUCTURAL.has(key) || isMedia);
      setOwn(
        masked,
        isPayload ? this.mask(key) : key,
        isKept ? member : this.#maskWithin(member, isPayload || PAYLOAD.has(key)),
      );
    }
    return masked;
  }
}

function maskEnds(given: string, secret: string): string {
  const [start, end] = [secret.slice(0, SHORTEST_TELLING_PART), secret.slice(-SHORTEST_TELLING_PART)];
  if (secret.length <= SHORTEST_TELLING_PART) return given;
  let at = given.indexOf(start, given.length - secret.length);
  while (at !== -1 && !secret.startsWith(given.slice(at))) at = given.indexOf(start, at + 1);
  const text = at === -1 ? given : given.slice(0, at) + MASK;
  at = text.lastIndexOf(end, secret.length - end.length);
  while (at !== -1 && !secret.endsWith(text.slice(0, at + end.length)))
    at = at === 0 ? -1 : text.lastIndexOf(end, at - 1);
  return at === -1 ? text : MASK + text.slice(at + end.length);
}

function escapeForJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
