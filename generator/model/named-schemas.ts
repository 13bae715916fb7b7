import { runLaterChecks } from "./contracts.js";
import { FromReader, isFrom } from "./from/index.js";
import { pascalCase } from "./identifiers.js";
import { byName, declarations, type Scope } from "./scope.js";
import { BUILT_IN_TYPES, TypeReader } from "./shorthand.js";

/** Reads one package's `schemas` into its scope. */
export function readNamedSchemas(scope: Scope): void {
  const { definitions, diagnostics, identifiers } = scope.build;
  for (const { name, node } of declarations([scope], "schemas", "schema").toSorted(byName)) {
    if (BUILT_IN_TYPES.includes(name))
      diagnostics.error(node.key, "reserved-name", `"${name}" is a built-in type. Pick another name.`);
    const identifier = identifiers.claim(pascalCase(`${scope.owner ?? ""} ${name}`), ["", "WithDefaults"]);
    scope.schemas.set(name, definitions.add(name, { identifier, at: node }));
  }
  const reader = new TypeReader(scope);
  const from = new FromReader(scope);
  for (const definition of scope.schemas.values())
    definition.schema = isFrom(definition) ? from.read(definition) : reader.type(definition.at);
  scope.build.sizes.limit(scope.schemas.values());
  for (const [name, definition] of scope.schemas) {
    if (!definitions.isCircular(definition)) continue;
    diagnostics.error(
      definition.at.key,
      "bad-type",
      `"${name}" is defined as itself. A type may recur only in a field or an item.`,
    );
    definition.schema = {};
  }
  runLaterChecks(scope.build);
}
