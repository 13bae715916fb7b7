// `toolwright import mcp`: another server as a spec.
import fs from "node:fs";
import path from "node:path";
import {
  counted,
  describeServer,
  errorMessage,
  isObject,
  type JsonObject,
  type ServerDescription,
  toPosix,
  type UpstreamTool,
} from "toolwright/internal/compiler";
import { Names, pascalCase } from "../../model/identifiers.js";
import { writeAll } from "../../output/write.js";
import { readSource } from "../../spec/source-file.js";
import { lookupSpecs } from "./mcp-lookups.js";
import { readProject } from "./project.js";
import { fieldMapOf } from "./shorthand-of.js";
import { MAX_RESULT, schemaBounds } from "./sizes.js";
import { waiversFor } from "./waivers.js";
import { checkImportName, specText, trialCompile } from "./write-spec.js";

export interface McpImport {
  projectDir: string;
  source: { file: string } | { url: string; headers: Record<string, string> } | { command: string[] };
  name?: string;
  /** The tools get handlers of their own, and are not forwarded. */
  hasHandlers: boolean;
}

/** Resolves with the lines that tell what was written. */
export async function importMcp({ projectDir, source, name: given, hasHandlers }: McpImport): Promise<string[]> {
  checkImportName(given);
  const described = "file" in source ? readList(source.file) : await describeServer(source);
  const serverName = "file" in source ? path.parse(source.file).name : described.server?.name;
  const name =
    given ??
    (serverName
      ?.toLowerCase()
      .replace(/^.*\//, "")
      .replace(/[^a-z0-9]+/g, "-")
      .replace(/^[^a-z]+|-$/g, "") ||
      "imported");
  const file = `specs/${name}.yaml`;
  if (fs.lstatSync(path.join(projectDir, file), { throwIfNoEntry: false }))
    throw new Error(`${file} exists, and is left as it is. Pick another name with --name.`);

  const project = readProject(projectDir);
  // With handlers the project takes the server's place, and hosts know a server by its name.
  const identity = hasHandlers && project.serverName === undefined ? described.server : undefined;
  const server = Object.fromEntries(
    (["name", "version", "title"] as const).flatMap((key) =>
      identity?.[key] && !project.serverKeys.includes(key) ? [[key, identity[key]]] : [],
    ),
  );
  const groups = {
    [name]: { description: `The tools of ${serverName ?? name}.`, instructions: described.instructions || undefined },
  };
  const tools = toolSpecs(described.tools, name, hasHandlers);
  const { resources, prompts, notes } = lookupSpecs(described, name, project.names.resources, hasHandlers);
  const waivers = waiversFor(
    {
      server: { name: project.serverName ?? server.name },
      groups,
      tools: Object.fromEntries(
        tools.map(([key, tool]) => [key, { ...tool, upstream: undefined, keepContent: undefined }]),
      ),
    },
    !project.serverKeys.includes("lint"),
  );
  const reach = hasHandlers || "file" in source ? {} : upstreamSpec(projectDir, name, source);
  const sections = {
    server: {
      ...server,
      ...(project.isNew && { maxResult: MAX_RESULT }),
      ...(waivers.ofServer && { lint: waivers.ofServer }),
    },
    groups,
    ...reach,
    tools: Object.fromEntries(tools.map(([key, tool]) => [key, { ...tool, lint: waivers.byTool.get(key) }])),
    resources,
    prompts,
  };
  const spec = Object.fromEntries(Object.entries(sections).filter(([, section]) => Object.keys(section).length > 0));
  writeAll(projectDir, [{ path: file, text: specText(spec) }]);

  const others = Object.entries({ resource: resources, prompt: prompts }).flatMap(([noun, entries]) =>
    Object.keys(entries).length > 0 ? counted(Object.keys(entries).length, noun) : [],
  );
  const isRenamed = hasHandlers && described.server && !identity && project.serverName !== serverName;
  return [
    `Created ${file} with ${[counted(tools.length, "tool"), ...others].join(", ")}`,
    ...Object.values(reach.config ?? {}).map(({ env }) => `The server will need the variable ${env}.`),
    ...(isRenamed ? [`The project keeps its name, ${project.serverName}. That server's is ${serverName}.`] : []),
    ...(described.notes ?? []),
    ...notes,
    ...waivers.notes,
  ];
}

function toolSpecs(tools: readonly UpstreamTool[], group: string, hasHandlers: boolean): [string, JsonObject][] {
  const names = new Names(["mcp"]);
  const keys = tools.map(({ name }) => names.claim(name.replace(/[^\w.-]+/g, "_").slice(0, 120) || "tool", [""], "_"));
  const entries = (plainOnes: ReadonlySet<string>): [string, JsonObject][] =>
    tools.map((tool, index) => [
      keys[index]!,
      toolSpec(tool, group, hasHandlers ? undefined : `${group}/${tool.name}`, plainOnes.has(keys[index]!)),
    ]);
  // The shorthand is stricter, so a tool that it would refuse keeps its schemas as they are.
  const { model } = trialCompile({ tools: Object.fromEntries(entries(new Set())) });
  const refused = model.tools.filter(({ at }) => at.at("input").isBroken || at.at("output").isBroken);
  const bounds = schemaBounds(model);
  return entries(new Set(refused.map(({ name }) => name))).map(([key, tool]) => [
    key,
    { ...tool, maxSchema: bounds.get(key) },
  ]);
}

function readList(file: string): ServerDescription {
  let data: unknown;
  try {
    data = JSON.parse(readSource(".", file).text);
  } catch (error) {
    throw new Error(`${file} ${error instanceof SyntaxError ? `is not JSON: ${error.message}` : errorMessage(error)}`, {
      cause: error,
    });
  }
  const result = isObject(data) && isObject(data.result) ? data.result : data;
  const tools = isObject(result) ? result.tools : result;
  if (!Array.isArray(tools)) throw new Error(`${file} holds no list of tools. Give the result of tools/list.`);
  const faulty = tools.findIndex(
    (tool) => !isObject(tool) || typeof tool.name !== "string" || !isObject(tool.inputSchema),
  );
  if (faulty >= 0) throw new Error(`${file}: tool ${faulty + 1} lacks a name or an inputSchema.`);
  return { tools, resources: [], prompts: [] };
}

function toolSpec(tool: UpstreamTool, group: string, upstream: string | undefined, staysPlain: boolean): JsonObject {
  const { annotations = {}, inputSchema, outputSchema } = tool;
  const contract = (direction: string, schema: JsonObject | undefined): JsonObject => {
    const fields = schema && !staysPlain ? fieldMapOf(schema) : undefined;
    return fields
      ? { [direction]: direction === "input" && Object.keys(fields).length === 0 ? undefined : fields }
      : { [`${direction}Schema`]: schema && !staysPlain ? withoutIdleDialect(schema) : schema };
  };
  // The protocol takes a tool that says nothing to be destructive and open-world.
  const hints = [
    annotations.readOnlyHint === true
      ? "read-only"
      : annotations.destructiveHint === false
        ? "additive"
        : "destructive",
    annotations.idempotentHint === true && annotations.readOnlyHint !== true && "idempotent",
    annotations.openWorldHint !== false && "open-world",
    (tool.execution?.taskSupport === "required" || tool.execution?.taskSupport === "optional") && "long-running",
  ];
  const title = tool.title || annotations.title || undefined;
  return {
    group,
    title,
    description: tool.description || title || tool.name,
    hints: hints.filter(Boolean),
    upstream,
    keepContent: (upstream !== undefined && outputSchema !== undefined) || undefined,
    ...contract("input", inputSchema),
    ...contract("output", outputSchema),
  };
}

/** Some hosts refuse `$schema`, and the keywords that the shorthand has mean the same without it. */
function withoutIdleDialect(schema: JsonObject): JsonObject {
  const { additionalProperties = true } = schema;
  const isIdle = typeof additionalProperties === "boolean" && fieldMapOf({ ...schema, additionalProperties: false });
  return isIdle ? { ...schema, $schema: undefined } : schema;
}

type SecretSettings = Record<string, { type: string; secret: true; env: string; group: string }>;

/** A header's value may be a secret, so it becomes a setting and is not written down. */
function upstreamSpec(
  projectDir: string,
  name: string,
  source: Exclude<McpImport["source"], { file: string }>,
): { config?: SecretSettings; upstreams?: JsonObject } {
  if ("command" in source) {
    const fromSpecs = (word: string): string => toPosix(path.relative(path.resolve(projectDir, "specs"), word));
    const isLocal = (word: string, index: number): boolean =>
      !path.isAbsolute(word) && fs.existsSync(word) && (index > 0 || /[\\/]/.test(word));
    return {
      upstreams: {
        [name]: {
          command: source.command.map((word, index) =>
            isLocal(word, index) ? fromSpecs(word).replace(/^(?!\.\.)/, "./") : word,
          ),
        },
      },
    };
  }
  const settings = Object.keys(source.headers).map((header) => ({
    header,
    setting: name + pascalCase(header),
    env: `${name}_${header}`.toUpperCase().replace(/\W/g, "_"),
  }));
  if (settings.length === 0) return { upstreams: { [name]: { url: source.url } } };
  return {
    config: Object.fromEntries(
      settings.map(({ setting, env }) => [setting, { type: "string", secret: true, env, group: name }]),
    ),
    upstreams: {
      [name]: {
        url: source.url,
        headers: Object.fromEntries(settings.map(({ header, setting }) => [header, `{config.${setting}}`])),
      },
    },
  };
}
