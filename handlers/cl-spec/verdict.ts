// What a set of runs shows, and what it leaves open.
import type { SpecReport, SpecResult } from "../../generated/types.js";

type Selection = NonNullable<SpecReport["selection"]>;

const VERDICTS = new Set(["passed", "failed", "error"]);
const REPRODUCTION = {
  match: "faithful",
  mismatch: "unfaithful",
  unknown: "unknown",
  "not-checked": "not-checked",
} as const;

export function judge(selection: Selection, results: SpecResult[]): Omit<SpecReport, "schema_version"> {
  const having = (status: string): number => results.filter((each) => each.status === status).length;
  const counts = {
    passed: having("passed"),
    failed: having("failed"),
    errored: having("error"),
    timed_out: having("timeout"),
    not_run: having("not-run"),
  };
  const counted = Object.values(counts).reduce((sum, count) => sum + count);
  const isComplete = results.every(({ status }) => VERDICTS.has(status));
  return {
    status: results.length === 0 ? "no-properties" : isComplete ? "completed" : "incomplete",
    verified: results.length > 0 && results.every(isVerified),
    selection,
    results,
    counts: { selected: results.length, ...counts, other: results.length - counted },
    verification_gaps: gapsOf(selection, results),
    worker_reuse: counts.timed_out > 0 ? "unknown" : "safe",
    reproduction_faithful: REPRODUCTION[results[0]?.definition_match ?? "not-checked"],
  };
}

function admittedTrials({ contract, trials }: SpecResult): number | null {
  return contract ? contract.effective_trials : trials.executed;
}

function isVerified(run: SpecResult): boolean {
  return run.status === "passed" && (admittedTrials(run) ?? 0) > 0 && run.definition_match !== "mismatch";
}

function gapsOf(selection: Selection, results: SpecResult[]): string[] {
  const gaps = [
    ...results.flatMap((run) => [
      !VERDICTS.has(run.status) && run.status,
      admittedTrials(run) === 0 && "zero-trials",
      run.status === "passed" && admittedTrials(run) === null && "effective-trials-unknown",
      run.contract?.rejected === null && "rejection-counts-unmeasured",
      run.contract?.cases_never_called === null && "case-coverage-unknown",
      Boolean(run.contract?.cases_never_called?.length) && "cases-never-called",
    ]),
    results.length === 0 && "no-properties-selected",
    selection.contract_not_run !== null && "contract-not-run",
    selection.properties_not_run.length > 0 && "properties-not-run",
    // Random inputs never show that the ones which matter were among them.
    "input-coverage-unmeasured",
  ];
  return [...new Set(gaps.filter((gap) => gap !== false))];
}
