import {
  ALIASES_KEYWORD,
  isObject,
  PATH_KEYWORD,
  resolveReference,
  type SchemaObject,
  type Shape,
  Slot,
} from "toolwright/internal/compiler";
import type { Located } from "../spec/located.js";
import { close, listConditionalFields } from "./closing.js";
import type { Definitions } from "./definitions.js";
import { isExtension, warnOfAmbiguity } from "./field-map.js";
import type { Contract } from "./model.js";
import { PlainSchemaReader } from "./plain-schema.js";
import { reuseContract } from "./reuse.js";
import type { Build, Scope } from "./scope.js";
import { ALLOW_DASH_KEYWORD, TypeReader } from "./shorthand.js";
import { CONDITIONS, eachSubschema, hasOneType, someSchema, usesKeyword, without } from "./subschemas.js";
import { checkedForm } from "./validation.js";

export type Direction = "input" | "output";

export function runLaterChecks({ laterChecks }: Build): void {
  for (const check of laterChecks.splice(0)) check();
}

export function contractOf(build: Build, written: SchemaObject, direction: Direction, at: Located): Contract {
  runLaterChecks(build);
  return formsOf(build.definitions, build.sizes.passes(written, at) ? written : {}, direction);
}

export function formsOf(
  definitions: Definitions,
  declared: SchemaObject,
  direction: Direction,
  isAlone = false,
): Contract {
  const inlined = definitions.inline(declared, isAlone);
  const unmarked = (schema: SchemaObject): SchemaObject =>
    without(
      schema,
      (keyword) => keyword === PATH_KEYWORD || keyword === ALLOW_DASH_KEYWORD || keyword === ALIASES_KEYWORD,
    );
  const resolved = direction === "input" ? close(inlined) : unmarked(inlined);
  // Output is published open, and checked closed, which is what drops its unlisted fields.
  const checked = checkedForm(direction === "input" ? resolved : close(listConditionalFields(resolved)));
  return { declared, resolved, checked, published: direction === "input" ? unmarked(resolved) : resolved };
}

/** An entry's `input` or `inputSchema`, or its `output` or `outputSchema`. */
export function readContract(
  scope: Scope,
  entry: Located,
  direction: Direction,
  identifier: string,
): Contract | undefined {
  const { build } = scope;
  const [short, plain] = [entry.at(direction), entry.at(`${direction}Schema`)];
  if (plain.value !== undefined) {
    if (short.value !== undefined)
      build.diagnostics.error(plain.key, "clashing-keys", `Use "${direction}" or "${direction}Schema", not both.`);
    const stem = direction === "input" ? identifier : `${identifier}Output`;
    const declared = new PlainSchemaReader(build, plain, identifier, stem).read();
    runLaterChecks(build);
    const resolved = build.definitions.attach(declared);
    return { declared, resolved, checked: checkedForm(resolved), published: plain.value as SchemaObject };
  }
  if (short.value === undefined) return undefined;
  if (short.at("type").value === "object" && isObject(short.at("properties").value) && short.isBroken) {
    const message = `Under "${direction}", each key names a field. For JSON Schema, write "${direction}Schema".`;
    build.diagnostics.error(short.key, "bad-type", message);
    return contractOf(build, { type: "object" }, direction, short);
  }
  const reader = new TypeReader(scope, direction === "output" ? "an output" : undefined);
  return reuseContract(scope, short, direction, () => {
    if (!isObject(short.value) || isExtension(short)) return contractOf(build, reader.type(short), direction, short);
    warnOfAmbiguity(scope, short);
    return contractOf(build, reader.fields(short), direction, short);
  });
}

/** The arguments of a tool or prompt, which the protocol demands to be an object. */
export function readInput(scope: Scope, entry: Located, identifier: string): Contract {
  const { build } = scope;
  const contract =
    readContract(scope, entry, "input", identifier) ??
    contractOf(build, { type: "object", properties: {} }, "input", entry);
  const at = contractNode(entry, "input");
  const { published } = contract;
  if (at.isBroken) return contract;
  if (
    !typesOf(contract).every((types) => types?.includes("object") ?? true) ||
    (published.type ?? "object") !== "object"
  ) {
    build.diagnostics.error(at, "bad-type", "The arguments must be an object. Give each a name.");
  }
  if (hasPaths(contract) && hasUnguardedPath(contract.checked)) {
    build.diagnostics.error(
      at,
      "bad-path",
      `A "path" under ${[...CONDITIONS].slice(0, 6).join(", ")} cannot be guarded. Put it on the field itself.`,
    );
  }
  return { ...contract, published: asObjectRoot(published) };
}

/** One root with no type hides all of a server's tools in some hosts. */
export function asObjectRoot(published: SchemaObject): SchemaObject {
  return published.type === undefined ? { type: "object", ...published } : published;
}

export function contractNode(entry: Located, direction: Direction): Located {
  const plain = entry.at(`${direction}Schema`);
  return plain.value === undefined ? entry.at(direction) : plain;
}

export function shapesOf({ resolved }: Contract): readonly Shape[] {
  return Slot.of(resolved).shapes;
}

/** The JSON types that each alternative allows, or undefined for any. */
export function typesOf(contract: Contract): (readonly string[] | undefined)[] {
  const { resolved } = contract;
  return hasOneType(resolved) ? [[resolved.type as string]] : shapesOf(contract).map(({ types }) => types);
}

export function fieldOf(contract: Contract, name: string): Slot | undefined {
  return shapesOf(contract)
    .find((shape) => shape.fields.has(name))
    ?.fields.get(name);
}

export function fieldNamesOf(contract: Contract): string[] {
  return [...new Set(shapesOf(contract).flatMap((shape) => [...shape.fields.keys()]))];
}

/** The fields that have a keyword, themselves or on their items. */
export function fieldsMarked(contract: Contract, keyword: string): string[] {
  const hasMark = (slot: Slot): boolean => slot.shapes.some((shape) => shape.keyword(keyword));
  return fieldNamesOf(contract).filter((name) => {
    const slot = fieldOf(contract, name)!;
    return hasMark(slot) || slot.shapes.some((shape) => hasMark(shape.element(0)));
  });
}

export function hasPaths({ checked }: Contract, access?: "write"): boolean {
  if (!usesKeyword(checked, PATH_KEYWORD)) return false;
  return someSchema(
    checked,
    (node) => node[PATH_KEYWORD] !== undefined && (access ?? node[PATH_KEYWORD]) === node[PATH_KEYWORD],
  );
}

function hasUnguardedPath(root: SchemaObject, schema = root): boolean {
  const seen = new Set<unknown>();
  const reachesPath = (node: SchemaObject): boolean => {
    const target = resolveReference(node.$ref, root);
    return (
      PATH_KEYWORD in node ||
      (isObject(target) && !seen.has(target) && seen.add(target) && someSchema(target, reachesPath))
    );
  };
  let isFound = false;
  eachSubschema(schema, (subschema, keyword) => {
    isFound ||= CONDITIONS.has(keyword) ? someSchema(subschema, reachesPath) : hasUnguardedPath(root, subschema);
  });
  return isFound;
}
