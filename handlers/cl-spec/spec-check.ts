import { randomBytes } from "node:crypto";
import { result, ToolError } from "toolwright/runtime";
import type { SpecCheckHandler, SpecCheckInput, SpecName, SpecReport, SpecResult } from "../../generated/types.js";
import { askImage, type LispContext } from "../lisp/live/image.js";
import { withLibrary } from "./library.js";
import { reportText } from "./report-text.js";
import { judge } from "./verdict.js";

const MODES = ["property", "symbol", "function"] as const;
type Mode = (typeof MODES)[number];

/** What is known of a run before it starts. */
interface Plan {
  property: SpecName;
  definition_digest: string | null;
  budget: number;
}

interface Selected {
  requested: SpecName;
  plans: Plan[];
  contract_not_run: SpecName | null;
  properties_not_run: SpecName[];
}

type Outcome = Partial<SpecResult> & { status: string; executed?: number | null };

const specCheck: SpecCheckHandler = async (input, ctx) => {
  const answer = await withLibrary(ctx, () => check(input, ctx), { generates: true });
  const data = { ...answer, verified: answer.verified ?? false };
  return result({ content: reportText(data), data });
};
export default specCheck;

async function check(input: SpecCheckInput, ctx: LispContext): Promise<Omit<SpecReport, "schema_version">> {
  const started = performance.now();
  const mode = modeOf(input);
  const { plans, ...selected } = await askImage<Selected>(ctx, "spec-select", { ...input, mode, name: input[mode] });
  if (plans.length > 1 && (input.seed || input.expect_definition_digest)) {
    refuse(`A seed or a digest belongs to one check, and ${plans.length} are selected. Name one with property.`);
  }

  const results: SpecResult[] = [];
  let isOutOfTime = false;
  for (const plan of plans) {
    // The seed is drawn here, so that a run which never answers can be repeated too. cl-spec's own have 62 bits.
    const seed = input.seed || String(randomBytes(8).readBigUInt64BE() >> 2n);
    if (isOutOfTime) {
      results.push(resultOf(plan, { status: "not-run", reason: "Time ran out before its turn." }, null, input));
      continue;
    }
    const request = { ...input, name: plan.property.qualified, contract: mode === "function", seed };
    const outcome = await askImage<Outcome>(ctx, "spec-run", request).catch((error: unknown) => {
      if (!(error instanceof ToolError) || error.code !== "timeout") throw error;
      isOutOfTime = true;
      return { status: "timeout", reason: error.message };
    });
    results.push(resultOf(plan, outcome, seed, input));
  }

  const selection = { mode, ...selected, selected: plans.map((plan) => plan.property), count: plans.length };
  const toReplay = results.find(({ status }) => status !== "passed");
  return {
    ...judge(selection, results),
    replay: toReplay && replayOf(toReplay),
    elapsed: Math.round(performance.now() - started) / 1000,
  };
}

function modeOf(input: SpecCheckInput): Mode {
  const [mode, another] = MODES.filter((each) => input[each]);
  if (!mode || another) refuse("Give exactly one of property, symbol and function.");
  if (mode === "function" && input.profile) refuse("profile is for properties. For a contract, give trials.");
  if (mode !== "function" && input.trials !== undefined)
    refuse("trials is for a contract. For properties, give profile.");
  if (input.seed && !/^\d{1,100}$/.test(input.seed)) refuse("seed must be a string of digits. Copy it from a result.");
  return mode;
}

function resultOf(
  plan: Plan,
  { executed, ...outcome }: Outcome,
  seed: string | null,
  input: SpecCheckInput,
): SpecResult {
  return {
    property: plan.property,
    kind: input.function ? "contract" : "property",
    elapsed: null,
    ...outcome,
    trials: { executed: executed ?? null, budget: plan.budget },
    seed,
    profile: input.function ? undefined : input.profile || "normal",
    definition_digest: plan.definition_digest,
    definition_match: compareDigests(input.expect_definition_digest, plan.definition_digest),
  };
}

function compareDigests(expected: string | undefined, actual: string | null): SpecResult["definition_match"] {
  if (!expected) return "not-checked";
  if (actual === null) return "unknown";
  return expected === actual ? "match" : "mismatch";
}

function replayOf({ kind, property, profile, trials, seed, definition_digest }: SpecResult): Record<string, unknown> {
  const name = property.qualified;
  return {
    ...(kind === "contract" ? { function: name, trials: trials.budget } : { property: name, profile }),
    seed,
    expect_definition_digest: definition_digest ?? undefined,
  };
}

function refuse(message: string): never {
  throw new ToolError(message, { code: "invalid-arguments" });
}
