import type { RunTestsOutput } from "../../../generated/types.js";
import { counted, firstOf, indent, joinLines, noticesText, placeText, section } from "../wording.js";

export type TestReport = Omit<RunTestsOutput, "summary">;
type Failure = NonNullable<TestReport["failed_tests"]>[number];

const MOST_DETAILED = 10;

const HEADINGS: Record<TestReport["verdict"], string> = {
  pass: "✓ PASS",
  fail: "✗ FAIL",
  "load-failed": "✗ LOAD FAILED",
  unresolved: "✗ UNRESOLVED",
  timeout: "✗ TIMEOUT",
  "no-tests-ran": "⚠ NO TESTS RAN",
  "all-skipped": "⚠ ALL SKIPPED",
  "result-unknown": "⚠ RAN, RESULT UNKNOWN",
  "pass-incomplete": "⚠ PASS, BUT",
};

/** `gaps` are the reasons why a pass would not be whole. */
export function testText(report: TestReport, gaps: string[]): string {
  const { verdict, failed_tests: failures = [], failures_index: index = [], failures_index_rest: rest } = report;
  const isCounted = report.counts_available !== false;
  const skipped = report.skipped_tests?.filter(({ status }) => status !== "no-assertions") ?? [];
  const total = index.reduce((sum, test) => sum + test.failures, rest?.failures ?? 0);
  return joinLines(
    verdict === "pass-incomplete" ? `${HEADINGS[verdict]} ${gaps.join("; ")}` : HEADINGS[verdict],
    isCounted &&
      `${report.passed} passed, ${report.failed} failed, ${report.pending} pending (${report.framework}, ${report.duration_ms} ms)`,
    verdict !== "pass-incomplete" && gaps.length > 0 && `Note: ${gaps.join("; ")}.`,
    verdict === "no-tests-ran" &&
      "No assertion was made. Check that this is the test system, and that it lists its test files.",
    verdict === "result-unknown" &&
      "asdf:test-system returned, which does not say whether tests passed. Read its output.",
    ...failures.slice(0, MOST_DETAILED).map(failureText),
    total > MOST_DETAILED &&
      joinLines(
        `${MOST_DETAILED} of ${total} failures are shown. inspect-object gives them all:`,
        ...index.map((test) => `  ${test.test_name}: ${test.failures} [object-id: ${test.object_id}]`),
        rest && `  ${counted(rest.tests, "more test")}: ${rest.failures} [object-id: ${rest.object_id}]`,
      ),
    skipped.length > 0 &&
      `Skipped: ${firstOf(
        skipped.map(({ test_name, reasons }) => `${test_name} (${reasons.join("; ")})`),
        MOST_DETAILED,
      )}`,
    report.suites_outside_root &&
      `These suites ran, but the system's own suite does not hold them: ${firstOf(report.suites_outside_root, MOST_DETAILED)}`,
    report.tests_not_run && `The system's test-op did not run: ${firstOf(report.tests_not_run, MOST_DETAILED)}`,
    section("debug output", report.debug_output),
    !isCounted && section("stdout", report.stdout),
    noticesText(report.notices),
  );
}

function failureText({
  test_name,
  source,
  description,
  form,
  values,
  reason,
  signalled,
  error_frame,
}: Failure): string {
  return joinLines(
    `${test_name}${source ? ` at ${placeText(source.file, source.line)}` : ""}`,
    indent(
      joinLines(
        description,
        form && `form: ${form}`,
        values && !reason && `values: ${values.join(", ")}`,
        signalled && `signalled ${signalled}${error_frame ? ` in ${error_frame}` : ""}`,
        reason?.replaceAll(/\n\s*\n/g, "\n"),
      ),
    ),
  );
}
