import { ToolError } from "../../contract/errors.js";
import { getOwn, type JsonObject } from "../../contract/json.js";
import { fits } from "../../contract/schema/match.js";
import { Slot } from "../../contract/schema/shape.js";
import { project } from "../../contract/schema/walk.js";

interface Described {
  title?: string;
  description?: string;
}

type Titled = readonly { const: string; title: string }[];

/** One of the protocol's flat property schemas. */
export type FormField = Described &
  (
    | {
        type: "string";
        default?: string;
        minLength?: number;
        maxLength?: number;
        format?: "email" | "uri" | "date" | "date-time";
        enum?: readonly string[];
        enumNames?: readonly string[];
        oneOf?: Titled;
      }
    | { type: "number" | "integer"; default?: number; minimum?: number; maximum?: number }
    | { type: "boolean"; default?: boolean }
    | {
        type: "array";
        default?: readonly string[];
        minItems?: number;
        maxItems?: number;
        items: { type: "string"; enum: readonly string[] } | { anyOf: Titled };
      }
  );

/** As in a spec, a name that ends in `?` or a default makes a field optional. */
export type FormFields = Readonly<Record<string, FormField>>;

type FieldValue<Field> = Field extends { enum: readonly (infer Choice)[] }
  ? Choice
  : Field extends { type: "string" }
    ? string
    : Field extends { type: "boolean" }
      ? boolean
      : Field extends { type: "array" }
        ? string[]
        : number;

export type FormAnswer<Fields> = {
  -readonly [Name in keyof Fields as Name extends `${string}?` ? never : Name]: FieldValue<Fields[Name]>;
} & {
  -readonly [Name in keyof Fields as Name extends `${infer Bare}?` ? Bare : never]?: FieldValue<Fields[Name]>;
};

const SECRET_WORDS =
  /\b(pass ?(word|phrase|code)|passwd|secret|(api|private|access) ?key|(api|access|auth|bearer|refresh) ?token|(credit )?card number|credit card|cv[cv])\b|^token$/;

export function formSchema(fields: FormFields): JsonObject {
  const entries = Object.entries(fields).map(([key, field]) => ({ key, name: key.replace(/\?$/, ""), field }));
  for (const { name, field } of entries) refuseSecret(name, field);
  return {
    type: "object",
    properties: Object.fromEntries(entries.map(({ name, field }) => [name, field])),
    required: entries.filter(({ key, name, field }) => key === name && !("default" in field)).map(({ name }) => name),
  };
}

/** The protocol forbids it, because an answer passes through the client and often the model. */
function refuseSecret(name: string, field: FormField): void {
  const words = (label: string): string => label.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[-_]/g, " ");
  const isNamedSo = [name, field.title ?? ""].some((label) => SECRET_WORDS.test(words(label).toLowerCase()));
  if (field.type === "string" && (isNamedSo || getOwn(field, "format") === "password")) {
    throw new ToolError(`A form may not ask for a secret, and "${name}" looks like one. Make it a secret setting.`, {
      code: "secret-in-form",
    });
  }
}

/** The answer with its defaults filled in and nothing that was not asked for. */
export function readFormAnswer(schema: JsonObject, content: JsonObject): JsonObject {
  const slot = Slot.of({ ...schema, additionalProperties: false });
  const shape = slot.shapes[0]!;
  const answer = project(slot, content) as JsonObject;
  const faulty = [...shape.fields].filter(([name, field]) => {
    const value = getOwn(answer, name);
    return value === undefined ? shape.required.has(name) : !field.shapes.some((inner) => fits(inner, value));
  });
  if (faulty.length === 0) return answer;
  throw new ToolError(`The answer is missing or invalid for: ${faulty.map(([name]) => name).join(", ")}.`, {
    code: "bad-answer",
  });
}
