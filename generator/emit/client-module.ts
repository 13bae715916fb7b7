import { shapesOf } from "../model/contracts.js";
import { camelCase } from "../model/identifiers.js";
import type { Model, Tool } from "../model/model.js";
import { listedTools } from "../model/served.js";
import type { OutputFile } from "../shared/files.js";
import { braces, codeFile, docComment, literal } from "./code.js";
import { clientTypeNames, deprecationTag } from "./entry-module.js";
import type { Reuse } from "./reuse.js";

/** `generated/client.ts`: a typed method for each tool that MCP clients may call. */
export function emitClient(model: Model, reuse: Reuse): OutputFile {
  const tools = listedTools(model);
  const signatures = tools.map((tool) => reuse(tool, "client", () => signaturesOf(model, tool).join("\n")));
  const methods = tools.map((tool) => {
    const answer = !tool.output ? "content" : tool.wrapsOutput && !tool.opensSession ? "result" : "data";
    return `${methodName(tool)}: (input?: object, options?: toolwright.CallOptions) =>\n  toolwright.call<never>(client, ${literal(tool.name)}, input, "${answer}", options),`;
  });
  const body = `return ${methods.length > 0 ? braces(methods) : "{}"};`;
  return codeFile(
    "generated/client.ts",
    undefined,
    [
      'import * as toolwright from "toolwright/internal/client";',
      signatures.some((signature) => /^(  input\??: |\): Promise<).*types\./m.test(signature)) &&
        'import type * as types from "./types.js";',
    ],
    [
      `/** The server's tools. A result that is an error throws a \`ToolError\`. */\nexport interface Tools ${braces(signatures)}`,
      `/** Wraps a connected \`Client\` of either official SDK. */
export function createClient(${methods.length > 0 ? "" : "_"}client: toolwright.McpClient): Tools ${braces([body])}`,
    ],
  );
}

/** An object with a `then` cannot be returned from an async function, and `new` would declare a constructor. */
function methodName({ identifier }: Tool): string {
  return identifier === "Then" || identifier === "New" ? `${camelCase(identifier)}_` : camelCase(identifier);
}

function signaturesOf(model: Model, tool: Tool): string[] {
  const names = clientTypeNames(model, tool);
  const shapes = shapesOf(tool.input);
  const takesNothing = shapes.every(
    (shape) =>
      shape.fields.size === 0 && shape.keyword("additionalProperties") === false && !shape.keyword("patternProperties"),
  );
  const parts = [
    ...(takesNothing ? [] : [`types.${names.input}`]),
    ...(tool.group?.stateful ? ["toolwright.InSession"] : []),
  ];
  const optional = shapes.some((shape) => shape.required.size === 0) ? "?" : "";
  const comment = docComment(tool.description, [deprecationTag(tool)]);
  const method = comment + methodName(tool);
  const signature = (input: string, result: string): string =>
    `${method}${braces([`${input},`, "options?: toolwright.CallOptions,"], "()")}: Promise<${result}>;`;
  const saving = signature(`input: ${[...parts, "{ outputFile: string }"].join(" & ")}`, "toolwright.SavedResult");
  const usual = signature(
    `input${optional}: ${parts.join(" & ") || "{ [name: string]: never }"}`,
    resultType(tool, names.output),
  );
  return tool.outputFile ? [saving, usual] : [usual];
}

function resultType({ output, wrapsOutput, opensSession }: Tool, name: string): string {
  if (!output) return "toolwright.PlainResult";
  if (!opensSession) return `types.${name}`;
  return `${wrapsOutput ? `{ result: types.${name} }` : `types.${name}`} & toolwright.InSession`;
}
