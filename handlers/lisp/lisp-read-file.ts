import { type Result, result } from "toolwright/runtime";
import type { LispReadFileHandler, LispReadFileOutput } from "../../generated/types.js";
import { isLispFile } from "./source/extensions.js";
import { Matcher } from "./source/matcher.js";
import { outline, type View } from "./source/outline.js";
import { matchingLines, page } from "./source/pages.js";
import { compilePattern } from "./source/pattern.js";
import { readSource } from "./source/source-file.js";
import { isGiven } from "./source/text.js";

const LARGEST_COLLAPSED = 1024 * 1024;
const MOST_COLLAPSED_FORMS = 20_000;
const PATTERN_SECONDS = 5;

const readFile: LispReadFileHandler = async (input, { workspace, signal }) => {
  const source = await readSource(workspace, input.path, input.readtable);
  const answer = (mode: LispReadFileOutput["mode"], view: View, note?: string): Result<LispReadFileOutput> => {
    const text = note ? `NOTE: ${note}\n${view.text}` : view.text;
    return result({ content: text, data: { text, path: source.origin.path, mode, meta: view.meta } });
  };
  if (!input.collapsed) return answer("raw", page(source, input));

  const name = isGiven(input.name_pattern) ? compilePattern("name_pattern", input.name_pattern, "i") : undefined;
  const content = isGiven(input.content_pattern)
    ? compilePattern("content_pattern", input.content_pattern, "m")
    : undefined;
  const matcher = new Matcher(PATTERN_SECONDS, signal);
  const isLisp = isLispFile(input.path);
  const isShort = source.text.length <= LARGEST_COLLAPSED;
  if (isLisp && isShort && source.tree.forms.length <= MOST_COLLAPSED_FORMS)
    return answer("lisp-collapsed", await outline(source, { name, content }, matcher));

  const note = isLisp
    ? `A file ${isShort ? `of more than ${MOST_COLLAPSED_FORMS} forms` : "over 1 MiB"} is not collapsed. clgrep-search finds its forms.`
    : name && "name_pattern applies only to Lisp files.";
  if (content) return answer("text-filtered", await matchingLines(source, content, input, matcher), note);
  return answer(isLisp ? "lisp-snippet" : "text-snippet", page(source, input), note);
};
export default readFile;
