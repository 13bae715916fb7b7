import type { PromptSpec } from "../spec/format.js";
import { readSource } from "../spec/source-file.js";
import { forwardedLookup } from "./backends/upstream.js";
import { hasPaths, readInput, shapesOf } from "./contracts.js";
import { readNamedFile } from "./embedded.js";
import { checkOneOf, DEFAULT_TIMEOUT_SECONDS, type Identified, readBasics } from "./entries.js";
import type { Backend, Prompt } from "./model.js";
import { compileTemplate } from "./prompt-template.js";
import { type Declared, readCode } from "./scope.js";

export function readPrompt(declared: Identified<PromptSpec>): Prompt {
  const { name, node, scope } = declared;
  const { build } = scope;
  const basics = readBasics(declared, "prompt");
  const input = readInput(scope, node, basics.identifier);
  const [shape, ...others] = shapesOf(input);
  if (others.length > 0)
    build.diagnostics.error(node.at("input"), "bad-type", "A prompt's arguments are one list of fields, not a union.");
  if (hasPaths(input, "write"))
    build.diagnostics.error(node.at("input"), "bad-path", 'A prompt is read-only, so it has no "path: write".');
  const listed = Array.from(shape?.fields ?? [], ([field, slot]) => ({
    name: field,
    title: slot.shapes[0]?.keyword("title"),
    description: slot.shapes[0]?.keyword("description"),
    required: shape!.required.has(field),
  }));
  checkOneOf(build, node, "prompt", ["template", "file", "handler", "upstream"]);
  return {
    ...basics,
    kind: "prompt",
    input,
    backend: readBackend(
      declared,
      basics.identifier,
      listed.map((argument) => argument.name),
    ),
    timeout: node.value.timeout ?? DEFAULT_TIMEOUT_SECONDS,
    complete: readCode(scope, `completer of prompt ${name}`, node.get("complete"), `${basics.identifier}Completer`),
    listing: { ...basics.listing, arguments: listed },
  };
}

function readBackend(
  { name, node, scope }: Declared<PromptSpec>,
  identifier: string,
  names: readonly string[],
): Backend {
  const { build } = scope;
  const code = readCode(scope, `handler of prompt ${name}`, node.get("handler"), `${identifier}Handler`);
  if (code) return { kind: "code", code };
  const upstream = node.get("upstream");
  if (upstream) return forwardedLookup(scope, upstream);
  const named = node.get("file");
  const file =
    named && readNamedFile(build, named, named.resolve(named.value), (each) => readSource(build.projectDir, each));
  const { precompiled, faults } = compileTemplate(
    file?.text ?? node.value.template ?? "",
    node.at("input").isBroken ? undefined : names,
  );
  for (const { offset, length, message } of faults) {
    build.diagnostics.error(file?.placeAt(offset, offset + length) ?? node.at("template"), "bad-template", message);
  }
  return { kind: "template", precompiled };
}
