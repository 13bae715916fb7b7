// `toolwright test`.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { didYouMean, UsageError } from "toolwright/internal/compiler";
import { printable } from "../report.js";
import { buildInMemory } from "../../compile.js";
import type { Model, Tool } from "../../model/model.js";
import type { OutputFile } from "../../shared/files.js";
import { writeAll } from "../../output/write.js";
import type { ExampleSpec } from "../../spec/format.js";
import { earlierTool } from "../../model/examples.js";
import { callOnNewServer, NO_START, type PlannedCall } from "./call.js";
import { FreshDatabases, withFreshDatabases } from "./databases.js";
import { judge } from "./judge.js";

export interface Selection {
  /** A tool or a group. */
  only: string | undefined;
  isOpenWorld: boolean;
  hasRealDatabases: boolean;
  serverFlags: readonly string[];
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** The server as it ships, but that a client can call its hidden tools, and needs no tasks. */
export function buildForExamples(dir: string, hasRealDatabases = false): ReturnType<typeof buildInMemory> {
  const callable = (tool: Tool): Tool => ({
    ...tool,
    hints: tool.hints.filter((hint) => hint !== "hidden"),
    task: undefined,
  });
  return buildInMemory(dir, (model) => ({
    ...(hasRealDatabases ? model : withFreshDatabases(model)),
    tools: model.tools.map(callable),
  }));
}

/** Resolves with whether none failed. */
export async function runExamples(
  model: Model,
  dist: readonly OutputFile[],
  { only, isOpenWorld, hasRealDatabases, serverFlags }: Selection,
  print: (lines: readonly string[]) => void,
): Promise<boolean> {
  const tools = chosenTools(model, only);
  const tally = { passed: 0, failed: 0, skipped: 0 };
  const seenCauses = new Set<string>();
  const reasons = new Set<string>();
  const databases = new FreshDatabases(model.projectDir, hasRealDatabases ? [] : model.databases);
  // Like dist/, it lies directly in the project, from where a server finds external packages and workers' files.
  await inNewFolder(path.join(model.projectDir, ".toolwright-test-"), async (build) => {
    writeAll(build, dist);
    for (const tool of tools) {
      for (const [index, example] of tool.examples.entries()) {
        const title = `${tool.name} #${index + 1}${example.description ? `: ${example.description.trim()}` : ""}`;
        const calls = [
          ...(example.before ?? []).map((call) => ({
            tool: earlierTool(model.tools, tool, call.tool!)!,
            input: call.input ?? {},
          })),
          { tool, input: example.input ?? {} },
        ];
        const reason =
          calls.some((call) => call.tool.hints.includes("open-world")) && !isOpenWorld
            ? " --open-world runs the tools that reach outside."
            : databases.lacksSchemaFor(calls.map((call) => call.tool)) &&
              ' --real-databases runs the queries of a database with no "schema".';
        if (reason) {
          reasons.add(reason);
          tally.skipped++;
          print([printable(`skip  ${title}`)]);
          continue;
        }
        const faults = await runExample(
          [path.join(build, "server.js"), ...serverFlags],
          calls,
          example,
          await databases.renew(build),
        );
        tally[faults.length > 0 ? "failed" : "passed"]++;
        const isNoStart = faults[0]?.startsWith(NO_START) === true;
        const shown = isNoStart && seenCauses.has(faults.join()) ? [`${NO_START}, as above.`] : faults;
        if (isNoStart) seenCauses.add(faults.join());
        print((faults.length > 0 ? failure(title, tool, index, shown) : [`ok    ${title}`]).map(printable));
      }
    }
  }).finally(() => databases.close());
  const { passed, failed, skipped } = tally;
  const advice = [...reasons].join("") + (seenCauses.size > 0 ? " --dotenv FILE gives the server its variables." : "");
  const isEmpty = passed + failed + skipped === 0;
  print([
    isEmpty
      ? 'There is nothing to run. Give a tool "examples".'
      : `${passed} passed, ${failed} failed, ${skipped} skipped.${advice}`,
  ]);
  return failed === 0;
}

function chosenTools({ tools, groups }: Model, only: string | undefined): Tool[] {
  if (only === undefined) return tools;
  const names = [...tools, ...groups].map(({ name }) => name);
  if (!names.includes(only)) throw new UsageError(`"${only}" is neither a tool nor a group.${didYouMean(only, names)}`);
  return tools.filter(({ name, group }) => name === only || group?.name === only);
}

function runExample(
  command: readonly string[],
  calls: readonly PlannedCall[],
  example: ExampleSpec,
  variables: Record<string, string>,
): Promise<string[]> {
  return inNewFolder(path.join(os.tmpdir(), "toolwright-example-"), async (workspace) => {
    writeAll(
      workspace,
      Object.entries(example.files ?? {}).map(([file, text]) => ({ path: file, text })),
    );
    const called = await callOnNewServer(command, workspace, calls, example, variables);
    const faults = "fault" in called ? called.fault.split("\n") : judge(calls.at(-1)!.tool, example, called.result);
    const log = called.log.map((line) => `  ${line}`);
    return faults.length > 0 && log.length > 0 ? [...faults, "the server's log", ...log] : faults;
  });
}

function failure(title: string, tool: Tool, index: number, faults: readonly string[]): string[] {
  const { file, line, column } = tool.at.at("examples", index).place;
  return [`FAIL  ${title}`, ...[`${file}:${line}:${column}`, ...faults].map((text) => `      ${text}`)];
}

/** The folder goes when the work ends, also by a signal. */
async function inNewFolder<T>(prefix: string, work: (folder: string) => Promise<T>): Promise<T> {
  const folder = fs.realpathSync.native(fs.mkdtempSync(prefix));
  const remove = (): void => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  const leave = (): never => process.exit(1);
  process.on("exit", remove);
  for (const signal of SIGNALS) process.on(signal, leave);
  try {
    return await work(folder);
  } finally {
    for (const signal of SIGNALS) process.off(signal, leave);
    process.off("exit", remove);
    remove();
  }
}
