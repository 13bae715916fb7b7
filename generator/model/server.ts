import type { ServerSpec } from "../spec/format.js";
import type { Located } from "../spec/located.js";
import { embedFolder } from "./embedded.js";
import { pascalCase } from "./identifiers.js";
import type { Group, Server } from "./model.js";
import { byName, declarations, readCode, type Scope } from "./scope.js";

type ServerKeys = { [Key in keyof ServerSpec]: Located<NonNullable<ServerSpec[Key]>> };

/** Of an include's `server`, only what its own handlers need counts: `setup`, `middleware` and `external`. */
export function readServer(scopes: readonly Scope[]): Server {
  const all = scopes.map((scope, index) => {
    const declared = declarations([scope], "server", "server's key");
    const keys = Object.fromEntries(declared.map(({ name, node }) => [name, node])) as ServerKeys;
    scope.setup = readCode(scope, `setup of package ${index}`, keys.setup);
    return keys;
  });
  const [own = {}] = all;
  return {
    name: own.name?.value ?? "mcp-server",
    version: own.version?.value ?? "0.0.0",
    title: own.title?.value,
    instructions: own.instructions?.value,
    strictArguments: own.arguments?.value === "strict",
    maxResult: own.maxResult?.value,
    impliedScopes: own.impliedScopes && withIndirect(own.impliedScopes),
    fetchTarget: own.targets?.items().find(({ value }) => value === "fetch"),
    setup: scopes[0]?.setup,
    external: all.flatMap((keys) => keys.external?.items() ?? []).map((name) => name.value),
    staticFiles: own.static && embedFolder(scopes[0]!.build, own.static),
    lint: own.lint,
    at: { name: own.name, instructions: own.instructions },
  };
}

function withIndirect(written: Located<Record<string, string[]>>): Record<string, string[]> {
  const direct = new Map(
    written.entries().map(([scope, implied]) => [scope, implied.items().map(({ value }) => value)]),
  );
  const allOf = (scope: string): string[] => {
    const reached = new Set(direct.get(scope));
    for (const each of reached) for (const implied of direct.get(each) ?? []) reached.add(implied);
    return [...reached];
  };
  return Object.fromEntries(Array.from(direct.keys(), (scope) => [scope, allOf(scope)]));
}

export function readGroups(scopes: readonly Scope[]): Group[] {
  const declared = declarations(scopes, "groups", "group").toSorted(byName);
  for (const { name, node, scope } of declared) {
    const { build } = scope;
    if (name === "all")
      build.diagnostics.error(
        node.key,
        "reserved-name",
        '"all" stands for every group in --groups. Pick another name.',
      );
    const handlers = node.get("handlers");
    build.groups.set(name, {
      name,
      identifier: build.identifiers.claim(pascalCase(name), ["Config", "Services"]),
      description: node.value.description,
      enabled: node.value.enabled ?? true,
      enabledBy: node.value.enabledBy && scope.specs.prefix + node.value.enabledBy,
      instructions: node.value.instructions,
      requires: [],
      stateful: node.value.stateful ?? false,
      owner: scope.owner,
      handlersDir: handlers?.resolve(handlers.value),
      setup: readCode(scope, `setup of group ${name}`, node.get("setup")),
      budget: node.value.budget,
      at: node,
    });
  }
  for (const { name, node, scope } of declared) {
    const { build } = scope;
    const required = node.get("requires")?.items() ?? [];
    build.groups.get(name)!.requires = required.flatMap((each) => build.findGroup(each, scope)?.name ?? []);
    const setting = node.get("enabledBy");
    const isSetting = (each: string): boolean =>
      scope.specs.documents.some(({ value }) => [each, `${each}?`].some((key) => key in (value.config ?? {})));
    if (setting && !isSetting(setting.value))
      build.unknownName(setting, "unknown-setting", `"${setting.value}" is not a setting.`);
  }
  return declared.map(({ name, scope }) => scope.build.groups.get(name)!);
}
