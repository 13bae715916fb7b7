// What the server and a process of SQLite say to each other, as lines of JSON.
import { ToolError } from "../../../contract/errors.js";
import { JsonString, type Outcome, toJson, type Work } from "../engine.js";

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
  if (typeof value === "number" && Number.isFinite(value)) return value;
  if (value === undefined || value === null) return null;
  if (typeof value === "boolean") return Number(value);
  if (typeof value === "bigint") return ["bigint", String(value)];
  if (value instanceof Uint8Array) return ["bytes", Buffer.from(value).toString("base64")];
  if (value instanceof Date) return value.toISOString();
  if (value instanceof JsonString) return toJson(value.text);
  if (typeof value === "object") return toJson(value);
  throw new ToolError(`A ${typeof value} that JSON cannot hold cannot be bound.`, { code: "bad-value" });
}

/** The driver binds every number as a float, which a TEXT column would store as "1.0". */
export function received(value: unknown): unknown {
  if (Number.isSafeInteger(value)) return BigInt(value as number);
  if (!Array.isArray(value)) return value;
  const [kind, text] = value as [string, string];
  return kind === "bigint" ? BigInt(text) : Buffer.from(text, "base64");
}
