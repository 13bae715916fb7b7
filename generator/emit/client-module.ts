import type { MethodSignatureStructure, OptionalKind } from "ts-morph";
import { shapesOf } from "../model/contracts.js";
import { camelCase } from "../model/identifiers.js";
import type { Model, Tool } from "../model/model.js";
import { code, docsOf, list, quote } from "./code.js";
import { clientTypeNames, deprecationTag } from "./entry-module.js";
import { functionOf, importOf, interfaceOf, printModule } from "./structures.js";

type Signature = OptionalKind<MethodSignatureStructure>;

/** A tool's part of the client. */
export interface ClientMethod {
  signatures: Signature[];
  member: string;
  usesTypes: boolean;
}

export function clientMethod(model: Model, tool: Tool): ClientMethod {
  const answer = !tool.output ? "content" : tool.wrapsOutput && !tool.opensSession ? "result" : "data";
  const signatures = signaturesOf(model, tool);
  const types = signatures.flatMap(({ parameters, returnType }) => [parameters![0]!.type, returnType] as string[]);
  return {
    signatures,
    member: `${methodName(tool)}: (input?: object, options?: toolwright.CallOptions) =>\n  toolwright.call<never>(client, ${quote(tool.name)}, input, "${answer}", options)`,
    usesTypes: types.some((type) => type.includes("types.")),
  };
}

/** `generated/client.ts`: a typed method for each tool that MCP clients may call. */
export function clientModule(methods: readonly ClientMethod[]): string {
  const members = methods.map(({ member }) => member);
  return printModule(undefined, [
    [
      importOf("toolwright/internal/client", { namespaceImport: "toolwright" }),
      methods.some(({ usesTypes }) => usesTypes) &&
        importOf("./types.js", { isTypeOnly: true, namespaceImport: "types" }),
    ],
    interfaceOf({
      docs: ["The server's tools. A result that is an error throws a `ToolError`."],
      name: "Tools",
      methods: methods.flatMap(({ signatures }) => signatures),
    }),
    functionOf({
      docs: ["Wraps a connected `Client` of either official SDK."],
      name: "createClient",
      parameters: [{ name: members.length > 0 ? "client" : "_client", type: "toolwright.McpClient" }],
      returnType: "Tools",
      statements: code`return ${members.length > 0 ? list("{", members, "}") : "{}"};`,
    }),
  ]);
}

/** An object with a `then` cannot be returned from an async function, and `new` would declare a constructor. */
export function methodName({ identifier }: Tool): string {
  return identifier === "Then" || identifier === "New" ? `${camelCase(identifier)}_` : camelCase(identifier);
}

function signaturesOf(model: Model, tool: Tool): Signature[] {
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
  const isOptional = shapes.some((shape) => shape.required.size === 0);
  const signature = (input: string, hasQuestionToken: boolean, result: string): Signature => ({
    docs: docsOf(tool.description, [deprecationTag(tool)]),
    name: methodName(tool),
    parameters: [
      { name: "input", hasQuestionToken, type: input },
      { name: "options", hasQuestionToken: true, type: "toolwright.CallOptions" },
    ],
    returnType: `Promise<${result}>`,
  });
  const saving = signature([...parts, "{ outputFile: string }"].join(" & "), false, "toolwright.SavedResult");
  const usual = signature(parts.join(" & ") || "{ [name: string]: never }", isOptional, resultType(tool, names.output));
  return tool.outputFile ? [saving, usual] : [usual];
}

function resultType({ output, wrapsOutput, opensSession }: Tool, name: string): string {
  if (!output) return "toolwright.PlainResult";
  if (!opensSession) return `types.${name}`;
  return `${wrapsOutput ? `{ result: types.${name} }` : `types.${name}`} & toolwright.InSession`;
}
