// `toolwright import mcp`: another server's tools as a spec.
import fs from "node:fs";
import path from "node:path";
import {
  errorMessage,
  isObject,
  type JsonObject,
  listTools,
  toPosix,
  type UpstreamTool,
} from "toolwright/internal/compiler";
import { Names, pascalCase } from "../../model/identifiers.js";
import { writeAll } from "../../output/write.js";
import { readSource } from "../../spec/source-file.js";
import { fieldMapOf } from "./shorthand-of.js";
import { checkImportName, specText, trialCompile } from "./write-spec.js";

export interface McpImport {
  projectDir: string;
  source: { file: string } | { url: string; headers: Record<string, string> } | { command: string[] };
  name?: string;
  /** The tools get handlers of their own, and are not forwarded. */
  hasHandlers: boolean;
}

/** Resolves with the spec's path in the project, and the variables that its secrets come from. */
export async function importMcp({
  projectDir,
  source,
  name: given,
  hasHandlers,
}: McpImport): Promise<{ file: string; count: number; variables: string[] }> {
  checkImportName(given);
  const { tools, serverName } = "file" in source ? readList(source.file) : await listTools(source);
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

  const names = new Names(["mcp"]);
  const specs = tools.map((tool) => ({
    tool,
    key: names.claim(tool.name.replace(/[^\w.-]+/g, "_").slice(0, 120) || "tool", [""], "_"),
  }));
  const entries = (plainOnes: ReadonlySet<string>): JsonObject =>
    Object.fromEntries(
      specs.map(({ tool, key }) => [
        key,
        toolSpec(tool, name, hasHandlers ? undefined : `${name}/${tool.name}`, plainOnes.has(key)),
      ]),
    );
  // The shorthand is stricter, so a tool that it would refuse keeps its schemas as they are.
  const { model } = trialCompile({ tools: entries(new Set()) });
  const refused = model.tools
    .filter(({ at }) => at.at("input").isBroken || at.at("output").isBroken)
    .map((tool) => tool.name);
  const reach = hasHandlers || "file" in source ? {} : upstreamSpec(projectDir, name, source);
  const spec = {
    groups: { [name]: { description: `The tools of ${serverName ?? name}.` } },
    ...reach,
    tools: entries(new Set(refused)),
  };
  writeAll(projectDir, [{ path: file, text: specText(spec) }]);
  return { file, count: tools.length, variables: Object.values(reach.config ?? {}).map(({ env }) => env) };
}

function readList(file: string): { tools: UpstreamTool[]; serverName: string } {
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
  return { tools, serverName: path.parse(file).name };
}

function toolSpec(tool: UpstreamTool, group: string, upstream: string | undefined, staysPlain: boolean): JsonObject {
  const { annotations = {}, inputSchema, outputSchema } = tool;
  const contract = (direction: string, schema: JsonObject | undefined): JsonObject => {
    const fields = schema && !staysPlain ? fieldMapOf(schema) : undefined;
    return fields
      ? { [direction]: direction === "input" && Object.keys(fields).length === 0 ? undefined : fields }
      : { [`${direction}Schema`]: schema };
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
  ];
  const title = tool.title || annotations.title || undefined;
  return {
    group,
    title,
    description: tool.description || title || tool.name,
    hints: hints.filter(Boolean),
    upstream,
    ...contract("input", inputSchema),
    // A declared output would replace the other server's own text and pictures.
    ...(upstream === undefined && contract("output", outputSchema)),
  };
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
