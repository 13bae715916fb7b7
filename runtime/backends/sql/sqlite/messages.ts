// What the server and a process of SQLite say to each other, as lines of JSON.
import { preview } from "../../../contract/json.js";
import { writeJson } from "../../../contract/numerals.js";
import { ToolError } from "../../../contract/errors.js";
import { JsonString, type Outcome, type Work } from "../engine.js";

/**
 * A list of reads has a reply for each, up to one that says `isLeft`. With `isWatched`, each is written before the next
 * read begins, so that the server knows which is running. All else has one reply.
 */
export type Request =
  { reads: Work[]; isWatched: boolean } | { begin: "read" | "write" } | { run: Work } | { end: "commit" | "rollback" };

export interface Failure {
  /** SQLite's own, or `NO_DRIVER`, `CANNOT_OPEN` or `ALREADY_FAILED`. */
  code?: string;
  message: string;
}

/** `isLeft` says that this read and those after it were not begun. */
export type Reply = Partial<Outcome> & { error?: Failure; isLeft?: true };

/** Replies have a pipe of their own, since a module that NODE_OPTIONS preloads may print. */
export const REPLY_FD = 3;

/** A process leaves the rest of a list after this long, so that other processes can share it. */
export const SLICE_MS = 10;

/** Lists and objects are bound as JSON text, which leaves a list free to carry what JSON cannot. */
type Sent = string | number | null | ["bigint" | "bytes", string];

export function sendable({ statements, maxRows }: Work): Work {
  return {
    statements: statements.map(({ text, values }) => ({ text, values: values.map(toSent) })),
    maxRows: Math.min(maxRows, Number.MAX_SAFE_INTEGER),
  };
}

function toSent(value: unknown): Sent {
  if (typeof value === "string") return value;
  // As a float, it would be compared by its binary value, which differs from its digits.
  if (Number.isInteger(value) && !Number.isSafeInteger(value) && Math.abs(value as number) < 2 ** 63)
    return ["bigint", (value as number).toString()];
  if (typeof value === "number" && Number.isFinite(value)) return value;
  if (value === undefined || value === null) return null;
  if (typeof value === "boolean") return Number(value);
  if (typeof value === "bigint") {
    if (BigInt.asIntN(64, value) === value) return ["bigint", String(value)];
    throw new ToolError(`SQLite cannot hold ${preview(value)}, since its integers have 64 bits.`, {
      code: "bad-value",
    });
  }
  if (value instanceof Uint8Array) return ["bytes", Buffer.from(value).toString("base64")];
  if (value instanceof Date) return value.toISOString();
  if (value instanceof JsonString) return writeJson(value.text);
  if (typeof value === "object") return writeJson(value);
  throw new ToolError(`A ${typeof value} that JSON cannot hold cannot be bound.`, { code: "bad-value" });
}

/** The driver binds every number as a float, which a TEXT column would store as "1.0". */
export function received(value: unknown): unknown {
  if (Number.isSafeInteger(value)) return BigInt(value as number);
  if (!Array.isArray(value)) return value;
  const [kind, text] = value as [string, string];
  return kind === "bigint" ? BigInt(text) : Buffer.from(text, "base64");
}
