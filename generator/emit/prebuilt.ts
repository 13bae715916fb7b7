// Work done ahead of the server's start, and paths that differ from machine to machine. Git ignores all of it.
import path from "node:path";
import { type EmbeddedFile, summaryOf, toPosix } from "toolwright/internal/compiler";
import { type AnyEntry, entriesOf, type Model } from "../model/model.js";
import { contentHash, notice, type OutputFile } from "../shared/files.js";
import { catalogOf } from "./catalog.js";

export const PREBUILT_DIR = "generated/prebuilt";

/** Once it is bundled, a CommonJS module has all its exports under `default`. */
const EXPORT_OF = "const exportOf = (module, name) => module[name] ?? module.default?.[name];";

/** The JSON that a server loads at first use, by name. */
export type Tables = Record<"listing" | "commands" | "catalog" | "site", string>;

export function tablesOf(model: Model, siteAssets: Record<string, string>): Tables {
  return {
    listing: listingJson(model),
    commands: commandsJson(model),
    catalog: JSON.stringify(catalogOf(model)),
    site: JSON.stringify({ $comment: notice(), ...siteAssets }),
  };
}

function listingJson({ tools, resources, prompts }: Model): string {
  const serialise = (entries: readonly AnyEntry[]): string[] => entries.map((entry) => JSON.stringify(entry.listing));
  const variants = tools
    .filter((tool) => tool.readOnlyListing)
    .map((tool) => [tool.name, JSON.stringify(tool.readOnlyListing)]);
  return JSON.stringify({
    $comment: notice(),
    tools: serialise(tools),
    readOnlyTools: Object.fromEntries(variants),
    resources: serialise(resources),
    prompts: serialise(prompts),
  });
}

function commandsJson({ tools, resources, prompts }: Model): string {
  return JSON.stringify({
    $comment: notice(),
    tools: tools.map(({ name, listing, input, output, route, examples, outputFile, wrapsOutput }) => ({
      name,
      summary: summaryOf(listing.description as string),
      description: listing.description,
      input: input.resolved,
      output: output?.checked,
      route,
      examples: examples.filter((example) => example.error === undefined).map((example) => example.input ?? {}),
      outputFile,
      wrapsOutput,
    })),
    resources: Object.fromEntries(resources.map(({ name, description }) => [name, description])),
    prompts: Object.fromEntries(
      prompts.map(({ name, description, input }) => [name, { description, input: input.resolved }]),
    ),
  });
}

export function emitPrebuilt(model: Model, tables: Tables): OutputFile[] {
  const modules = new Map<string, string>();
  const importOf = (code: string): string => {
    const name = `content-${contentHash(code)}.mjs`;
    modules.set(name, code);
    return `import("./${name}")`;
  };
  const fromPrebuilt = (file: string): string => {
    const relative = path.relative(path.join(model.projectDir, PREBUILT_DIR), file);
    return JSON.stringify(toPosix(relative));
  };
  const tools = model.tools.flatMap(({ slug, backend }) =>
    backend.kind === "planned" && backend.folder ? { slug, folder: backend.folder } : [],
  );
  const loaders = [
    ...model.code
      .filter((code) => !code.isTyped)
      .map((code) => [code.role, `exportOf(await import(${fromPrebuilt(code.file)}), "${code.exportName}")`]),
    ...[...model.workers, ...model.upstreams, ...tools].map(({ slug, folder, ...rest }) => {
      const packed = "packed" in rest && rest.packed;
      if (!packed) return [slug, JSON.stringify(toPosix(path.relative(model.projectDir, folder)))];
      const json = JSON.stringify(packed);
      return [slug, `({ hash: "${contentHash(json)}", load: () => ${importOf(`export default ${json};`)} })`];
    }),
    ...entriesOf(model).flatMap((entry) => {
      const code = handlerModule(entry);
      return code ? [[entry.slug, `(await ${importOf(code)}).default`]] : [];
    }),
  ];
  const table = (rows: readonly string[][], arrow: string): string =>
    `{\n${rows.map(([name, loader]) => `  ${JSON.stringify(name)}: ${arrow} ${loader},\n`).join("")}}`;
  modules.set(
    "index.mjs",
    `${EXPORT_OF}\nconst loaders = ${table(loaders, "async () =>")};\nexport const prebuilt = (name) => loaders[name];`,
  );
  for (const [name, json] of Object.entries(tables)) modules.set(`${name}.mjs`, `export default ${json};`);
  if (model.server.staticFiles) {
    const pages = Array.from(model.server.staticFiles, ([url, file]) => [
      url,
      importOf(`export default ${JSON.stringify(file)};`),
    ]);
    modules.set("static.mjs", `export default ${table(pages, "() =>")};`);
  }
  return Array.from(modules, ([name, code]) => ({
    path: `${PREBUILT_DIR}/${name}`,
    text: `// ${notice()}\n${code}\n`,
  }));
}

function handlerModule({ backend }: AnyEntry): string | undefined {
  if (backend.kind === "file") return `const content = ${contentOf(backend.content)};\nexport default () => content;`;
  if (backend.kind !== "template") return undefined;
  return `import { fromTemplate } from "toolwright/internal/template";\nexport default fromTemplate(${backend.precompiled});`;
}

function contentOf(file: EmbeddedFile): string {
  return "text" in file ? JSON.stringify(file.text) : `Buffer.from("${file.blob}", "base64")`;
}
