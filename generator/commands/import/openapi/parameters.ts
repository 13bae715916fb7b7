// An operation's URL, query, headers and cookies.
import { isObject, type JsonObject, setOwn, Slot } from "toolwright/internal/compiler";
import { CONNECTION_HEADERS, HEADER_NAME, HEADER_STYLES, PAIR_STYLES } from "../../../model/backends/http.js";
import { BodyWriter } from "./body.js";
import { Inexpressible, isTrue, listOf, objectOf, textOf } from "./document.js";
import { descriptionOf } from "./keywords.js";
import { bodyChoices } from "./media.js";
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

/** The URL is written from its path on. */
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
  let search = "";

  for (const parameter of [...undeclared, ...declared]) {
    const { name, written } = parameter;
    const place = PLACES.get(parameter.place);
    const isRequired = isTrue(written.required) || parameter.place === "path";
    const options = place ? optionsOf(writers, written, place) : {};
    const problem = whyNotSent(parameter, place, options.style, variables);
    if (parameter.place === "querystring") {
      search = writeQueryString(writers, parameter, request, args, note);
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
          `{${isTrue(written["x-multi-segment"]) || isTrue(written.allowReserved) ? "+" : ""}${argument}}`,
        );
        if (options.style === "matrix" && argument !== name) options.name = name;
        if (Object.values(options).some(Boolean)) request.path[argument] = options;
      }
    }
  }
  const path = template.replace(VARIABLE, (_, name: string) => inUrl.get(name)!);
  request.url = (path.startsWith("/") ? path : `/${path}`) + search;
}

/** One parameter that is the whole query. Returns what the URL itself gets. */
function writeQueryString(
  { inputs }: Writers,
  { name, written }: ApiParameter,
  request: RequestSpec,
  args: Arguments,
  note: (reason: string) => void,
): string {
  const [choice] = bodyChoices(inputs.reader, written);
  if (choice?.kind === "form") {
    Object.assign(request.query, new BodyWriter(inputs, choice, args, note).form());
    return "";
  }
  if (!isTrue(written.required)) note(`The parameter "${name}" is made required, since it is the whole query.`);
  return `?{${args.add(name, "query", inputs.type(choice?.schema), true)}}`;
}

function usualValue({ inputs }: Writers, parameter: JsonObject): string | undefined {
  const schema = inputs.reader.keywords(parameter.schema);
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

function optionsOf({ inputs }: Writers, written: JsonObject, { key, usual }: Place): JsonObject {
  if (isObject(written.content)) return Object.keys(written.content).some(isJsonType) ? { style: "json" } : {};
  const types = inputs.reader.types(written.schema);
  const isScalar = types.length > 0 && !types.includes("array") && !types.includes("object");
  const options = styleOptions(written, usual);
  const reserved = key === "query" && isTrue(written.allowReserved) ? { allowReserved: true } : {};
  if (!isScalar) return { ...options, ...reserved };
  // These two alone change how a single value is written.
  return options.style === "label" || options.style === "matrix" ? { style: options.style } : reserved;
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
  const keywords = inputs.reader.keywords(schema);
  const description = textOf(written.description) ?? textOf(keywords.description);
  // The API does not apply the default of a parameter that it requires.
  const isPlain = Object.keys(type).every((key) => /^(type|enum|description)$/.test(key));
  const fits =
    isPlain &&
    typeof keywords.default !== "object" &&
    Slot.of({ type: keywords.type, enum: type.enum }).admits(keywords.default);
  const stated = isTrue(written.required) && written.in !== "path" && fits ? keywords.default : undefined;
  return tidy({
    ...type,
    default: stated,
    description:
      written.description || stated !== undefined
        ? descriptionOf({ ...keywords, description, ...(stated !== undefined && { default: undefined }) })
        : type.description,
    deprecated: isTrue(written.deprecated) || type.deprecated,
  });
}
