// An operation's request body.
import { type JsonObject, setOwn } from "toolwright/internal/compiler";
import { PAIR_STYLES } from "../../../model/backends/http.js";
import { Inexpressible, objectOf, textOf } from "./document.js";
import { isBinary, typesOf } from "./keywords.js";
import { type Arguments, isJsonType, parameterSpec, type RequestSpec, styleOptions } from "./request.js";
import { asMapping, type SchemaWriter, tidy, type TypeSpec } from "./schemas.js";

type Kind = "body" | "form" | "multipart" | "text" | "file";

/** In the order of preference, where an API takes several. */
const KINDS: Kind[] = ["body", "form", "multipart", "text", "file"];

export interface BodyChoice {
  kind: Kind;
  mediaType: string;
  schema: unknown;
  encoding: JsonObject;
  isRequired: boolean;
  description?: string;
}

export function chooseBody(inputs: SchemaWriter, body: JsonObject): BodyChoice | undefined {
  const choices = Object.entries(objectOf(body.content)).map(([mediaType, media]): BodyChoice => {
    const { schema, encoding } = objectOf(media);
    const kind = kindOf(mediaType.toLowerCase(), inputs.keywords(schema));
    const description = textOf(body.description);
    return { kind, mediaType, schema, encoding: objectOf(encoding), isRequired: body.required === true, description };
  });
  const rank = ({ kind, mediaType }: BodyChoice): number =>
    KINDS.indexOf(kind) * 2 + Number(mediaType !== "application/json");
  return choices.toSorted((a, b) => rank(a) - rank(b))[0];
}

function kindOf(mediaType: string, schema: JsonObject): Kind {
  if (mediaType.startsWith("application/x-www-form-urlencoded")) return "form";
  if (mediaType.startsWith("multipart/form-data")) return "multipart";
  if (isBinary(schema)) return "file";
  if (isJsonType(mediaType) || (mediaType.endsWith("/*") && Object.keys(schema).length > 0)) return "body";
  return /^text\/|[/+](xml|yaml|graphql)/.test(mediaType) || Object.keys(schema).length > 0 ? "text" : "file";
}

export function writeBody(
  inputs: SchemaWriter,
  choice: BodyChoice,
  request: RequestSpec,
  args: Arguments,
  note: (reason: string) => void,
): void {
  const { kind, mediaType, schema, isRequired, description } = choice;
  const whole = (name: string, type: TypeSpec): string =>
    args.add(name, "body", tidy({ ...asMapping(type), ...(description && { description }) }), isRequired);
  if (kind !== "form" && kind !== "multipart" && mediaType !== "application/json" && !mediaType.includes("*")) {
    if (mediaType.startsWith("multipart/")) throw new Inexpressible(`A body of the type ${mediaType} cannot be built.`);
    request.headers["Content-Type"] = mediaType;
  }
  const { properties, required, isPlain } = inputs.members(schema);
  if (kind === "file") request.file = `{${whole("file", { type: "string", path: "read" })}}`;
  else if (kind === "text") {
    const isText = typesOf(inputs.keywords(schema)).join() === "string";
    if (!isText && schema !== undefined)
      note(`A body of the type ${mediaType} is text that the caller writes, and is not checked.`);
    request.text = `{${whole("body", isText ? inputs.type(schema) : { type: "string", description: `The body, as ${mediaType}.` })}}`;
  } else if (kind === "body") {
    // Fields cannot say that a body is optional, but needs some of them if it is there.
    const fitsFields =
      isPlain &&
      properties.size > 0 &&
      (isRequired || required.size === 0) &&
      [...required].every((name) => properties.has(name));
    request.body =
      fitsFields && [...properties.keys()].join() !== "literal"
        ? writeMembers(inputs, choice, args, note)
        : `{${whole("body", inputs.type(schema))}}`;
  } else if (properties.size > 0) {
    if (!isPlain) note("Of a form, only the fields that it lists can be sent.");
    request[kind] = writeMembers(inputs, choice, args, note);
  } else {
    const types = typesOf(inputs.keywords(schema));
    if (types.length > 0 && !types.includes("object"))
      throw new Inexpressible("Its form is not an object, so its fields have no names.");
    request[kind] = { body: { value: `{${whole("body", inputs.type(schema ?? { type: "object" }))}}`, explode: true } };
  }
}

/** An argument for each member of the body. */
function writeMembers(
  inputs: SchemaWriter,
  choice: BodyChoice,
  args: Arguments,
  note: (reason: string) => void,
): JsonObject {
  const { properties, required } = inputs.members(choice.schema);
  const members: JsonObject = {};
  for (const [name, property] of properties) {
    const keywords = inputs.keywords(property);
    const isFile = choice.kind === "multipart" && (isBinary(keywords) || isBinary(inputs.keywords(keywords.items)));
    const asFile = {
      type: keywords.items ? "string[]" : "string",
      path: "read",
      description: textOf(keywords.description),
    };
    const argument = args.add(name, "body", isFile ? tidy(asFile) : inputs.type(property), required.has(name));
    const options =
      choice.kind === "body" ? {} : encodingOf(choice, objectOf(choice.encoding[name]), keywords, isFile, note);
    setOwn(members, name, parameterSpec(argument, options));
  }
  return members;
}

function encodingOf(
  { kind }: BodyChoice,
  encoding: JsonObject,
  schema: JsonObject,
  isFile: boolean,
  note: (reason: string) => void,
): JsonObject {
  if (encoding.headers !== undefined) note("The headers of a form's part are not sent.");
  const stated = textOf(encoding.contentType);
  const contentType = kind === "multipart" && stated && !/[,*]/.test(stated) ? stated : undefined;
  const types = typesOf(schema);
  const isNested = types.includes("object") || types.includes("array");
  if (isFile || !isNested) return { contentType };
  if (encoding.style === undefined && encoding.explode === undefined)
    return kind === "form" && (types.includes("object") || isJsonType(stated ?? ""))
      ? { style: "json" }
      : { contentType };
  const options = styleOptions(encoding, "form");
  if (options.style !== undefined && !PAIR_STYLES.some((style) => style === options.style))
    throw new Inexpressible(`The style ${JSON.stringify(options.style)} cannot stand in a form.`);
  // A part with no style would be sent as JSON.
  return kind === "multipart" && types.includes("object") ? { ...options, style: options.style ?? "form" } : options;
}
