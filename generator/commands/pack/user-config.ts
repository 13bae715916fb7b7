// Settings as the form that a host shows, and the way from that form to the server.
import { type JsonObject, Slot } from "toolwright/internal/compiler";
import { hasPaths } from "../../model/contracts.js";
import { identityOf } from "../../model/identity.js";
import type { Model, Setting } from "../../model/model.js";
import { groupsOnByDefault } from "../../model/served.js";

export interface FormField {
  key: string;
  option: JsonObject;
  /** The variable in which the host passes it. */
  variable: string;
  /** The start of the server's argument for it. With none, the server reads the variable itself. */
  flag?: string;
  /** Its default, as the host passes that. */
  preset?: string;
}

export function formOf(model: Model): FormField[] {
  const byDefault = groupsOnByDefault(model.groups);
  const fields = model.settings.map((setting, index) => fieldOf(setting, index, byDefault));
  // A setting's name starts with a letter, so these keys are free.
  if (model.tools.some((tool) => tool.outputFile || tool.opensSession || hasPaths(tool.input))) {
    const option = { type: "directory", title: "Workspace", description: "The folder that the tools are confined to." };
    fields.push({ key: "_workspace", option, variable: "TOOLWRIGHT_WORKSPACE", flag: "--workspace=" });
  }
  if (model.hooks.authenticate || model.tools.some((tool) => identityOf(tool).length > 0)) {
    const description = 'Whom the tools act for, as JSON: {"id":"ada","scopes":[],"claims":{"tenant":"north"}}';
    const option = { type: "string", title: "Caller", description };
    fields.push({ key: "_principal", option, variable: "TOOLWRIGHT_PRINCIPAL", flag: "--principal=" });
  }
  const off = model.groups.flatMap(({ name }) => (byDefault.has(name) ? [] : name));
  if (off.length > 0) {
    const description = `More tools to serve, with commas between: ${off.join(", ")}.`;
    const option = { type: "string", title: "Tool groups", description };
    fields.push({ key: "_groups", option, variable: "MCP_ENABLE_TOOL_GROUPS" });
  }
  return fields;
}

function fieldOf(setting: Setting, index: number, byDefault: ReadonlySet<string>): FormField {
  const { name, env, group, secret } = setting;
  const [shape, ...others] = Slot.of(setting.contract.resolved).shapes;
  const only = others.length === 0 ? shape : undefined;
  const types = only?.types ?? only?.values?.map((value) => typeof value) ?? [];
  const isAll = (...allowed: string[]): boolean => types.length > 0 && types.every((type) => allowed.includes(type));
  const type = isAll("number", "integer") ? "number" : isAll("boolean") ? "boolean" : "string";
  const text = typeof setting.default === "string" ? setting.default : JSON.stringify(setting.default);
  // A host would read a default with ${...} as a placeholder. The server has that default anyway.
  const preset = text?.includes("${") ? undefined : text;
  const notes = [
    setting.description?.trim(),
    only?.values && `One of: ${only.values.map(String).join(", ")}.`,
    isAll("array") && "A list, as JSON or with commas between.",
    isAll("object") && "An object, as JSON.",
    setting.required && group !== undefined && !byDefault.has(group) && `The group ${group} needs it.`,
  ];
  const title = (only?.keyword("title") as string | undefined) ?? titleOf(name);
  const option = {
    type,
    title,
    description: notes.filter(Boolean).join(" ") || title,
    required: setting.required && (group === undefined || byDefault.has(group)),
    sensitive: secret || undefined,
    default: type === "string" ? preset : setting.default,
    ...(type === "number" && { min: only?.keyword("minimum"), max: only?.keyword("maximum") }),
  };
  return {
    key: name,
    option,
    // Its own variable may be one that others read, such as HOME, and the launcher clears what is left empty.
    variable: secret ? env! : `TOOLWRIGHT_SETTING_${index}`,
    flag: secret ? undefined : `--set=${name}=`,
    preset,
  };
}

function titleOf(name: string): string {
  const words = name.replace(/(?<=[a-z\d])(?=[A-Z])|[-_]+/g, " ").toLowerCase();
  return words[0]!.toUpperCase() + words.slice(1);
}

export function placeholderOf({ key }: FormField): string {
  return `\${user_config.${key}}`;
}
