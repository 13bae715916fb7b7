import path from "node:path";
import { result } from "toolwright/runtime";
import type { ProjectScaffoldHandler } from "../../generated/types.js";
import { install } from "./scaffold/install.js";
import { checkOptions } from "./scaffold/options.js";
import { renderProject } from "./scaffold/templates.js";
import { joinLines } from "./wording.js";

const projectScaffold: ProjectScaffoldHandler = async (input, { workspace, signal }) => {
  const options = checkOptions(input);
  const { name, framework } = options;
  // The name is not resolved with the rest, so that a link in its place is refused and not followed.
  const folder = path.join(await workspace.resolveForWrite(options.destination), name);
  const shown = await workspace.relative(folder);
  const texts = renderProject(options);
  const warning = await install(texts, { folder, shown, overwrite: input.overwrite, signal });

  const files = Object.keys(texts);
  const steps = [
    `Call load-system with system "${name}".`,
    `Call run-tests with system "${name}/tests". ASDF must be able to find ${framework}.`,
    `Put your code in ${shown}/src/main.lisp with lisp-edit-form.`,
  ];
  return result({
    content: joinLines(`Created ${shown} (${folder}), tested by ${framework}: ${files.join(", ")}`, warning, ...steps),
    data: { created: true, path: shown, absolute_path: folder, files, framework, next_steps: steps, warning },
  });
};
export default projectScaffold;
