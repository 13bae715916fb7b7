import { isObject, setOwn } from "./json.js";

const MASK = "[secret]";

/** Keeps known secret values out of logs and results. */
export class Secrets {
  #spellings: string[] = [];

  add(secret: string): void {
    if (secret === "") return;
    // A secret also turns up inside URLs, and inside JSON that is itself held in a string.
    const spellings = [secret, escapeForJson(secret), encodeURIComponent(Buffer.from(secret).toString())];
    this.#spellings = [...new Set([...this.#spellings, ...spellings])].toSorted((a, b) => b.length - a.length);
  }

  mask(text: string): string {
    return this.#spellings.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
  }

  /** JSON text in which only strings are masked, so that a short secret cannot break the structure. */
  stringify(value: unknown): string {
    const json = JSON.stringify(value);
    if (!this.#spellings.some((secret) => json.includes(escapeForJson(secret)))) return json;
    return JSON.stringify(this.#maskStrings(JSON.parse(json)));
  }

  #maskStrings(value: unknown): unknown {
    if (typeof value === "string") return this.mask(value);
    if (Array.isArray(value)) return value.map((item) => this.#maskStrings(item));
    if (!isObject(value)) return value;
    const masked = {};
    for (const [key, member] of Object.entries(value)) {
      const isBase64 = key === "blob" || (key === "data" && (value.type === "image" || value.type === "audio"));
      setOwn(masked, key, isBase64 ? member : this.#maskStrings(member));
    }
    return masked;
  }
}

function escapeForJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
