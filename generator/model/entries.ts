// What tools, resources and prompts share.
import type { JsonObject } from "toolwright/internal/compiler";
import type { IconsSpec, PromptSpec, ResourceSpec, ToolSpec } from "../spec/format.js";
import type { Item, Located } from "../spec/located.js";
import { embedFile, readNamedFile } from "./embedded.js";
import { pascalCase } from "./identifiers.js";
import type { AnyEntry } from "./model.js";
import { type Build, byName, type Declared, sourceOf } from "./scope.js";

/** Hosts give up on a call at about 60 seconds. */
export const DEFAULT_TIMEOUT_SECONDS = 50;

export const TYPE_ENDINGS = ["Input", "Arguments", "Output", "OutputWithDefaults", "Handler", "Completer"];

type EntrySpec = Pick<ToolSpec, Exclude<keyof (ToolSpec | ResourceSpec | PromptSpec), "input" | "timeout">>;

export type EntryBasics = Pick<
  AnyEntry,
  | "name"
  | "identifier"
  | "slug"
  | "source"
  | "owner"
  | "title"
  | "description"
  | "group"
  | "scopes"
  | "setups"
  | "at"
  | "listing"
>;

export interface Identified<Spec> extends Declared<Spec> {
  identifier: string;
}

/** The project's own entries pick their identifiers first, so that neither an include nor a schema can rename them. */
export function identify<Spec>(declared: readonly Declared<Spec>[], kind: AnyEntry["kind"]): Identified<Spec>[] {
  const rank = ({ scope }: Declared<Spec>): number => Number(scope.owner !== undefined);
  return declared
    .toSorted((a, b) => rank(a) - rank(b) || byName(a, b))
    .map(({ name, ownName, node, scope }) => {
      const { build } = scope;
      const wanted = pascalCase(name) + (kind === "tool" ? "" : pascalCase(kind));
      const identifier = build.identifiers.claim(wanted, TYPE_ENDINGS);
      if (identifier !== wanted) {
        build.diagnostics.warn(
          node.key,
          "similar-name",
          `Another name also gives the identifier ${wanted}, so this one has ${identifier}.`,
        );
      }
      return { name, ownName, node, scope, identifier };
    });
}

export function readBasics(
  { name, node, scope, identifier }: Identified<EntrySpec>,
  kind: AnyEntry["kind"],
): EntryBasics {
  const { build } = scope;
  const { title, description, meta } = node.value;
  const group = build.findGroup(node.get("group"), scope);
  const scopes = [...new Set([...(group?.at.value.scopes ?? []), ...(node.value.scopes ?? [])])];
  const icons = node
    .get("icons")
    ?.items()
    .map((icon) => readIcon(build, icon));
  return {
    name,
    identifier,
    slug: build.files.claimFile(`${kind}s`, name),
    source: sourceOf(scope, node),
    owner: scope.owner,
    title,
    description,
    group,
    scopes: scopes.length > 0 ? scopes : undefined,
    setups: [scope.setup, group?.setup].filter((setup) => setup !== undefined),
    listing: { name, title, description, icons, _meta: meta },
    at: node,
  };
}

function readIcon(build: Build, icon: Located<Item<IconsSpec>>): JsonObject {
  const source = icon.get("src");
  if (!source || /^(https:\/\/|data:)/.test(source.value)) return { ...icon.value };
  if (/^[a-z][a-z0-9+.-]+:/i.test(source.value)) {
    build.diagnostics.error(source, "bad-uri", "Clients load an icon only from an https: or data: URI.");
    return {};
  }
  const file = readNamedFile(build, source, source.resolve(source.value), (each) =>
    embedFile(each, icon.value.mimeType),
  );
  if (!file) return {};
  const base64 = "blob" in file ? file.blob : Buffer.from(file.text.replaceAll("\r\n", "\n")).toString("base64");
  return { ...icon.value, src: `data:${file.mimeType};base64,${base64}`, mimeType: file.mimeType };
}

/** Reports unless exactly one of the keys is given. */
export function checkOneOf(build: Build, node: Located, kind: string, keys: readonly string[]): void {
  const given = keys.filter((key) => node.at(key).value !== undefined);
  const rule = `A ${kind} has exactly one of ${keys.map((key) => `"${key}"`).join(", ")}.`;
  for (const key of given.slice(1)) build.diagnostics.error(node.at(key).key, "clashing-keys", rule);
  if (given.length === 0 && !node.isBroken) build.diagnostics.error(node.key, "missing-key", rule);
}
