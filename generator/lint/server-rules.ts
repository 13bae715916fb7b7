// Limits on all that is served together.
import type { Group, Model } from "../model/model.js";
import { groupsOnByDefault, listedTools, withRequired } from "../model/served.js";
import { startOf } from "../spec/diagnostics.js";
import { INSTRUCTIONS_LENGTH, overruns, SUMMARY_LENGTH, TOOL_COUNT } from "./limits.js";
import type { Finding, Rule } from "./rule.js";

/** Judges the default set, and failing that, each other group with only what it requires. */
function ofServedSets(judge: (model: Model, served: ReadonlySet<string>) => string | undefined): Rule {
  return (model) => {
    const { groups, server, tools } = model;
    const byDefault = groupsOnByDefault(groups);
    const problem = judge(model, byDefault);
    const at = (server.at.name ?? server.at.instructions)?.key ?? tools[0]?.at.key ?? startOf("specs");
    if (problem) return [{ at, message: `By default, ${problem}` }];
    const ofGroup = (group: Group): Finding[] => {
      const alone = judge(model, withRequired(groups, [group.name]));
      return alone ? [{ at: group.at.key, message: `With this group on, ${alone}` }] : [];
    };
    return groups.filter(({ name }) => !byDefault.has(name)).flatMap(ofGroup);
  };
}

function instructionsOf({ server, groups }: Model, served: ReadonlySet<string>): string {
  const parts = [server, ...groups.filter(({ name }) => served.has(name))];
  return parts.flatMap(({ instructions }) => instructions?.trim() || []).join("\n\n");
}

export const SERVER_RULES = {
  "tool-count": ofServedSets((model, served) => {
    const { length } = listedTools(model).filter(({ group }) => !group || served.has(group.name));
    const problem = overruns(length, TOOL_COUNT);
    return (
      problem &&
      `the server lists ${length} tools. ${problem} Split them into groups with "enabled: false", or serve with --search.`
    );
  }),
  "instructions-length": ofServedSets((model, served) => {
    const { length } = instructionsOf(model, served);
    const problem = overruns(length, INSTRUCTIONS_LENGTH);
    return (
      problem &&
      `the instructions of the server and its groups have ${length} characters. ${problem} Keep the essentials, and move the rest to a prompt.`
    );
  }),
  "instructions-summary": ofServedSets((model, served) => {
    const { length } = instructionsOf(model, served).split("\n")[0]!;
    const problem = overruns(length, SUMMARY_LENGTH);
    return (
      problem &&
      `the first line of the instructions has ${length} characters. ${problem} Begin "server.instructions" with a short line that says what the tools are for.`
    );
  }),
} satisfies Record<string, Rule>;
