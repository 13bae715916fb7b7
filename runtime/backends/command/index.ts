// The `command:` backend.
import fs from "node:fs";
import path from "node:path";
import url from "node:url";
import { afterEffect } from "../after-effect.js";
import { DEFAULT_MAX_BYTES, PAGED_MAX_BYTES } from "../bounded-output.js";
import { ArgumentList } from "./arguments.js";
import { failureOf, readOutput } from "./output.js";
import type { CommandPlan, PlatformPlans } from "./plan.js";
import { runProgram } from "./run.js";
import { asText, fillText, fillValue, isAbsent, refuseValue, type Values } from "../../contract/placeholders.js";
import { callOf } from "../../core/pipeline/context.js";
import { filesOf, scriptOf } from "../../pool/launch-text.js";
import { confineTool } from "../../sandbox/access.js";
import type { ReadOnlyWorkspace } from "../../sandbox/workspace.js";
import type { Backend } from "../backend.js";
import { ToolError } from "../../contract/errors.js";

const SYSTEM_NAMES: Partial<Record<NodeJS.Platform, string>> = { darwin: "macos", win32: "windows" };

export interface CommandTool {
  plans: CommandPlan | PlatformPlans;
  /** Where the spec's folder is, for a command that names a file in it. */
  where?: { home: () => Promise<string>; projectUrl: URL };
}

export const command: Backend<CommandTool> = async ({ plans, where }, parts) => {
  const folder = where ? path.resolve(url.fileURLToPath(where.projectUrl), await where.home()) : "";
  return async (input, ctx) => {
    const plan = "platforms" in plans ? planForThisSystem(plans) : plans;

    const values = { input, config: ctx.config, principal: ctx.principal };
    const { words } = new ArgumentList(folder, plan.allowDash ?? []).add(plan.run, values);
    const [first] = plan.run;
    // Its first argument must not take the place of a program that was dropped.
    if (typeof first === "object" && "text" in first && !new ArgumentList(folder, []).add([first], values).words[0])
      refuseValue(first.text, "names the program, and has no value.");
    const stdin = plan.stdin && fillValue(plan.stdin, values);
    const confinement = (await confineTool(ctx))?.needing({
      code: [...(where ? [folder] : []), ...filesOf(plan.run, folder), ...scriptOf(plan.run)],
    });
    const finished = await runProgram(parts, callOf(ctx), {
      words,
      confinement,
      env: environmentOf(plan, values),
      cwd: await workingFolder(ctx.workspace, plan, folder, values),
      stdin: isAbsent(stdin) ? undefined : asText(stdin),
      maxBytes: plan.maxBytes ?? (ctx.maxResult ? PAGED_MAX_BYTES : DEFAULT_MAX_BYTES),
      mayBeStopped: plan.isReadOnly === true,
    });
    const program = path.basename(words[0]!);
    const isSuccess = finished.wasStopped || (plan.exitCodes ?? [0]).includes(finished.exitCode ?? NaN);
    // The sandbox's own failure to start the program has an exit code that the spec may accept.
    const neverRan = confinement && finished.exitCode !== 0 && /^(bwrap|sandbox-exec): /.test(finished.endOfStderr);
    if (!isSuccess || neverRan) throw failureOf(program, finished, parts.secrets);
    return afterEffect(callOf(ctx), () => readOutput(program, plan, finished, parts.secrets));
  };
};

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
  workspace: ReadOnlyWorkspace,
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
    throw new ToolError(`The program cannot run in ${path.resolve(chosen)}, which is not a folder.`, {
      code: "not-a-folder",
    });
  return chosen;
}
