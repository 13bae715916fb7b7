// An operation's request body.
import { type JsonObject, setOwn } from "toolwright/internal/compiler";
import { PAIR_STYLES } from "../../../model/backends/http.js";
import { Inexpressible, isTrue, objectOf, textOf } from "./document.js";
import { type BodyChoice, filesIn } from "./media.js";
import { proseOf, withRemarks } from "./prose.js";
import { type Arguments, isJsonType, parameterSpec, type RequestSpec, styleOptions } from "./request.js";
import type { Members } from "./schema-reader.js";
import { asMapping, type SchemaWriter, tidy, type TypeSpec } from "./schemas.js";

export class BodyWriter {
  constructor(
    private readonly inputs: SchemaWriter,
    private readonly choice: BodyChoice,
    private readonly args: Arguments,
    private readonly note: (reason: string) => void,
  ) {}

  write(request: RequestSpec): void {
    const { reader } = this.inputs;
    const { kind, mediaType, schema, isRequired } = this.choice;
    const isForm = kind === "form" || kind === "multipart";
    const members = isForm ? reader.membersOfAny(schema) : reader.members(schema);
    const { properties, required, isPlain } = members;
    const isEmpty = isPlain && properties.size === 0 && reader.keywords(schema).additionalProperties === false;
    if (isEmpty && !isRequired) return;
    if (!isForm && mediaType !== "application/json" && !mediaType.includes("*")) {
      if (mediaType.startsWith("multipart/"))
        throw new Inexpressible(`A body of the type ${mediaType} cannot be built.`);
      request.headers["Content-Type"] = mediaType;
    }
    const fitsFields =
      isPlain &&
      properties.size > 0 &&
      [...required].every((name) => properties.has(name)) &&
      [...properties.keys()].join() !== "literal";

    if (kind === "file") request.file = this.#whole("file", { type: "string", path: "read" });
    else if (kind === "text") request.text = this.#text();
    else if (isEmpty) request[kind] = {};
    else if (kind === "body" && !fitsFields) request.body = this.#whole("body", this.inputs.type(schema));
    else {
      const needed: string[] = [];
      request[kind] = isForm ? this.form(needed) : this.#members(members, needed);
      if (!isRequired) request.optionalBody = needed.length > 0 ? { required: needed } : true;
    }
  }

  /** `needed` gets the placeholders of the members that an optional body cannot be without. */
  form(needed: string[] = []): JsonObject {
    const { inputs, choice } = this;
    const members = inputs.reader.membersOfAny(choice.schema);
    if (members.properties.size > 0) {
      if (!members.isPlain) this.note("Of a form, only the fields that it lists can be sent.");
      return this.#members(members, needed);
    }
    const types = inputs.reader.types(choice.schema);
    if (types.length > 0 && !types.includes("object"))
      throw new Inexpressible("Its form is not an object, so its fields have no names.");
    return { body: { value: this.#whole("body", inputs.type(choice.schema ?? { type: "object" })), explode: true } };
  }

  #whole(name: string, type: TypeSpec): string {
    const { description, isRequired } = this.choice;
    return `{${this.args.add(name, "body", tidy({ ...asMapping(type), ...(description && { description }) }), isRequired)}}`;
  }

  #text(): string {
    const { schema, mediaType } = this.choice;
    if (this.inputs.reader.types(schema).join() === "string") return this.#whole("body", this.inputs.type(schema));
    if (schema !== undefined)
      this.note(`A body of the type ${mediaType} is text that the caller writes, and is not checked.`);
    return this.#whole("body", { type: "string", description: `The body, as ${mediaType}.` });
  }

  /** An argument for each member. */
  #members({ properties, required }: Members, needed: string[]): JsonObject {
    const { inputs, choice } = this;
    const written: JsonObject = {};
    for (const [name, property] of properties) {
      const encoding = objectOf(choice.encoding[name]);
      const files = choice.kind === "multipart" && filesIn(inputs.reader, property, textOf(encoding.contentType));
      const description = (): string | undefined => proseOf(inputs.reader.keywords(property).description);
      const type = asMapping(
        files
          ? { type: files === "several" ? "string[]" : "string", path: "read", description: description() }
          : inputs.type(property),
      );
      const isNeeded = required.has(name) && !choice.isRequired;
      if (isNeeded)
        type.description = withRemarks(textOf(type.description) ?? description(), "Required, unless no body is sent.");
      const argument = this.args.add(name, "body", tidy(type), required.has(name) && choice.isRequired);
      if (isNeeded) needed.push(`{${argument}}`);
      setOwn(
        written,
        name,
        choice.kind === "body" ? `{${argument}}` : this.#field(argument, property, encoding, Boolean(files)),
      );
    }
    return written;
  }

  #field(argument: string, schema: unknown, encoding: JsonObject, isFile: boolean): unknown {
    const isMultipart = this.choice.kind === "multipart";
    if (encoding.headers !== undefined) this.note("The headers of a form's part are not sent.");
    const stated = textOf(encoding.contentType);
    const contentType = isMultipart && stated && !/[,*]/.test(stated) ? stated : undefined;
    const allowReserved = (!isMultipart && isTrue(encoding.allowReserved)) || undefined;
    const types = this.inputs.reader.types(schema);
    const mayBeObject = types.length === 0 || types.includes("object");
    if (isFile || !(mayBeObject || types.includes("array")))
      return parameterSpec(argument, { contentType, allowReserved });
    if (encoding.style === undefined && encoding.explode === undefined && !allowReserved) {
      if (isMultipart || !(mayBeObject || isJsonType(stated ?? ""))) return parameterSpec(argument, { contentType });
      // As an item of a list, an object is written as JSON, and text as it is.
      const mayBeText = types.length === 0 || types.includes("string");
      return mayBeText && !isJsonType(stated ?? "") ? [`{${argument}}`] : parameterSpec(argument, { style: "json" });
    }
    const options = styleOptions(encoding, "form");
    if (options.style !== undefined && !PAIR_STYLES.some((style) => style === options.style))
      throw new Inexpressible(`The style ${JSON.stringify(options.style)} cannot stand in a form.`);
    // A part with no style would be sent as JSON.
    if (isMultipart && mayBeObject) options.style ??= "form";
    return parameterSpec(argument, { ...options, allowReserved });
  }
}
