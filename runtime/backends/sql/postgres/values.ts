// Values to and from PostgreSQL's text. The driver's own conversions go through Date and lose digits.
import { bytesOf, JsonString } from "../engine.js";
import { parseStoredJson } from "../json.js";
import { writeJson } from "../../../contract/numerals.js";
import type { PostgresType, ScalarForm } from "./types.js";

export type Decode = (text: string) => unknown;
export type ParseArray = (text: string, decode: Decode) => unknown[];

/** The forms below rely on these, whatever the database's own defaults are. */
export const SESSION_SETTINGS = `select pg_catalog.set_config('datestyle', 'ISO', false),
  pg_catalog.set_config('intervalstyle', 'iso_8601', false),
  pg_catalog.set_config('bytea_output', 'hex', false),
  pg_catalog.set_config('extra_float_digits', '3', false)`;

const TIMESTAMP = /^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)(\.\d+)?(?:([+-])(\d\d)(?::(\d\d))?(?::(\d\d))?)?$/;

const asItIs: Decode = (text) => text;

const DECODERS: Partial<Record<ScalarForm | "enum", Decode>> = {
  boolean: (text) => text === "t",
  integer: Number,
  // JSON has no NaN and no infinity.
  float: (text) => (Number.isFinite(Number(text)) ? Number(text) : text),
  bytes: (text) => Buffer.from(text.slice("\\x".length), "hex").toString("base64"),
  json: parseStoredJson,
  timestamp: (text) => (TIMESTAMP.test(text) ? text.replace(" ", "T") : text),
  instant(text) {
    const [, day, time, fraction = "", sign, hours, minutes = 0, seconds = 0] = TIMESTAMP.exec(text) ?? [];
    if (!sign) return text;
    const offset = Number(`${sign}1`) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
    const utc = new Date(Date.parse(`${day}T${time}Z`) - offset * 1000);
    return utc.toISOString().replace(".000Z", `${fraction}Z`);
  },
};

export function decoderOf(type: PostgresType, parseArray: ParseArray): Decode {
  if (type.form !== "array") return DECODERS[type.form] ?? asItIs;
  const decode = decoderOf(type.of, parseArray);
  return (text) => parseArray(text, decode);
}

/** The parameter's type decides, since a list may be meant as an array or as JSON. */
export function encode(value: unknown, type: PostgresType): string | Buffer | null {
  if (value === undefined || value === null) return null;
  if (value instanceof JsonString) return type.form === "json" ? writeJson(value.text) : encode(value.text, type);
  if (typeof value === "string") return type.form === "bytes" ? bytesOf(value) : value;
  if (value instanceof Uint8Array) return Buffer.from(value);
  if (typeof value !== "object") return (value as number | bigint | boolean).toString();
  if (value instanceof Date && type.form !== "json") return value.toISOString();
  return Array.isArray(value) && type.form === "array" ? arrayText(value, type.of) : writeJson(value);
}

function arrayText(items: readonly unknown[], type: PostgresType): string {
  const texts = items.map((item) => {
    if (Array.isArray(item) && type.form !== "json") return arrayText(item, type);
    const encoded = encode(typeof item === "string" ? new JsonString(item) : item, type);
    if (encoded === null) return "NULL";
    const text = typeof encoded === "string" ? encoded : `\\x${encoded.toString("hex")}`;
    return `"${text.replace(/["\\]/g, "\\$&")}"`;
  });
  return `{${texts.join(",")}}`;
}
