import {
  didYouMean,
  errorMessage,
  isOptional,
  parseUriTemplate,
  type SchemaObject,
} from "toolwright/internal/compiler";
import type { ResourceSpec } from "../spec/format.js";
import type { Located } from "../spec/located.js";
import { APP_MIME_TYPE, resourceUi, withUi } from "./apps.js";
import { forwardedLookup } from "./backends/upstream.js";
import { contractOf, hasPaths } from "./contracts.js";
import { embedFile, readNamedFile } from "./embedded.js";
import { checkOneOf, DEFAULT_TIMEOUT_SECONDS, type Identified, readBasics } from "./entries.js";
import type { Backend, Resource } from "./model.js";
import { type Build, type Declared, readCode, type Scope } from "./scope.js";
import { TypeReader } from "./shorthand.js";
import { propertiesOf, requiredOf } from "./subschemas.js";

interface Variable {
  name: string;
  explodes: boolean;
  isOptional: boolean;
}

export function readResource(declared: Identified<ResourceSpec>): Resource {
  const { name, node, scope } = declared;
  const { build } = scope;
  const basics = readBasics(declared, "resource");
  const { uri = "" } = node.value;
  const variables = readVariables(build, node.get("uri"));
  const input = contractOf(build, inputOf(scope, node, variables), "input", node);
  checkOneOf(build, node, "resource", ["text", "file", "handler", "upstream"]);
  const backend = readBackend(declared, basics.identifier);
  if (variables.length > 0 && backend.kind !== "code" && backend.kind !== "planned" && !node.isBroken) {
    build.diagnostics.error(node.at("uri"), "clashing-keys", 'A URI with variables needs a "handler" to read them.');
  }
  if (hasPaths(input, "write"))
    build.diagnostics.error(node.at("input"), "bad-path", 'A resource is read-only, so it has no "path: write".');
  const known = backend.kind === "file" ? backend.content.mimeType : backend.kind === "text" ? "text/plain" : undefined;
  const ui = resourceUi(build, node);
  const mimeType = ui ? APP_MIME_TYPE : (node.value.mimeType ?? known);
  return {
    ...basics,
    kind: "resource",
    uri,
    mimeType,
    ui,
    input,
    backend,
    timeout: node.value.timeout ?? DEFAULT_TIMEOUT_SECONDS,
    complete: readCode(scope, `completer of resource ${name}`, node.get("complete"), `${basics.identifier}Completer`),
    listing: {
      [variables.length > 0 ? "uriTemplate" : "uri"]: uri,
      ...basics.listing,
      mimeType,
      _meta: withUi(basics.listing._meta, ui),
    },
  };
}

function readBackend({ name, node, scope }: Declared<ResourceSpec>, identifier: string): Backend {
  const code = readCode(scope, `handler of resource ${name}`, node.get("handler"), `${identifier}Handler`);
  if (code) return { kind: "code", code };
  const upstream = node.get("upstream");
  if (upstream) return forwardedLookup(scope, upstream);
  const file = node.get("file");
  const content =
    file && readNamedFile(scope.build, file, file.resolve(file.value), (each) => embedFile(each, node.value.mimeType));
  return content ? { kind: "file", content } : { kind: "text", text: node.value.text ?? "" };
}

function readVariables({ diagnostics }: Build, uri: Located<string> | undefined): Variable[] {
  if (!uri) return [];
  try {
    if (!/^[a-z][a-z0-9+.-]*:/i.test(uri.value)) throw new SyntaxError("it starts with no scheme, such as notes://");
    if (/\s/.test(uri.value)) throw new SyntaxError("it holds a space, which is written %20");
    const variables = parseUriTemplate(uri.value).flatMap((part) =>
      typeof part === "string" ? [] : part.variables.map((variable) => ({ ...variable, isOptional: isOptional(part) })),
    );
    const repeated = variables.find(
      ({ name }, index) => name === "__proto__" || variables.findIndex((each) => each.name === name) < index,
    );
    if (repeated) throw new SyntaxError(`the variable name "${repeated.name}" is taken`);
    return variables;
  } catch (error) {
    diagnostics.error(uri, "bad-uri", `This is not a URI or an RFC 6570 template: ${errorMessage(error)}.`);
    return [];
  }
}

function inputOf(scope: Scope, node: Located<ResourceSpec>, variables: readonly Variable[]): SchemaObject {
  const stated = new TypeReader(scope).fields(node.at("input"));
  const names = variables.map(({ name }) => name);
  for (const [key, field] of node.at("uri").isBroken ? [] : node.at("input").entries()) {
    const name = key.replace(/\?$/, "");
    if (names.includes(name)) continue;
    scope.build.diagnostics.error(
      field.key,
      "bad-uri",
      `"${name}" is not a variable of the URI.${didYouMean(name, names)}`,
    );
  }
  const isStated = (name: string): boolean => Object.hasOwn(propertiesOf(stated), name);
  const text = { type: "string" };
  const implied = Object.fromEntries(
    variables.map(({ name, explodes }) => [name, explodes ? { type: "array", items: text } : text]),
  );
  const needed = variables
    .filter((variable) => !variable.isOptional && !isStated(variable.name))
    .map(({ name }) => name);
  const required = [...needed, ...requiredOf(stated)];
  return {
    type: "object",
    properties: { ...implied, ...propertiesOf(stated) },
    ...(required.length > 0 && { required }),
  };
}
