// The warning `handler-type`. The checker is loaded only if there is a function to check.
import { once } from "node:events";
import fs from "node:fs";
import { Worker } from "node:worker_threads";
import { errorMessage } from "toolwright/internal/compiler";
import { emitCode } from "../emit/index.js";
import type { Model } from "../model/model.js";
import { contentHash, type OutputFile } from "../shared/files.js";
import type { Diagnostic } from "../spec/diagnostics.js";
import { shownPath } from "../spec/source-file.js";
import { readRecord, type Settled, writeRecord } from "./record.js";
import type { Finding, Request } from "./request.js";
import { specLineOf } from "./spec-line.js";
import { type Subject, subjectsOf } from "./subjects.js";

/** To check more than this would take a first build longer than all its other work. */
const MOST_AT_FIRST = 50;

export interface Checked {
  warnings: Diagnostic[];
  /** Says what was left unchecked. */
  note?: string;
}

/** Checks every function, whatever is in generated/. */
export async function checkAllHandlers(model: Model): Promise<Diagnostic[]> {
  const subjects = subjectsOf(model).filter(({ code }) => fs.existsSync(code.file));
  if (subjects.length === 0) return [];
  return warningsOf(model, subjects, await findHere(requestFor(model, subjects, emitCode(model))));
}

/**
 * Checks, after a build, the functions whose contract is new and those that did not fit before. With a `signal`, it
 * works in a thread, and gives up when that aborts.
 */
export async function checkChangedHandlers(
  model: Model,
  created: readonly string[] = [],
  signal?: AbortSignal,
): Promise<Checked> {
  const { projectDir } = model;
  const subjects = subjectsOf(model);
  const earlier = readRecord(projectDir);
  const stubs = new Set(created);
  const hashOf = ({ code }: Subject): string => contentHash(fs.readFileSync(code.file, "utf8"));
  const settled: Settled = new Map();
  let due: Subject[] = [];
  for (const subject of subjects) {
    const isStub = stubs.size > 0 && stubs.has(shownPath(projectDir, subject.code.file));
    const stub = isStub ? hashOf(subject) : earlier?.get(subject.contract);
    const isSettled = stub === "" || (stub !== undefined && stub === hashOf(subject));
    settled.set(subject.contract, isSettled ? stub : "");
    if (!isSettled) due.push(subject);
  }
  const isTooMany = !earlier && due.length > MOST_AT_FIRST;
  const note = isTooMany
    ? `The types of ${due.length} functions were not checked. "toolwright check" does that.`
    : undefined;
  if (isTooMany) due = [];
  const request = requestFor(model, due, []);
  let findings: Finding[] = [];
  try {
    if (due.length > 0) findings = await (signal ? findInThread(request, signal) : findHere(request));
  } catch (error) {
    // The build has been written, and stands. Nothing is recorded, so the next run tries again.
    return {
      warnings: [],
      note: signal?.aborted ? undefined : `The handlers' types could not be checked: ${errorMessage(error)}`,
    };
  }
  for (const { index } of findings) settled.delete(due[index]!.contract);
  if (subjects.length > 0) writeRecord(projectDir, settled, earlier);
  return { warnings: warningsOf(model, due, findings), note };
}

function requestFor({ projectDir }: Model, subjects: readonly Subject[], generated: OutputFile[]): Request {
  const functions = subjects.map(({ code: { file, exportName }, type }) => ({ file, exportName, type }));
  return { projectDir, generated, functions };
}

async function findHere(request: Request): Promise<Finding[]> {
  return (await import("./checker.js")).findMisfits(request);
}

async function findInThread(request: Request, signal: AbortSignal): Promise<Finding[]> {
  const thread = new Worker(new URL("./thread.js", import.meta.url), { workerData: request });
  try {
    return ((await once(thread, "message", { signal })) as [Finding[]])[0];
  } finally {
    void thread.terminate();
  }
}

function warningsOf(model: Model, subjects: readonly Subject[], findings: readonly Finding[]): Diagnostic[] {
  const warnings = findings.map(({ index, place, path, problem, rule }): Diagnostic => {
    const subject = subjects[index]!;
    const spec = specLineOf(model, subject, path).place;
    const role = subject.code.role.replace(/ of package \d+$/, " of the server");
    const message = `The ${role} ${problem} the spec (${spec.file}:${spec.line}) ${rule}`;
    const related = { ...spec, message: "The spec is here." };
    return { ...place, severity: "warning", code: "handler-type", message, related };
  });
  return [...new Map(warnings.map((each) => [`${each.file}:${each.line}:${each.message}`, each])).values()];
}
