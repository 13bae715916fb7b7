import type { SpecBinding, SpecReport, SpecResult } from "../../generated/types.js";
import { indent, joinLines, section } from "../lisp/wording.js";
import { namesText, obstacleText } from "./wording.js";

export function reportText(report: SpecReport): string {
  const { selection, counts, results = [], replay } = report;
  if (!selection || !counts) return joinLines("⚠ NOT VERIFIED", obstacleText(report));
  return joinLines(
    `${headline(report)} ${selection.requested.qualified}: ${counts.passed} of ${counts.selected} passed`,
    ...results.map(runText),
    selection.contract_not_run && "Its contract was not run. Call spec-check with function for that.",
    selection.properties_not_run.length > 0 &&
      `Not run: ${namesText(selection.properties_not_run)}. Call spec-check with symbol for those.`,
    report.worker_reuse === "unknown" &&
      "Interrupted code may have left its state half changed. pool-kill-worker gives a clean image.",
    `Gaps: ${report.verification_gaps?.join(", ")}`,
    replay && `Replay: spec-check ${JSON.stringify(replay)}`,
  );
}

function headline({ verified, status, results = [] }: SpecReport): string {
  if (verified) return "✓ VERIFIED";
  if (status === "no-properties") return "⚠ NO PROPERTIES";
  return results.some((run) => run.status === "failed" || run.status === "error") ? "✗ FAILED" : "⚠ NOT VERIFIED";
}

function runText(run: SpecResult): string {
  const { trials, contract, condition } = run;
  const facts = [
    trials.executed !== null && `${trials.executed} of ${trials.budget} trials`,
    contract?.has_precondition && `${contract.rejected ?? "an unknown number"} refused by the precondition`,
    run.seed && `seed ${run.seed}`,
    run.definition_digest && `digest ${run.definition_digest}`,
  ];
  const details = joinLines(
    run.reason,
    run.definition_match === "mismatch" && "The definition has changed, so this is not the run that was expected.",
    run.definition_match === "unknown" && "The definition has no digest to compare.",
    contract?.failure_reason && `Broken: ${contract.failure_reason} ${contract.explanation ?? ""}`.trim(),
    run.counterexample && `Counterexample: ${bindingsText(run.counterexample)}`,
    run.shrunk_counterexample && `Shrunk: ${bindingsText(run.shrunk_counterexample)}`,
    condition && `[${condition.type}] ${condition.message}${idText(condition.object_id)}`,
    contract?.cases_never_called?.length ? `Cases never reached: ${contract.cases_never_called.join(", ")}` : undefined,
    section("output", run.output),
  );
  return joinLines(`${run.status} ${run.property.qualified} (${facts.filter(Boolean).join(", ")})`, indent(details));
}

function bindingsText(bindings: SpecBinding[]): string {
  return bindings.map(({ variable, value }) => `${variable} = ${value.printed}${idText(value.object_id)}`).join(", ");
}

function idText(id: string | undefined): string {
  return id ? ` [object-id: ${id}]` : "";
}
