import { Lines } from "toolwright/parsers/lisp";
import { result, ToolError } from "toolwright/runtime";
import type { LispCheckParensHandler, LispCheckParensOutput } from "../../generated/types.js";
import { advance } from "../shared/characters.js";
import { diagnose } from "./source/diagnosis.js";
import { readSource } from "./source/source-file.js";
import { isGiven } from "./source/text.js";
import { joinLines } from "./wording.js";

const MOST_CHARACTERS = 2 * 1024 * 1024;
const MEND_FILE = {
  next_tool: "fs-write-file",
  fix_code: "overwrite_unparseable_file",
  required_args: ["path", "content", "allow_unparseable_overwrite"],
};

const checkParens: LispCheckParensHandler = async ({ path, code, offset = 0, limit = 0 }, { workspace }) => {
  const isFile = isGiven(path);
  if (isFile ? isGiven(code) : code === undefined)
    throw new ToolError("Give exactly one of path and code.", { code: "invalid-arguments" });
  if (!isFile && (offset > 0 || limit > 0))
    throw new ToolError("offset and limit go with path. With code, send only the part to check.", {
      code: "invalid-arguments",
    });

  const whole = isFile ? (await readSource(workspace, path)).text : code!;
  const skipped = advance(whole, 0, offset);
  if (offset > 0 && skipped.end === whole.length)
    throw new ToolError(`The offset ${offset} is past the end of the file, which has ${skipped.count} characters.`, {
      code: "invalid-arguments",
    });
  const taken = advance(whole, skipped.end, limit || Infinity);
  const text = whole.slice(skipped.end, taken.end);
  const lines = new Lines(whole);
  const isWindow = text.length < whole.length;
  const tooLarge = `The text has more than ${MOST_CHARACTERS} characters. Check a file in parts, with offset and limit.`;
  const finding: LispCheckParensOutput =
    taken.count > MOST_CHARACTERS
      ? { ok: false, kind: "too-large", message: tooLarge }
      : diagnose({ text, lines, base: skipped.end, isWindow });

  const window = isWindow ? { offset, length: taken.count, first_line: lines.lineAt(skipped.end) } : undefined;
  const isBrokenFile = isFile && !isWindow && finding.position !== undefined && !finding.false_positive;
  return result({
    content: joinLines(
      finding.ok ? "Parentheses are balanced." : `${finding.kind}: ${finding.message}`,
      finding.next_top_level_line !== undefined &&
        `The next top-level form seems to start on line ${finding.next_top_level_line}.`,
      window && `Checked ${window.length} characters from offset ${offset}, on line ${window.first_line}.`,
      isBrokenFile && "To mend the file, write it whole with fs-write-file and allow_unparseable_overwrite: true.",
    ),
    data: { ...finding, window, ...(isBrokenFile && MEND_FILE) },
  });
};
export default checkParens;
