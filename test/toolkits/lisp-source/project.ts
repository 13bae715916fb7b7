import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { Source } from "../../../handlers/lisp/source/source-file.js";
import { BUNDLED_SERVER, makeFolder, snapshot } from "../../support/project.js";
import { connect, errorCodeOf, textOf } from "../../support/wire.js";

export const serve = (root, groups = "lisp") =>
  connect(BUNDLED_SERVER, { args: ["--groups", groups], env: { MCP_PROJECT_ROOT: root } });

export const sourceOf = (text) => new Source({ file: "/a.lisp", path: "a.lisp", encoding: "utf8" }, text);

/** The bundled server on a new project. A string is the project's one file, a.lisp. */
export async function openProject(files) {
  const root = makeFolder(typeof files === "string" ? { "a.lisp": files } : files);
  const wire = await serve(root);
  return Object.assign(wire, {
    root,
    file: (name = "a.lisp", encoding = "utf8") => fs.readFileSync(path.join(root, name), encoding),
    text: async (tool, args) => textOf(await wire.call(tool, args)),
    /** The text of a call that must fail with this code and change no file. */
    async refusal(tool, args, code) {
      const before = snapshot(root);
      const result = await wire.call(tool, args);
      expect(errorCodeOf(result), textOf(result)).toBe(code);
      expect(snapshot(root)).toEqual(before);
      return textOf(result);
    },
  });
}

/** Arguments that address a defun of a.lisp. */
export const at = (form_name, more) => ({ file_path: "a.lisp", form_type: "defun", form_name, ...more });
export const replacing = (name, content, more) => at(name, { operation: "replace", content, ...more });
