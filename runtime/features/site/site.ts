// What the docs site shows: the catalog, arranged as pages.
import { createHash } from "node:crypto";
import type { Hint, SettingEntry, ToolModule } from "../../contract/definition.js";
import type { JsonObject } from "../../contract/json.js";
import type { ListedPolicy } from "../../contract/sandbox-policy.js";
import type { SchemaObject } from "../../contract/schema/types.js";

export interface CatalogEntry {
  name: string;
  title?: string;
  description?: string;
  group?: string;
  scopes?: readonly string[];
  hints?: readonly Hint[];
  aliases?: readonly string[];
}

export interface Example {
  description?: string;
  files?: Record<string, string>;
  as?: JsonObject;
  before?: readonly { tool: string; input?: JsonObject }[];
  answers?: readonly unknown[];
  input?: JsonObject;
  output?: unknown;
  text?: string;
  error?: string;
}

export interface CatalogTool extends CatalogEntry {
  hints: readonly Hint[];
  inputSchema: SchemaObject;
  outputSchema?: SchemaObject;
  guardedInput?: SchemaObject;
  cli?: string;
  timeout?: ToolModule["timeout"];
  task?: { required?: boolean };
  sandbox?: readonly ListedPolicy[];
  outputFile?: boolean;
  maxResult?: number;
  examples?: readonly Example[];
}

export interface CatalogResource extends CatalogEntry {
  uri?: string;
  uriTemplate?: string;
  mimeType?: string;
  checkedInput?: SchemaObject;
}

export interface CatalogPrompt extends CatalogEntry {
  checkedInput?: SchemaObject;
}

export interface CatalogGroup {
  name: string;
  description?: string;
  enabled: boolean;
  enabledBy?: string;
  instructions?: string;
  requires: readonly string[];
}

/** The part of `generated/catalog.json` that the site reads. */
export interface SiteCatalog {
  $comment: string;
  server: { name: string; version: string; title?: string; instructions?: string; maxResult?: number };
  groups: readonly CatalogGroup[];
  settings: readonly SettingEntry[];
  tools: readonly CatalogTool[];
  resources: readonly CatalogResource[];
  prompts: readonly CatalogPrompt[];
}

/** The running server that shows the site. */
export interface Serving {
  url: string;
  needsToken: boolean;
  /** `server.authenticate` decides what a request must carry, which is not known here. */
  hasOwnSignIn?: boolean;
  /** Under `toolwright dev`, where pages have forms and follow the build: changes whenever a page may. */
  build?: string;
}

export type Page = (
  | { kind: "tool"; entry: CatalogTool }
  | { kind: "resource"; entry: CatalogResource }
  | { kind: "prompt"; entry: CatalogPrompt }
) & {
  /** From the site's root, with no extension. It is safe as a URL and as a file's name. */
  path: string;
};

/** The pages of one group, or of none. */
export interface Section {
  group?: CatalogGroup;
  title: string;
  pages: Page[];
}

export interface Site extends SiteCatalog {
  title: string;
  sections: readonly Section[];
  serving?: Serving;
}

export function arrange(catalog: SiteCatalog, serving?: Serving): Site {
  const pages: Page[] = [
    ...pagesOf("tool", catalog.tools),
    ...pagesOf("resource", catalog.resources),
    ...pagesOf("prompt", catalog.prompts),
  ];
  const onFirst = catalog.groups.toSorted((a, b) => Number(b.enabled) - Number(a.enabled));
  const sections = [undefined, ...onFirst].map((group) => ({
    group,
    title: group?.name ?? (catalog.groups.length > 0 ? "Always on" : "Reference"),
    pages: pages.filter(({ entry }) => entry.group === group?.name),
  }));
  const title = catalog.server.title ?? catalog.server.name;
  return { ...catalog, title, sections: sections.filter((section) => section.pages.length > 0), serving };
}

function pagesOf<Kind extends string, Entry extends CatalogEntry>(
  kind: Kind,
  entries: readonly Entry[],
): { kind: Kind; entry: Entry; path: string }[] {
  const taken = new Set<string>();
  return entries.map((entry) => {
    const plain = entry.name.replace(/[^\w-]/g, "-").slice(0, 100);
    // Some disks ignore case, and Windows keeps a few names for devices.
    const isUsable = !taken.has(plain.toLowerCase()) && !/^(con|prn|aux|nul|com\d|lpt\d|)$/i.test(plain);
    const slug = isUsable ? plain : `${plain}-${createHash("sha256").update(entry.name).digest("hex").slice(0, 8)}`;
    taken.add(slug.toLowerCase());
    return { kind, entry, path: `${kind}s/${slug}` };
  });
}
