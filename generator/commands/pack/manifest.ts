import { errorMessage, getOwn, isObject, type JsonObject, summaryOf } from "toolwright/internal/compiler";
import type { Model } from "../../model/model.js";
import { groupsOnByDefault, listedTools } from "../../model/served.js";
import { readIfPresent } from "../../output/plan.js";
import { readPackageFile } from "../../shared/package-root.js";
import { type FormField, placeholderOf } from "./user-config.js";

export const LAUNCHER = "launch.cjs";

/** `isNative` says that the bundle holds code for this system alone. */
export function manifestOf(model: Model, form: readonly FormField[], isNative: boolean): JsonObject {
  const { name, title, version } = model.server;
  const project = packageJsonIn(model.projectDir);
  const stated = (key: string): string | undefined => textOf(project[key]);
  const byDefault = groupsOnByDefault(model.groups);
  const listed = listedTools(model);
  const served = listed.filter(({ group }) => !group || byDefault.has(group.name));
  const { engines } = JSON.parse(readPackageFile("package.json")) as { engines: { node: string } };
  return {
    manifest_version: "0.3",
    name,
    display_name: title,
    version,
    description: stated("description") ?? title ?? name,
    author: { name: authorOf(project.author) ?? title ?? name },
    license: stated("license"),
    homepage: URL.canParse(stated("homepage") ?? "") ? stated("homepage") : undefined,
    server: {
      type: "node",
      entry_point: LAUNCHER,
      mcp_config: {
        command: "node",
        args: [`\${__dirname}/${LAUNCHER}`, "--stdio"],
        env: Object.fromEntries(form.map((field) => [field.variable, placeholderOf(field)])),
      },
    },
    tools: served.map((tool) => ({ name: tool.name, description: summaryOf(tool.description ?? "") })),
    tools_generated: served.length < listed.length || undefined,
    // A manifest can list only prompts of fixed text.
    prompts_generated: model.prompts.length > 0 || undefined,
    compatibility: { platforms: isNative ? [process.platform] : undefined, runtimes: { node: engines.node } },
    user_config: form.length > 0 ? Object.fromEntries(form.map(({ key, option }) => [key, option])) : undefined,
  };
}

/** Empty if the folder has none. */
export function packageJsonIn(folder: string): JsonObject {
  try {
    const parsed: unknown = JSON.parse((readIfPresent(folder, "package.json") ?? "{}").trimStart());
    return isObject(parsed) ? parsed : {};
  } catch (cause) {
    throw new Error(`The package.json in ${folder} cannot be read: ${errorMessage(cause)}`, { cause });
  }
}

/** npm takes an object, or `Name <address> (site)`. */
function authorOf(author: unknown): string | undefined {
  return textOf(textOf(author)?.split(/[<(]/)[0] ?? getOwn(author, "name"));
}

function textOf(value: unknown): string | undefined {
  return (typeof value === "string" && value.trim()) || undefined;
}
