// An operation's URL, query, headers and cookies.
import { isObject, type JsonObject, setOwn, Slot } from "toolwright/internal/compiler";
import { CONNECTION_HEADERS, HEADER_NAME, HEADER_STYLES, PAIR_STYLES } from "../../../model/backends/http.js";
import { Inexpressible, listOf, objectOf, textOf } from "./document.js";
import { descriptionOf, typesOf } from "./keywords.js";
import type { ApiParameter } from "./messages.js";
import type { Operation } from "./operations.js";
import { type Arguments, isJsonType, parameterSpec, type RequestSpec, styleOptions } from "./request.js";
import { asMapping, tidy, type TypeSpec } from "./schemas.js";
import type { Writers } from "./writers.js";

interface Place {
  key: "path" | "query" | "headers" | "cookies";
  usual: "form" | "simple";
  styles: readonly unknown[];
}

const PLACES = new Map<string, Place>([
  ["path", { key: "path", usual: "simple", styles: [...HEADER_STYLES, "label", "matrix"] }],
  ["query", { key: "query", usual: "form", styles: PAIR_STYLES }],
  ["header", { key: "headers", usual: "simple", styles: HEADER_STYLES }],
  ["cookie", { key: "cookies", usual: "form", styles: PAIR_STYLES }],
]);
const VARIABLE = /\{([^{}]+)\}/g;

export function writeParameters(
  writers: Writers,
  operation: Operation,
  declared: readonly ApiParameter[],
  request: RequestSpec,
  args: Arguments,
): void {
  const note = (reason: string): void => writers.notes.add(reason, operation.label);
  const [template = "", fragment] = operation.path.split("#");
  if (fragment !== undefined) note('What follows "#" in a path is never sent.');
  const variables = new Set(Array.from(template.matchAll(VARIABLE), ([, name]) => name!));
  const undeclared = [...variables]
    .filter((name) => !declared.some((each) => each.place === "path" && each.name === name))
    .map((name): ApiParameter => ({ name, place: "path", written: { schema: { type: "string" } } }));
  const inUrl = new Map<string, string>();

  for (const parameter of [...undeclared, ...declared]) {
    const { name, written } = parameter;
    const place = PLACES.get(parameter.place);
    const isRequired = written.required === true || parameter.place === "path";
    const options = place ? optionsOf(writers, written, place) : {};
    const problem = whyNotSent(parameter, place, options.style, variables);
    if (place?.key === "headers" && /^authorization$/i.test(name)) {
      request.headers.Authorization = writers.settings.secret("authorization", "The whole Authorization header.");
    } else if (place?.key === "headers" && /^accept$/i.test(name) && usualValue(writers, written) !== undefined) {
      request.headers.Accept = usualValue(writers, written);
    } else if (problem?.isHarmless || (problem && !isRequired)) {
      note(`The parameter "${name}" is left out: ${problem.text}`);
    } else if (problem) {
      throw new Inexpressible(`It needs the parameter "${name}", but ${problem.text}`);
    } else {
      const argument = args.add(name, parameter.place, sharedTypeOf(writers, parameter), isRequired);
      if (place!.key !== "path") setOwn(request[place!.key], name, parameterSpec(argument, options));
      else {
        inUrl.set(
          name,
          `{${written["x-multi-segment"] === true || written.allowReserved === true ? "+" : ""}${argument}}`,
        );
        if (options.style === "matrix" && argument !== name) options.name = name;
        if (Object.values(options).some(Boolean)) request.path[argument] = options;
      }
    }
  }
  const path = template.replace(VARIABLE, (_, name: string) => inUrl.get(name)!);
  request.url = writers.settings.baseUrl(operation) + (path.startsWith("/") ? path : `/${path}`);
}

function usualValue({ inputs }: Writers, parameter: JsonObject): string | undefined {
  const schema = inputs.keywords(parameter.schema);
  return textOf(schema.const ?? schema.default ?? listOf(schema.enum)[0]);
}

function whyNotSent(
  { name, place: placeName }: ApiParameter,
  place: Place | undefined,
  style: unknown,
  variables: ReadonlySet<string>,
): { text: string; isHarmless?: boolean } | undefined {
  if (!place) return { text: `"${placeName}" is no place for a parameter.` };
  if (place.key === "path" && !variables.has(name)) return { text: "the path has no place for it.", isHarmless: true };
  if (place.key === "headers" && (CONNECTION_HEADERS.test(name) || /^(accept|content-type)$/i.test(name)))
    return { text: "that header follows from the request and its replies.", isHarmless: true };
  if (place.key !== "path" && place.key !== "query" && !HEADER_NAME.test(name))
    return { text: "that name cannot be sent." };
  const isKnown = style === undefined || place.styles.includes(style);
  return isKnown ? undefined : { text: `the style ${JSON.stringify(style)} cannot stand in a ${placeName}.` };
}

function optionsOf({ inputs }: Writers, written: JsonObject, { usual }: Place): JsonObject {
  if (isObject(written.content)) return Object.keys(written.content).some(isJsonType) ? { style: "json" } : {};
  const types = typesOf(inputs.keywords(written.schema));
  const isScalar = types.length > 0 && !types.includes("array") && !types.includes("object");
  const options = styleOptions(written, usual);
  if (!isScalar) return options;
  // These two alone change how a single value is written.
  return options.style === "label" || options.style === "matrix" ? { style: options.style } : {};
}

/** A parameter that operations share gets a named schema, so that it is described once. */
function sharedTypeOf(writers: Writers, parameter: ApiParameter): TypeSpec {
  const target = writers.document.targetOf(parameter.reference);
  const write = (): TypeSpec => typeOf(writers, parameter.written);
  return target ? writers.inputs.nameOf(target, write) : write();
}

function typeOf({ inputs }: Writers, written: JsonObject): TypeSpec {
  const schema = written.schema ?? objectOf(Object.values(objectOf(written.content))[0]).schema ?? { type: "string" };
  const type = asMapping(inputs.type(schema));
  const keywords = inputs.keywords(schema);
  const description = textOf(written.description) ?? textOf(keywords.description);
  // The API does not apply the default of a parameter that it requires.
  const isPlain = Object.keys(type).every((key) => /^(type|enum|description)$/.test(key));
  const fits =
    isPlain &&
    typeof keywords.default !== "object" &&
    Slot.of({ type: keywords.type, enum: type.enum }).admits(keywords.default);
  const stated = written.required === true && written.in !== "path" && fits ? keywords.default : undefined;
  return tidy({
    ...type,
    default: stated,
    description:
      written.description || stated !== undefined
        ? descriptionOf({ ...keywords, description, ...(stated !== undefined && { default: undefined }) })
        : type.description,
    deprecated: written.deprecated === true || type.deprecated,
  });
}
