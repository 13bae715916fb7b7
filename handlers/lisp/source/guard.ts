// A guard ties an edit to the file and the form as they were when a tool showed them.
import { createHash } from "node:crypto";
import { ToolError } from "toolwright/runtime";
import type { Definition } from "./definitions.js";
import type { Source } from "./source-file.js";
import { characterCount, clip, isGiven } from "./text.js";

const VERSION = 1;
const TOKEN = /^(\d+)\|([^|]+)\|(\d+)\|(\d+)\|([^|]+)\|([^|]+)$/;

export interface Guard {
  version: number;
  /** For display. It is not checked. */
  path?: string;
  abs_path: string;
  file_digest: string;
  /** In characters, from 0. The range takes in the form's feature expressions. */
  form_start: number;
  form_end: number;
  form_digest: string;
}

export function guardOf(source: Source, { whole }: Definition): Guard {
  return {
    version: VERSION,
    path: source.origin.path,
    abs_path: source.origin.file,
    file_digest: digest(source.toBytes()),
    form_start: source.lines.positionAt(whole.start).offset,
    form_end: source.lines.positionAt(whole.end).offset,
    form_digest: digest(whole.text),
  };
}

/** One line with no square brackets, so that it can be printed between them. */
export function guardToken(guard: Guard): string {
  const path = guard.abs_path.replace(/[%|[\]\p{Cc}]/gu, encodeURIComponent);
  return [guard.version, guard.file_digest, guard.form_start, guard.form_end, guard.form_digest, path].join("|");
}

/** The guard that a call's arguments give, if any. */
export function givenGuard(guard: Guard | undefined, token: string | undefined): Guard | undefined {
  if (!isGiven(token)) return guard;
  if (guard) throw new ToolError("Give guard or guard_token, not both.", { code: "invalid-arguments" });
  const [, version, file_digest, start, end, form_digest, path] = TOKEN.exec(token.trim()) ?? [];
  const abs_path = path && decodePath(path);
  if (!abs_path || !file_digest || !form_digest) {
    const shape = "version|file_digest|form_start|form_end|form_digest|abs_path";
    throw conflict("the guard token cannot be read", shape, clip(token, 200));
  }
  return {
    version: Number(version),
    abs_path,
    file_digest,
    form_start: Number(start),
    form_end: Number(end),
    form_digest,
  };
}

/** Comes before parsing, so that a changed file is reported as that even if the form is gone. */
export function checkGuardedFile(guard: Guard, source: Source): void {
  demand("the guard is of another version", guard.version, VERSION);
  demand("the guard is for another file", guard.abs_path, source.origin.file);
  demand("the file has changed", guard.file_digest, digest(source.toBytes()));
  const length = characterCount(source.text);
  if (guard.form_start < 0 || guard.form_start >= guard.form_end || guard.form_end > length)
    throw conflict("the guard's range is not in the file", rangeOf(guard), `0-${length}`);
}

export function checkGuardedForm(guard: Guard, source: Source, definition: Definition): void {
  const current = guardOf(source, definition);
  demand("the addressed form is not in the guard's range", rangeOf(guard), rangeOf(current));
  demand("the form has changed", guard.form_digest, current.form_digest);
}

function digest(data: string | Buffer): string {
  return `md5:${createHash("md5").update(data).digest("hex")}`;
}

function rangeOf(guard: Guard): string {
  return `${guard.form_start}-${guard.form_end}`;
}

function decodePath(path: string): string | undefined {
  try {
    return decodeURIComponent(path);
  } catch {
    return undefined;
  }
}

function demand<Value>(reason: string, expected: Value, actual: Value): void {
  if (expected !== actual) throw conflict(reason, expected, actual);
}

function conflict(reason: string, expected: unknown, actual: unknown): ToolError {
  return new ToolError(
    `Nothing was written, because ${reason}. Read the form again, and get a new guard from a dry run.`,
    {
      code: "conflict",
      data: { conflict: { reason, expected, actual } },
    },
  );
}
