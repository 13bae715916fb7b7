// From what a program printed to a tool's value or error.
import { ToolError } from "../../contract/errors.js";
import type { JsonObject } from "../../contract/json.js";
import type { Secrets } from "../../core/secrets.js";
import { describeExit } from "../../pool/owned-process.js";
import { parseExactly } from "../../contract/numbers.js";
import type { CommandPlan } from "./plan.js";
import type { Finished } from "./run.js";

export function failureOf(program: string, finished: Finished, secrets: Secrets): ToolError {
  const { exitCode, signal, endOfStderr, endOfStdout } = finished;
  // Compilers and test runners report on stdout.
  const streams = [endOfStderr && `stderr:\n${secrets.maskPart(endOfStderr)}`];
  if (endOfStdout) streams.push(`stdout:\n${secrets.maskPart(endOfStdout)}`);
  const message = [`${program} ended with ${describeExit(exitCode, signal)}.`, ...streams].filter(Boolean).join("\n");
  return new ToolError(message, { code: "command-failed", data: signal ? { signal } : { exitCode } });
}

export function readOutput(
  program: string,
  plan: CommandPlan,
  { stdout, endOfStderr }: Finished,
  secrets: Secrets,
): unknown {
  const text = stdout.isCut ? secrets.maskPart(stdout.text()) : stdout.text();
  if (plan.parse === "json") {
    stdout.refuseIfCut(`The output of ${program}`);
    try {
      return parseExactly(text);
    } catch {
      const start = secrets.maskPart(text.slice(0, 500));
      throw new ToolError(`The output of ${program} is not JSON. It starts:\n${start}`, { code: "bad-reply" });
    }
  }
  if (plan.match) {
    stdout.refuseIfCut(`The output of ${program}`);
    const fields = fieldsMatched(text, plan.match);
    if (fields) return fields;
    const start = secrets.maskPart(text.slice(0, 500));
    const message = `The output of ${program} does not match ${plan.match.pattern}. It starts:\n${start}`;
    throw new ToolError(message, { code: "bad-reply" });
  }
  if (plan.parse === "lines") {
    const lines = text.split(/\r?\n/);
    // What follows the last line end is empty, or else half a line if there was a cut.
    if (lines.at(-1) === "" || (stdout.isCut && lines.length > 1)) lines.pop();
    return stdout.isCut ? [...lines, stdout.notice] : lines;
  }
  if (stdout.isCut) return `${text}\n${stdout.notice}`;
  return text || plan.hasOutput ? text : secrets.maskPart(endOfStderr) || "(no output)";
}

function fieldsMatched(text: string, { pattern, numbers }: NonNullable<CommandPlan["match"]>): JsonObject | undefined {
  const groups = new RegExp(pattern, "mu").exec(text)?.groups;
  if (!groups) return undefined;
  // Text that is no number stays text, for the check of the output to refuse.
  const read = (name: string, found: string): string | number =>
    numbers.includes(name) && /^[-+]?\d+(\.\d+)?$/.test(found) ? Number(found) : found;
  const present = Object.entries(groups).filter(([, found]) => found !== undefined);
  return Object.fromEntries(present.map(([name, found]) => [name, read(name, found)]));
}
