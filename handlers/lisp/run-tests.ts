import { type ReadOnlyWorkspace, type Result, result, ToolError } from "toolwright/runtime";
import type { RunTestsHandler, RunTestsOutput } from "../../generated/types.js";
import { confinementNote } from "./live/confined.js";
import { askToLoad } from "./live/image.js";
import { type LoadOutcome, reportLoad } from "./live/load-report.js";
import { type TestReport, testText } from "./live/test-text.js";
import { counted, firstOf, joinLines } from "./wording.js";

type Findings = Omit<TestReport, "duration_ms">;
type Output = Pick<TestReport, "stdout" | "stderr" | "debug_output" | "notices" | "recompiled"> & {
  /** How the session's image took the code, after the test process had run it. */
  image_load?: LoadOutcome;
};

interface Run extends Omit<TestReport, "verdict" | "pending" | "duration_ms"> {
  skipped: number;
  /** Tests that made no assertion. */
  empty: number;
  other_frameworks?: string[];
  gaps?: string[];
}

interface Unresolved {
  framework: string;
  unresolved: string[];
  available: string[];
  available_count: number;
}

const runTests: RunTestsHandler = async ({ system, framework, test, tests = [], in_image }, ctx) => {
  const several = tests.filter((name) => name.trim());
  if (test?.trim() && several.length > 0)
    throw new ToolError('Give "test" or "tests", and not both.', { code: "invalid-arguments" });
  const outcome = await askToLoad<Output & (Run | Unresolved | { load: LoadOutcome } | { crash: string })>(
    ctx,
    "run-tests",
    {
      system: system.trim().toLowerCase().replace(/^#?:/, ""),
      framework: framework.trim().toLowerCase() || "auto",
      tests: test?.trim() ? [test] : several,
      in_image,
    },
  );
  const {
    stdout,
    stderr,
    debug_output,
    notices = [],
    recompiled,
    image_load,
  } = ("value" in outcome ? outcome.value : (outcome.timeout.data ?? {})) as Output;
  if (image_load?.failure) {
    const { message } = await reportLoad(image_load, ctx.workspace);
    notices.push(
      `The verdict stands, but this session's image could not load the code, and has only part of it: ${message}`,
    );
  }
  const compiled = recompiled && (await Promise.all(recompiled.map((file) => ctx.workspace.relative(file))));
  const answer = (findings: Findings, gaps: string[] = []): Result<RunTestsOutput> => {
    const output = {
      stdout: stdout || undefined,
      stderr: stderr || undefined,
      debug_output: debug_output || undefined,
      notices: notices.length > 0 ? notices : undefined,
      recompiled: compiled,
    };
    const report = { ...findings, ...output, duration_ms: outcome.duration_ms };
    const text = testText(report, gaps);
    const summary = joinLines(text, report.verdict !== "pass" && confinementNote(ctx.config, text));
    return result({ content: summary, data: { ...report, summary } });
  };

  if ("timeout" in outcome) return answer(stopped("timeout", "timeout", "TIMEOUT", outcome.timeout.message));
  const { value } = outcome;
  if ("crash" in value) return answer(stopped("fail", "crash", "TEST-PROCESS", value.crash));
  if ("load" in value) {
    const isFresh = recompiled !== undefined;
    const { records, details, message } = await reportLoad(value.load, ctx.workspace, isFresh);
    return answer({
      ...stopped("load-failed", "load-error", "SYSTEM-LOAD", joinLines(details, message)),
      warning_records: records,
      compiler_output: value.load.compiler_output || undefined,
    });
  }
  if ("unresolved" in value)
    return answer(stopped("unresolved", "unresolved", "TEST-RESOLUTION", whyUnresolved(value)));
  const gaps = gapsOf(value);
  return answer(await judge(value, gaps.length > 0, ctx.workspace), gaps);
};
export default runTests;

/** A run that gave no counts, with its cause as the one failure. */
function stopped(verdict: TestReport["verdict"], framework: string, test_name: string, reason: string): Findings {
  const counts = { passed: 0, failed: 1, pending: 0, counts_available: false };
  return { verdict, framework, ...counts, failed_tests: [{ test_name, reason }] };
}

function whyUnresolved({ framework, unresolved, available, available_count }: Unresolved): string {
  if ((framework === "prove" && available_count === 0) || framework === "asdf")
    return `Nothing was run: tests can be chosen only with FiveAM and Rove, and this run uses ${framework}. Leave out "test" and "tests".`;
  const more = available_count > available.length ? `, and ${available_count - available.length} more` : "";
  return `Nothing was run: ${unresolved.join(", ")} must each name exactly one test or suite. The tests are: ${available.join(", ") || "none"}${more}.`;
}

function gapsOf({ empty, skipped_tests = [], unreached_tests, other_frameworks = [], gaps = [] }: Run): string[] {
  const silent = skipped_tests.filter(({ status }) => status === "no-assertions").map((test) => test.test_name);
  return [
    ...(empty > 0 ? [`${counted(empty, "test")} made no assertion (${firstOf(silent, 10)})`] : []),
    ...(unreached_tests ? [`unmet dependencies kept ${firstOf(unreached_tests, 10)} from running`] : []),
    ...other_frameworks.map((name) => `the system also has ${name} tests, which framework=${name} runs`),
    ...gaps,
  ];
}

async function judge(run: Run, hasGaps: boolean, workspace: ReadOnlyWorkspace): Promise<Findings> {
  for (const { source } of [...(run.failed_tests ?? []), ...(run.failures_index ?? [])])
    if (source) source.file = await workspace.relative(source.file);
  const report = { ...run, pending: run.skipped + run.empty };
  if (run.framework === "asdf") {
    const hasFailed = run.failed > 0;
    return {
      ...report,
      verdict: hasFailed ? "fail" : "result-unknown",
      counts_available: false,
      success: hasFailed ? false : null,
    };
  }
  if (run.failed > 0) return { ...report, verdict: "fail" };
  if (run.passed > 0) return { ...report, verdict: hasGaps ? "pass-incomplete" : "pass" };
  return { ...report, verdict: run.skipped > 0 ? "all-skipped" : "no-tests-ran" };
}
