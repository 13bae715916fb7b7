import path from "node:path";
import type { Cache } from "../shared/cache.js";
import type { Diagnostics } from "../spec/diagnostics.js";
import type { LoadedSpecs } from "../spec/load.js";
import { shownPath } from "../spec/source-file.js";
import { checkSchemas } from "./backends/sql/descriptions.js";
import { hasPaths } from "./contracts.js";
import { readCredentials } from "./credentials.js";
import { readDatabases } from "./databases.js";
import { checkEarlierCalls } from "./examples.js";
import { readHooks } from "./hooks.js";
import { identify } from "./entries.js";
import { Names } from "./identifiers.js";
import type { Code, Model, Resource, Tool } from "./model.js";
import { readNamedSchemas } from "./named-schemas.js";
import { readPrompt } from "./prompts.js";
import { readResource } from "./resources.js";
import { checkRoutes } from "./routes.js";
import { settleSandboxes } from "./sandbox.js";
import { Build, byName, declarations, type Scope } from "./scope.js";
import { readGroups, readServer } from "./server.js";
import { readSettings } from "./settings.js";
import { buildStandalone } from "./standalone.js";
import { checkTargets } from "./targets.js";
import { readTool } from "./tools.js";
import { readUpstreams } from "./upstreams.js";
import { readWorkers } from "./workers.js";

/** With errors in `diagnostics`, the model is good only for finding more of them. */
export function buildModel(
  projectDir: string,
  { packages, isComplete }: LoadedSpecs,
  diagnostics: Diagnostics,
  cache?: Cache,
): Model {
  const build = new Build(projectDir, diagnostics, isComplete, cache);
  const owners = new Names();
  const ownerOf = (written: string): string =>
    owners.claim(path.isAbsolute(written) ? path.basename(written) : written, [""], " ");
  const scopes = packages.map(
    (specs): Scope => ({
      build,
      specs,
      schemas: new Map(),
      workers: new Map(),
      upstreams: new Map(),
      credentials: new Map(),
      databases: new Map(),
      settings: new Map(),
      fixed: {},
      owner: specs.includedAs && ownerOf(specs.includedAs),
    }),
  );
  const server = readServer(scopes);
  const groups = readGroups(scopes);
  const declaredTools = identify(declarations(scopes, "tools", "tool"), "tool");
  const declaredResources = identify(declarations(scopes, "resources", "resource"), "resource");
  const declaredPrompts = identify(declarations(scopes, "prompts", "prompt"), "prompt");
  for (const scope of scopes) readNamedSchemas(scope);
  const settings = readSettings(scopes);
  const credentials = scopes.flatMap(readCredentials);
  const databases = scopes.flatMap(readDatabases);
  const workers = scopes.flatMap(readWorkers);
  const upstreams = scopes.flatMap(readUpstreams);
  const adapted = scopes.filter(({ specs }) => specs.prefix !== "" || specs.fixed.size > 0);
  const resources = declaredResources.map(readResource).toSorted(byName);
  const tools = declaredTools.map((tool) => readTool(tool, resources)).toSorted(byName);
  const prompts = declaredPrompts.map(readPrompt).toSorted(byName);
  const hooks = readHooks(scopes, groups);
  for (const scope of scopes) checkSchemas(scope);
  checkEarlierCalls(build, tools);
  checkRoutes(tools, diagnostics);
  checkAliases(tools, diagnostics);
  checkRootReach(tools, diagnostics);
  checkUris(resources, diagnostics);
  checkFileNames(projectDir, build.code, diagnostics);
  const model: Model = {
    projectDir,
    server,
    groups,
    settings,
    definitions: build.definitions,
    workers,
    upstreams,
    credentials,
    databases,
    hooks,
    includes: Object.fromEntries(adapted.map(({ owner, specs, fixed }) => [owner, { prefix: specs.prefix, fixed }])),
    tools,
    resources,
    prompts,
    code: build.code,
    standalone: buildStandalone(projectDir, diagnostics),
  };
  settleSandboxes(model, scopes);
  checkTargets(model, diagnostics);
  return model;
}

function checkAliases(tools: readonly Tool[], diagnostics: Diagnostics): void {
  const places = new Map(tools.map(({ name, at }) => [name, at.key]));
  for (const { aliases, at } of tools) {
    for (const [index, alias] of aliases.entries()) {
      const first = places.get(alias);
      if (first) diagnostics.duplicate(at.at("aliases", index), first, `The name "${alias}"`);
      else places.set(alias, at.at("aliases", index));
    }
  }
}

/** A root that a tool sets belongs to a session, which a client of 2026-07-28 can name only to stateful tools. */
function checkRootReach(tools: readonly Tool[], diagnostics: Diagnostics): void {
  const opener = tools.find((tool) => tool.opensSession);
  if (!opener) return;
  const unreached = tools.filter((tool) => !tool.group?.stateful && (tool.outputFile || hasPaths(tool.input)));
  for (const { at } of unreached) {
    const message = `This tool takes workspace paths, but a client of 2026-07-28 cannot give it a session from ${opener.name}, nor that session's root. Put it in a group with "stateful: true".`;
    diagnostics.warn(at.key, "not-stateful", message);
  }
}

function checkUris(resources: readonly Resource[], diagnostics: Diagnostics): void {
  const byUri = new Map<string, Resource>();
  for (const resource of resources.filter(({ uri }) => uri !== "")) {
    const first = byUri.get(resource.uri);
    if (first) diagnostics.duplicate(resource.at.at("uri"), first.at.at("uri"), `The URI ${resource.uri}`);
    else byUri.set(resource.uri, resource);
  }
}

function checkFileNames(projectDir: string, code: readonly Code[], diagnostics: Diagnostics): void {
  const byFolded = new Map<string, Code>();
  for (const each of code) {
    const first = byFolded.get(each.file.toLowerCase()) ?? each;
    byFolded.set(each.file.toLowerCase(), first);
    if (first.file === each.file) continue;
    const [one, other] = [each, first].map(({ file }) => shownPath(projectDir, file));
    const message = `${one} and ${other} are one file on macOS and Windows. Name another with "handler".`;
    diagnostics.error(each.at, "similar-name", message, { at: first.at, message: "The other is named here." });
  }
}
