// Values that an operation's own schemas allow.
import { Ajv2020 } from "ajv/dist/2020.js";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { generateSync } from "json-schema-faker";
import { isObject, mapValues } from "./description.js";

export const FILE_NAME = "upload.bin";
export const FILE_BYTES = Buffer.from([0, 255, 13, 10, 45, 45, 200]);

/** Each needs escaping in some place. */
const AWKWARD = ["a b", "x&y=z", "é/ü?", "50%+1", "a,b;c", 'q"#[]'];
const KEPT =
  /^(type|enum|const|required|pattern|multipleOf|uniqueItems|dependentRequired|(min|max)(imum|Length|Items|Properties))$/;
const TEXT_FORMATS = Object.keys(fullFormats).filter(
  (name) => fullFormats[name].type !== "number" && name !== "password",
);
const ONE = ["items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames"];
const LISTS = ["allOf", "anyOf", "oneOf", "prefixItems"];

/** `isText` is for the places that cannot say null, or that a list is empty. */
export function samplerOf(description, schema, isText) {
  const plain = asJsonSchema(description, schema ?? {}, isText);
  // Given `anyOf`, the library mixes the fields of several branches, and a tool allows only those of one.
  // Given `allOf`, it overlooks an `enum` beside it.
  const toFill = JSON.parse(JSON.stringify(plain).replaceAll('"anyOf":[', '"oneOf":['), (_, node) =>
    Array.isArray(node?.enum) ? { enum: node.enum } : node,
  );
  let validate;
  return {
    make(seed, optionalsProbability) {
      const outputTransform = (
        value,
        { format, pattern, enum: choices, const: only, minLength = 0, maxLength = 99 },
      ) => {
        if (typeof value !== "string" || format || pattern || choices || only !== undefined) return value;
        const text = AWKWARD[(seed + value.length) % AWKWARD.length] + value.replace(/\W/g, "").slice(0, 6);
        return text.padEnd(minLength, "x").slice(0, maxLength).replace(/ $/, "x");
      };
      const limits = { maxDepth: 12, refDepthMax: 8, maxDefaultItems: 2, fillProperties: false };
      return generateSync(toFill, {
        seed,
        optionalsProbability,
        outputTransform,
        formats: { byte: () => "+/8=" },
        ...limits,
      });
    },
    /** The library's values are not always valid. Compiling is slow, so this is asked only of one that failed. */
    isValid(value) {
      const options = {
        strict: false,
        formats: fullFormats,
        unicodeRegExp: false,
        logger: false,
        validateSchema: false,
      };
      validate ??= new Ajv2020({ ...options, multipleOfPrecision: 7, inlineRefs: false }).compile(plain);
      return validate(value);
    },
  };
}

/** Standing alone, and with what a request may hold. */
function asJsonSchema(description, root, isText) {
  const { at, follow } = description;
  const [$defs, keys] = [{}, new Map()];
  const isReadOnly = (node) => follow(node)?.readOnly || follow(node)?.allOf?.some(isReadOnly);
  const hiddenIn = (node, seen = new Set()) => {
    const { properties = {}, allOf = [] } = seen.has(node) ? {} : (follow(node) ?? {});
    seen.add(node);
    return [
      ...Object.keys(properties).filter((name) => isReadOnly(properties[name])),
      ...allOf.flatMap((part) => hiddenIn(part, seen)),
    ];
  };
  const refer = (reference, isBase, hidden) => {
    const id = JSON.stringify([reference, isBase, hidden]);
    if (!keys.has(id)) {
      keys.set(id, `d${keys.size}`);
      const { discriminator: _discriminator, oneOf: _oneOf, ...base } = at(reference);
      $defs[keys.get(id)] = convert(isBase ? base : at(reference), hidden, reference);
    }
    return { $ref: `#/$defs/${keys.get(id)}` };
  };
  const convert = (node, outerHidden = [], ownReference) => {
    if (!isObject(node)) return node;
    const hidden = [...new Set([...outerHidden, ...(node.$ref ? [] : hiddenIn(node))])];
    if (node.$ref) return refer(node.$ref, false, hidden);
    const subtypes = node.discriminator && subtypesOf(description, node, ownReference);
    if (subtypes?.length > 0) {
      const name = node.discriminator.propertyName;
      const tagged = ([tag, reference]) => ({
        allOf: [
          refer(reference, reference === ownReference, hidden),
          { properties: { [name]: { const: tag } }, required: [name] },
        ],
      });
      return { anyOf: subtypes.map(tagged) };
    }
    if (node.format === "binary" || node.contentMediaType === "application/octet-stream") return { const: FILE_NAME };
    const schema = Object.fromEntries(Object.entries(node).filter(([keyword]) => KEPT.test(keyword)));
    if (schema.enum?.length === 0) delete schema.enum;
    // The library would fill a list to its limit, which may be thousands.
    if (schema.maxItems > 3) schema.maxItems = Math.max(3, schema.minItems ?? 0);
    if (TEXT_FORMATS.includes(node.format)) schema.format = node.format;
    if (node.format === "int-or-string") schema.type = ["integer", "string"];
    for (const [bound, exclusive] of [
      ["minimum", "exclusiveMinimum"],
      ["maximum", "exclusiveMaximum"],
    ]) {
      if (typeof node[exclusive] === "number") schema[exclusive] = node[exclusive];
      else if (node[exclusive] && bound in node) schema[exclusive] = node[bound];
      // Larger numbers have no exact form here.
      if (Math.abs(schema[bound]) > Number.MAX_SAFE_INTEGER) delete schema[bound];
    }
    if (node.nullable && schema.type && !isText) schema.type = [schema.type, "null"].flat();
    if (isText && Array.isArray(schema.type)) schema.type = schema.type.filter((type) => type !== "null");
    for (const keyword of ONE.filter((each) => each in node)) schema[keyword] = convert(node[keyword]);
    for (const keyword of LISTS.filter((each) => each in node)) {
      const isBase = (part) => keyword === "allOf" && ownReference && follow(part)?.discriminator && part.$ref;
      const parts = node[keyword].filter((part) => !(isText && part.type === "null"));
      const inherited = keyword === "prefixItems" ? [] : hidden;
      schema[keyword] = parts.map((part) => (isBase(part) ? refer(part.$ref, true, hidden) : convert(part, inherited)));
    }
    const listed = Object.entries(node.properties ?? {}).filter(([name]) => !hidden.includes(name));
    if (node.properties) schema.properties = mapValues(Object.fromEntries(listed), (each) => convert(each));
    schema.required = Array.isArray(node.required) ? node.required.filter((name) => !hidden.includes(name)) : undefined;
    if (isText && listed.length > 0) schema.minProperties ||= 1;
    if (isText && node.items) schema.minItems ||= 1;
    if (isText && Object.values(schema).every((value) => value === undefined)) schema.type = "string";
    return JSON.parse(JSON.stringify(schema));
  };
  return { ...convert(root), $defs };
}

/** Each value of a discriminator, with the reference that it picks. */
function subtypesOf({ root }, { discriminator, oneOf, anyOf }, ownReference) {
  const referenceTo = (name) => (name.startsWith("#") ? name : `#/components/schemas/${name}`);
  const mapped = Object.entries(mapValues(discriminator.mapping ?? {}, referenceTo));
  if (mapped.length > 0 || oneOf || anyOf) return mapped;
  return Object.entries(root.components?.schemas ?? {})
    .filter(([, { allOf = [] }]) => allOf.some(({ $ref }) => $ref && $ref === ownReference))
    .map(([name]) => [name, referenceTo(name)]);
}
