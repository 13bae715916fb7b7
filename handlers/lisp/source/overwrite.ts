// fs-write-file replaces a Lisp file only where the edit tools cannot change it, so one of them always can.
import { parse } from "toolwright/parsers/lisp";
import { ToolError, type Workspace } from "toolwright/runtime";
import { definitionAt } from "./definitions.js";
import { decodeSource, whyNotSource } from "./source-file.js";
import { describeProblem, describeTrouble, HOW_TO_MEND } from "./trouble.js";

/** Resolves with a warning if the new text does not parse. */
export async function writeLispFile(
  workspace: Workspace,
  file: string,
  content: string,
  mayReplaceBroken: boolean,
): Promise<string | undefined> {
  const path = await workspace.relative(file);
  await workspace.update(file, (old) => {
    if (!old) return content;
    const source = decodeSource(old, { file, path });
    const trouble = whyNotSource(old, path)?.message ?? (source.tree.problems.length > 0 && describeTrouble(source));
    if (trouble) {
      if (!mayReplaceBroken)
        throw refusal(path, `${trouble} To replace it, add allow_unparseable_overwrite: true.`, true);
    } else if (source.tree.forms.some((form) => definitionAt(form))) {
      const advice = "Change it with lisp-edit-form or lisp-patch-form, which keep the rest of the file as it is.";
      throw refusal(path, `"${path}" is a Lisp file that parses, so it is not overwritten. ${advice}`, false);
    }
    return content;
  });
  const tree = parse(content);
  return tree.problems.length > 0 ? `It does not parse: ${describeProblem(tree)}. ${HOW_TO_MEND}` : undefined;
}

function refusal(path: string, message: string, isBroken: boolean): ToolError {
  const code = "existing_lisp_overwrite_forbidden";
  const data = {
    code,
    path,
    next_tool: isBroken ? "fs-write-file" : "lisp-edit-form",
    required_args: isBroken
      ? ["path", "content", "allow_unparseable_overwrite"]
      : ["file_path", "form_type", "form_name", "operation", "content"],
    new_file_creation_allowed: true,
    allow_unparseable_overwrite_available: isBroken,
  };
  return new ToolError(message, { code, data });
}
