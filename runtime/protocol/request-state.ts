import { isObject } from "../contract/json.js";
import { invalidParams } from "./messages.js";
import type { RequestStateStore } from "./plugin.js";

/** Long enough for a person to come back to a form. */
export const LIFETIME_MS = 30 * 60_000;

/** State that a client carries and cannot alter. `binding` ties it to one caller and one request. */
export async function sealState(state: unknown, binding: string, key: string): Promise<string> {
  const payload = base64url(Buffer.from(JSON.stringify({ expires: Date.now() + LIFETIME_MS, state })));
  const signature = await crypto.subtle.sign("HMAC", await importKey(key), Buffer.from(`${binding}.${payload}`));
  return `${payload}.${base64url(Buffer.from(signature))}`;
}

export async function openState<State>(sealed: unknown, binding: string, key: string): Promise<State> {
  const [payload = "", written = ""] = typeof sealed === "string" ? sealed.split(".", 2) : [];
  const signature = Buffer.from(written, "base64");
  // Decoding skips what is not base64, so only encoding again shows that nothing was added.
  const isIntact =
    sealed === `${payload}.${base64url(signature)}` &&
    (await crypto.subtle.verify("HMAC", await importKey(key), signature, Buffer.from(`${binding}.${payload}`)));
  if (!isIntact)
    throw invalidParams('"requestState" was altered, or belongs to another request or server. Call again without it.');
  const { expires, state } = JSON.parse(Buffer.from(payload, "base64").toString()) as {
    expires: number;
    state: State;
  };
  if (Date.now() > expires) throw invalidParams('"requestState" has expired. Call again without it.');
  return state;
}

/** The same for equal JSON values, whatever the order of their keys. */
export async function digest(value: unknown): Promise<string> {
  const sorted = (_key: string, member: unknown): unknown =>
    isObject(member) ? Object.fromEntries(Object.entries(member).toSorted(([a], [b]) => (a < b ? -1 : 1))) : member;
  return base64url(Buffer.from(await crypto.subtle.digest("SHA-256", Buffer.from(JSON.stringify(value, sorted)))));
}

/** For a server that runs alone. Its key lasts as long as the process. */
export class MemoryStateStore implements RequestStateStore {
  readonly #key = Buffer.from(crypto.getRandomValues(new Uint8Array(32))).toString("hex");
  /** Each nonce, for as long as its state could be valid. */
  readonly #spent = new Map<string, number>();

  async key(): Promise<string> {
    return this.#key;
  }

  async spend(nonce: string, lifetimeMs: number): Promise<boolean> {
    for (const [old, expires] of this.#spent) {
      if (expires > Date.now()) break;
      this.#spent.delete(old);
    }
    return !this.#spent.has(nonce) && this.#spent.set(nonce, Date.now() + lifetimeMs).has(nonce);
  }
}

/** Only Node's own `Buffer` writes it, though each reads it as base64. */
function base64url(bytes: Buffer): string {
  return bytes.toString("base64").replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function importKey(key: string): ReturnType<typeof crypto.subtle.importKey> {
  return crypto.subtle.importKey("raw", Buffer.from(key), { name: "HMAC", hash: "SHA-256" }, false, ["sign", "verify"]);
}
