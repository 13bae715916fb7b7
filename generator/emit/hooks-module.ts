// `middleware`, `audit` and `authenticate`: their types, and `generated/hooks.ts`, which loads them.
import { type AnyEntry, entriesOf, type Group, type Hook, type Model } from "../model/model.js";
import type { OutputFile } from "../shared/files.js";
import { codeFile, docComment, literal, namedImport, Raw, RUNTIME_TYPES } from "./code.js";
import { contextOf } from "./context-types.js";
import { loaderOf } from "./loaders.js";

export function allHooks({ hooks }: Model): Hook[] {
  return [...hooks.middleware, hooks.audit, hooks.authenticate].filter((hook) => hook !== undefined);
}

export function emitHooks(model: Model): OutputFile[] {
  const { middleware, audit, authenticate } = model.hooks;
  const all = allHooks(model);
  if (all.length === 0) return [];
  const entryOf = ({ code, group, setups }: Hook): object => {
    const load = loaderOf(model, code, "generated");
    return {
      load: code.isTyped ? new Raw(`(${load.code}) satisfies () => Promise<${code.typeName}>`) : load,
      setups:
        setups.length > 0
          ? setups.map((setup) => ({ owner: setup.owner, load: loaderOf(model, setup, "generated") }))
          : undefined,
      owner: code.owner,
      group: group?.name,
    };
  };
  const imports = [
    RUNTIME_TYPES,
    all.some(({ code, setups }) => [code, ...setups].some(({ isTyped }) => !isTyped)) &&
      'import { prebuilt } from "./prebuilt/index.mjs";',
    namedImport(
      all.flatMap(({ code }) => (code.isTyped ? code.typeName! : [])),
      "./types.js",
    ),
  ];
  const parts = [
    middleware.length > 0 && `export const middleware: toolwright.Hook[] = ${literal(middleware.map(entryOf))};`,
    audit && `export const audit: toolwright.Hook = ${literal(entryOf(audit))};`,
    authenticate && `export const authenticate: toolwright.Hook = ${literal(entryOf(authenticate))};`,
  ];
  return [
    codeFile(
      "generated/hooks.ts",
      undefined,
      imports,
      parts.filter((part) => typeof part === "string"),
    ),
  ];
}

/** The declarations for `generated/types.ts`. */
export function hookTypes(model: Model): string[] {
  const { middleware, middlewareType, audit, authenticate } = model.hooks;
  const groupTypes = new Map(
    middleware.flatMap(({ group, code }) => (group && !code.isIncluded ? [[group, code.typeName!] as const] : [])),
  );
  const around = (name: string, group: Group | undefined): string => {
    const callOf = (entry: AnyEntry): string => {
      const input = `import(${literal(`./${entry.slug}.js`)}).${entry.identifier}Input`;
      // It has the settings and services of its own place, and may write where the entry may.
      return `\n  | toolwright.MiddlewareCall<"${entry.kind}", ${literal(entry.name)}, ${input}, ${contextOf(model, { ...entry, group }).type}>`;
    };
    const calls = entriesOf(model)
      .filter((entry) => !group || entry.group === group)
      .map(callOf);
    const about = `Runs around each call${group ? ` in the group ${group.name}` : ""}. \`call\` narrows on \`kind\` and \`name\`.`;
    return `${docComment(about)}export type ${name} = toolwright.Middleware<${calls.join("") || "toolwright.MiddlewareCall"}\n>;`;
  };
  return [
    ...(middlewareType ? [around(middlewareType, undefined)] : []),
    ...Array.from(groupTypes, ([group, name]) => around(name, group)),
    ...(audit ? [`export type ${audit.code.typeName} = toolwright.Audit<Config, Services>;`] : []),
    ...(authenticate ? [`export type ${authenticate.code.typeName} = toolwright.Authenticate<Config, Services>;`] : []),
  ];
}
