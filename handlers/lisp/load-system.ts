import { type Result, result } from "toolwright/runtime";
import type { LoadSystemHandler, LoadSystemOutput } from "../../generated/types.js";
import { confinementNote } from "./live/confined.js";
import { askToLoad } from "./live/image.js";
import { type LoadOutcome, reportLoad } from "./live/load-report.js";
import { counted, joinLines, noticesText, section } from "./wording.js";

type Loaded = LoadOutcome &
  Pick<LoadSystemOutput, "auto_discovered_asd" | "fasls_deleted" | "fasls_cleared_from" | "same_second_fasls_deleted">;

const OUTPUT_IN_TEXT = 2048;

const loadSystem: LoadSystemHandler = async ({ system: given, force, clear_fasls }, ctx) => {
  const system = given.trim().toLowerCase().replace(/^#?:/, "");
  const outcome = await askToLoad<Loaded>(ctx, "load-system", { system, force, clear_fasls });
  const basics = { system, duration_ms: outcome.duration_ms, forced: force, clear_fasls };
  if ("timeout" in outcome) {
    const { compiler_output } = (outcome.timeout.data ?? {}) as Partial<LoadOutcome>;
    const message = `${outcome.timeout.message} Load again with a larger timeout_seconds.`;
    return answer({ ...basics, status: "timeout", warnings: 0, message, compiler_output });
  }

  const { value } = outcome;
  const { records, details, message } = await reportLoad(value, ctx.workspace);
  return answer({
    ...value,
    ...basics,
    status: message ? "error" : "loaded",
    message: message && joinLines(message, confinementNote(ctx.config, message)),
    warning_records: records.length > 0 ? records : undefined,
    warning_details: details || undefined,
    compiler_output: ((message || value.warnings > 0) && value.compiler_output) || undefined,
    auto_discovered_asd: value.auto_discovered_asd && (await ctx.workspace.relative(value.auto_discovered_asd)),
  });
};
export default loadSystem;

function answer(data: LoadSystemOutput): Result<LoadSystemOutput> {
  const { system, status, compiler_output: output = "" } = data;
  const heading = {
    loaded: `Loaded ${system}`,
    error: `Failed to load ${system}`,
    timeout: `Timed out loading ${system}`,
  };
  const content = joinLines(
    `${heading[status]} (${data.duration_ms} ms, ${counted(data.warnings, "warning")})`,
    data.auto_discovered_asd && `Its definition is ${data.auto_discovered_asd}.`,
    data.fasls_deleted !== undefined &&
      `Deleted ${counted(data.fasls_deleted, "compiled file")} of ${data.fasls_cleared_from}.`,
    data.warning_details,
    // After a load that worked, it only repeats the warnings.
    status !== "loaded" &&
      section(
        "compiler output",
        output.length > OUTPUT_IN_TEXT ? `(truncated)...${output.slice(-OUTPUT_IN_TEXT)}` : output,
      ),
    data.message,
    noticesText(data.notices),
  );
  return result({ content, data });
}
