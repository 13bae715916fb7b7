// Another server's resources and prompts as entries of a spec, each forwarded or with a handler to fill in.
import type { JsonObject, ServerDescription } from "toolwright/internal/compiler";
import { Names, pascalCase } from "../../model/identifiers.js";
import { trialCompile } from "./write-spec.js";

type Lookups = Pick<ServerDescription, "resources" | "prompts">;
type Entries = Record<string, JsonObject>;

/** `taken` has the names of the project's resources. Their names are only labels, since clients ask by URI. */
export function lookupSpecs(
  { resources, prompts }: Lookups,
  group: string,
  taken: Names,
  hasHandlers: boolean,
): { resources: Entries; prompts: Entries; notes: string[] } {
  const [files, promptNames] = [new Names(), new Names()];
  const identifiers = new Set<string>();
  const backendOf = (folder: string, key: string, upstream: string): JsonObject =>
    hasHandlers ? { handler: `../handlers/${files.claimFile(folder, key)}.ts` } : { upstream };
  const resourceEntries = resources.map(({ name, title, description, uri, uriTemplate, mimeType }) => {
    const stem = keyOf(name, "resource");
    let key = taken.claim(stem, [""], "-");
    while (identifiers.has(pascalCase(key))) key = taken.claim(stem, [""], "-");
    identifiers.add(pascalCase(key));
    const entry = {
      group,
      uri: uriTemplate ?? uri,
      title: title || (key !== name && name) || undefined,
      description: description?.trim() || title || name || key,
      mimeType: mimeType || undefined,
      ...backendOf("resources", key, group),
    };
    return [key, entry] as const;
  });
  const promptEntries = prompts.map(({ name, title, description, arguments: fields = [] }) => {
    const key = promptNames.claim(keyOf(name, "prompt"), [""], "_");
    const input = fields.map((field) => [
      field.required ? field.name : `${field.name}?`,
      { type: "string", description: field.description?.trim() || field.name },
    ]);
    const entry = {
      group,
      title: title || undefined,
      description: description?.trim() || title || name || key,
      input: input.length > 0 ? Object.fromEntries(input) : undefined,
      ...backendOf("prompts", key, `${group}/${name}`),
    };
    return [key, entry] as const;
  });
  const specs: Record<"resources" | "prompts", Entries> = {
    resources: Object.fromEntries(resourceEntries),
    prompts: Object.fromEntries(promptEntries),
  };
  const { model, diagnostics } = trialCompile({
    groups: { [group]: {} },
    upstreams: { [group]: { command: ["server"] } },
    ...specs,
  });
  const notes = [...model.resources, ...model.prompts]
    .filter(({ at }) => at.isBroken)
    .map(({ kind, name, at }) => {
      delete specs[`${kind}s`][name];
      const cause = diagnostics.all.find(({ line, severity }) => severity === "error" && line >= at.key.place.line);
      return `The ${kind} ${name} is left out. ${cause?.message ?? ""}`;
    });
  return { ...specs, notes };
}

function keyOf(name: string, otherwise: string): string {
  return name.replace(/[^\w.-]+/g, "-").slice(0, 120) || otherwise;
}
