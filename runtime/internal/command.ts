// The `command:` backend.
import fs from "node:fs";
import path from "node:path";
import url from "node:url";
import { DEFAULT_MAX_BYTES, parseExactly } from "../backends/bounded-output.js";
import { ArgumentList } from "../backends/command/arguments.js";
import type { CommandPlan, PlatformPlans } from "../backends/command/plan.js";
import { type Finished, runProgram } from "../backends/command/run.js";
import { asText, fillText, fillValue, isAbsent, refuseValue, type Values } from "../backends/placeholders.js";
import type { Call } from "../call/call.js";
import { callOf, type ReadOnlyContext } from "../call/context.js";
import { ToolError } from "../core/errors.js";
import type { JsonObject } from "../core/json.js";
import type { Secrets } from "../core/secrets.js";
import { describeExit } from "../pool/owned-process.js";

const SYSTEM_NAMES: Partial<Record<NodeJS.Platform, string>> = { darwin: "macos", win32: "windows" };

/** Where the spec's folder is, for a command that names a file in it. */
interface Home {
  home: () => Promise<string>;
  projectUrl: URL;
}

export async function command(
  plans: CommandPlan | PlatformPlans,
  where?: Home,
): Promise<(input: object, ctx: ReadOnlyContext) => Promise<never>> {
  const folder = where ? path.resolve(url.fileURLToPath(where.projectUrl), await where.home()) : "";
  return async (input, ctx) => {
    const plan = "platforms" in plans ? planForThisSystem(plans) : plans;
    const call = callOf(ctx);
    const values = { input: input as JsonObject, config: ctx.config as JsonObject };
    const { words } = new ArgumentList(folder, plan.allowDash ?? []).add(plan.run, values);
    const [first] = plan.run;
    // Its first argument must not take the place of a program that was dropped.
    if (typeof first === "object" && "text" in first && !fillText(first.text, values))
      refuseValue(first.text, "names the program, and has no value.");
    const stdin = plan.stdin && fillValue(plan.stdin, values);
    const finished = await runProgram(call, {
      words,
      env: environmentOf(plan, values),
      cwd: await workingFolder(call, plan, folder, values),
      stdin: isAbsent(stdin) ? undefined : asText(stdin),
      maxBytes: plan.maxBytes ?? DEFAULT_MAX_BYTES,
      mayBeStopped: plan.isReadOnly === true,
    });
    const program = path.basename(words[0]!);
    const isSuccess = finished.wasStopped || (plan.exitCodes ?? [0]).includes(finished.exitCode ?? NaN);
    if (!isSuccess) throw failureOf(program, finished, call.secrets);
    return readOutput(program, plan, finished, call.secrets) as never;
  };
}

function planForThisSystem({ platforms }: PlatformPlans): CommandPlan {
  const system = SYSTEM_NAMES[process.platform] ?? process.platform;
  const plan = platforms[system as "linux"] ?? platforms.other;
  if (plan) return plan;
  const message = `This tool is unsupported on ${system}. It runs on: ${Object.keys(platforms).join(", ")}.`;
  throw new ToolError(message, { code: "unsupported" });
}

function environmentOf({ env = {} }: CommandPlan, values: Values): Record<string, string> {
  const filled = Object.entries(env).flatMap(([name, template]) => {
    const value = fillText(template, values);
    if (value?.includes("\0")) refuseValue(template, "holds a NUL character, which no program can be given.");
    return value === undefined ? [] : [[name, value]];
  });
  return Object.fromEntries(filled);
}

async function workingFolder(
  { workspace }: Call,
  { cwd }: CommandPlan,
  folder: string,
  values: Values,
): Promise<string | undefined> {
  let chosen: string | undefined;
  if (cwd && "file" in cwd) chosen = path.resolve(folder, cwd.file);
  else if (cwd && "text" in cwd) chosen = fillText(cwd.text, values);
  else if (cwd) {
    const given = fillText([cwd], values);
    chosen = given ? await workspace.resolve(given) : undefined;
  }
  chosen ??= (await workspace.findRoot())?.path;
  // Node would report this as a missing program.
  if (chosen !== undefined && !(await fs.promises.stat(chosen).catch(() => undefined))?.isDirectory())
    throw new ToolError(`The program cannot run in ${chosen}, which is not a folder.`, { code: "not-a-folder" });
  return chosen;
}

function failureOf(program: string, finished: Finished, secrets: Secrets): ToolError {
  const { exitCode, signal, endOfStderr, endOfStdout } = finished;
  // Compilers and test runners report on stdout.
  const streams = [endOfStderr && `stderr:\n${secrets.maskPart(endOfStderr)}`];
  if (endOfStdout) streams.push(`stdout:\n${secrets.maskPart(endOfStdout)}`);
  const message = [`${program} ended with ${describeExit(exitCode, signal)}.`, ...streams].filter(Boolean).join("\n");
  return new ToolError(message, { code: "command-failed", data: signal ? { signal } : { exitCode } });
}

function readOutput(program: string, plan: CommandPlan, { stdout, endOfStderr }: Finished, secrets: Secrets): unknown {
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
