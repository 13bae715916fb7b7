import { result } from "toolwright/runtime";
import type { ClgrepSearchHandler } from "../../generated/types.js";
import type { Match } from "./source/hits.js";
import { Search } from "./source/search.js";
import { counted, joinLines } from "./wording.js";

const search: ClgrepSearchHandler = async (input, ctx) => {
  const data = await new Search(input, ctx).run();
  const lineCount = data.matches.reduce((sum, match) => sum + match.match_lines.length, 0);
  const content = joinLines(
    `${counted(lineCount, "matching line")} in ${counted(data.count, "form")}.`,
    data.matches.map(describeMatch).join("\n"),
    ...(data.notes ?? []).map((note) => `NOTE: ${note}`),
  );
  return result({ content, data });
};
export default search;

function describeMatch(match: Match): string {
  const { file, line, signature, "form-type": type, "form-name": name } = match;
  const isNameShown = name === null || `${signature} `.startsWith(`${name} `);
  const heading = [
    `${file}:${line} [${type ?? "form"}] ${signature}`,
    !isNameShown && `[form_name: ${name}]`,
    match.unterminated && "[unterminated]",
    `; lines ${match["form-start-line"]}-${match["form-end-line"]}, package ${match.package}`,
  ];
  return joinLines(
    heading.filter(Boolean).join(" "),
    match.form ?? match.match_lines.map((hit) => `  ${hit.line}: ${hit.match}`).join("\n"),
  );
}
