// `middleware`, `audit` and `authenticate`: their types, and `generated/hooks.ts`, which loads them.
import { type AnyEntry, entriesOf, type Group, type Hook, type Model } from "../model/model.js";
import { code as expression, docsOf, literal, quote, Raw } from "./code.js";
import { contextOf } from "./context-types.js";
import { loaderOf } from "./loaders.js";
import {
  constant,
  genericType,
  importNames,
  importRuntimeTypes,
  importTypes,
  printModule,
  type Statement,
  typeAlias,
} from "./structures.js";

export function allHooks({ hooks }: Model): Hook[] {
  return [...hooks.middleware, hooks.audit, hooks.authenticate].filter((hook) => hook !== undefined);
}

export function hooksModule(model: Model): string {
  const { middleware, audit, authenticate } = model.hooks;
  const all = allHooks(model);
  const entryOf = ({ code, group, setups }: Hook): object => {
    const load = loaderOf(model, code, "generated");
    return {
      load: code.isTyped ? new Raw(expression`(${load.code}) satisfies () => Promise<${code.typeName!}>`) : load,
      setups:
        setups.length > 0
          ? setups.map((setup) => ({ owner: setup.owner, load: loaderOf(model, setup, "generated") }))
          : undefined,
      owner: code.owner,
      group: group?.name,
    };
  };
  const usesPrebuilt = all.some(({ code, setups }) => [code, ...setups].some(({ isTyped }) => !isTyped));
  const types = all.flatMap(({ code }) => (code.isTyped ? code.typeName! : []));
  const declare = (name: string, type: string, value: object): Statement =>
    constant({ name, type, initializer: literal(value) });
  return printModule(undefined, [
    [
      importRuntimeTypes(),
      usesPrebuilt && importNames("./prebuilt/index.mjs", ["prebuilt"]),
      importTypes("./types.js", types),
    ],
    middleware.length > 0 && declare("middleware", "toolwright.Hook[]", middleware.map(entryOf)),
    audit && declare("audit", "toolwright.Hook", entryOf(audit)),
    authenticate && declare("authenticate", "toolwright.Hook", entryOf(authenticate)),
  ]);
}

/** The declarations for `generated/types.ts`. */
export function hookTypes(model: Model): Statement[] {
  const { middleware, middlewareType, audit, authenticate } = model.hooks;
  const groupTypes = new Map(
    middleware.flatMap(({ group, code }) => (group && !code.isIncluded ? [[group, code.typeName!] as const] : [])),
  );
  const around = (name: string, group: Group | undefined): Statement => {
    const callOf = (entry: AnyEntry): string => {
      const input = `import(${quote(`./${entry.slug}.js`)}).${entry.identifier}Input`;
      // It has the settings and services of its own place, and may write where the entry may.
      return `| toolwright.MiddlewareCall<"${entry.kind}", ${quote(entry.name)}, ${input}, ${contextOf(model, { ...entry, group }).type}>`;
    };
    const calls = entriesOf(model)
      .filter((entry) => !group || entry.group === group)
      .map(callOf);
    const about = `Runs around each call${group ? ` in the group ${group.name}` : ""}. \`call\` narrows on \`kind\` and \`name\`.`;
    const type = genericType("toolwright.Middleware", [calls.join("\n") || "toolwright.MiddlewareCall"]);
    return typeAlias(name, type, docsOf(about));
  };
  return [
    ...(middlewareType ? [around(middlewareType, undefined)] : []),
    ...Array.from(groupTypes, ([group, name]) => around(name, group)),
    ...(audit ? [typeAlias(audit.code.typeName!, "toolwright.Audit<Config, Services>")] : []),
    ...(authenticate ? [typeAlias(authenticate.code.typeName!, "toolwright.Authenticate<Config, Services>")] : []),
  ];
}
