// Findings in specs that are valid, but that some host will refuse or some model will misuse.
import { didYouMean } from "toolwright/internal/compiler";
import type { Model } from "../model/model.js";
import { type Diagnostics, LINT_RULES, type LintRule } from "../spec/diagnostics.js";
import type { LintSpec } from "../spec/format.js";
import type { Located } from "../spec/located.js";
import { PATTERN_RULES } from "./pattern-rules.js";
import type { Finding, Rule } from "./rule.js";
import { SCHEMA_RULES } from "./schema-rules.js";
import { SERVER_RULES } from "./server-rules.js";
import { TOOL_RULES } from "./tool-rules.js";

const RULES: Record<LintRule, Rule> = { ...TOOL_RULES, ...SCHEMA_RULES, ...PATTERN_RULES, ...SERVER_RULES };

/** They cost nothing, and matter too much to wait for `check`. */
const OF_EVERY_BUILD: readonly LintRule[] = ["missing-hint", "root-combinator"];

/** This part can bear a model with errors. */
export function lintEssentials(model: Model, diagnostics: Diagnostics): void {
  apply(OF_EVERY_BUILD, model, diagnostics);
  checkSwitches(model.server.lint, diagnostics, false);
  for (const { lint } of model.tools) checkSwitches(lint, diagnostics, true);
}

export function lintTheRest(model: Model, diagnostics: Diagnostics): void {
  apply(
    LINT_RULES.filter((name) => !OF_EVERY_BUILD.includes(name)),
    model,
    diagnostics,
  );
}

export function allFindings(model: Model): [LintRule, Finding[]][] {
  return LINT_RULES.map((name) => [name, RULES[name](model)]);
}

function apply(names: readonly LintRule[], model: Model, diagnostics: Diagnostics): void {
  for (const name of names.filter((each) => !model.server.lint?.value[each])) {
    for (const { at, message, isError, tool } of RULES[name](model)) {
      if (!tool?.lint?.value[name]) diagnostics[isError ? "error" : "warn"](at, name, message);
    }
  }
}

function checkSwitches(switches: Located<LintSpec> | undefined, diagnostics: Diagnostics, isOfTool: boolean): void {
  for (const [name, { key }] of switches?.entries() ?? []) {
    if (!Object.hasOwn(RULES, name)) {
      const advice = didYouMean(name, LINT_RULES) || ` The rules are: ${LINT_RULES.join(", ")}.`;
      diagnostics.error(key, "unknown-rule", `"${name}" is not a lint rule.${advice}`);
    } else if (isOfTool && name in SERVER_RULES) {
      diagnostics.error(key, "bad-value", `"${name}" is about the whole server. Switch it off under "server.lint".`);
    }
  }
}
