import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { isObject } from "../contract/json.js";
import { invalidParams } from "./messages.js";

/** Long enough for a person to come back to a form. */
export const LIFETIME_MS = 30 * 60_000;

/** State that a client carries and cannot alter. `binding` ties it to one caller and one request. */
export function sealState(state: unknown, binding: string, key: string): string {
  const payload = Buffer.from(JSON.stringify({ expires: Date.now() + LIFETIME_MS, state })).toString("base64url");
  return `${payload}.${sign(payload, binding, key)}`;
}

export function openState<State>(sealed: unknown, binding: string, key: string): State {
  const [payload = ""] = typeof sealed === "string" ? sealed.split(".", 1) : [];
  const expected = Buffer.from(`${payload}.${sign(payload, binding, key)}`);
  const given = Buffer.from(typeof sealed === "string" ? sealed : "");
  if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
    throw invalidParams('"requestState" was altered, or belongs to another request or server. Call again without it.');
  }
  const { expires, state } = JSON.parse(Buffer.from(payload, "base64url").toString()) as {
    expires: number;
    state: State;
  };
  if (Date.now() > expires) throw invalidParams('"requestState" has expired. Call again without it.');
  return state;
}

/** False if the nonce has been spent. `spent` holds each for as long as its state could be valid. */
export function spend(spent: Map<string, number>, nonce: string): boolean {
  for (const [old, expires] of spent) {
    if (expires > Date.now()) break;
    spent.delete(old);
  }
  return !spent.has(nonce) && spent.set(nonce, Date.now() + LIFETIME_MS).has(nonce);
}

/** The same for equal JSON values, whatever the order of their keys. */
export function digest(value: unknown): string {
  const sorted = (_key: string, member: unknown): unknown =>
    isObject(member) ? Object.fromEntries(Object.entries(member).toSorted(([a], [b]) => (a < b ? -1 : 1))) : member;
  return createHash("sha256").update(JSON.stringify(value, sorted)).digest("base64url");
}

function sign(payload: string, binding: string, key: string): string {
  return createHmac("sha256", key).update(`${binding}.${payload}`).digest("base64url");
}
