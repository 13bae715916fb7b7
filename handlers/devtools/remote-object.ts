// How the protocol describes a page's values.
import { ToolError } from "toolwright/runtime";

export interface DeepValue {
  type: string;
  value?: unknown;
}

export interface RemoteObject {
  type: string;
  subtype?: string;
  value?: unknown;
  description?: string;
  objectId?: string;
  deepSerializedValue?: DeepValue;
  preview?: { overflow: boolean; properties: { name: string; type: string; value?: string }[] };
}

export interface ExceptionDetails {
  text: string;
  exception?: RemoteObject;
}

export interface Evaluation {
  result: RemoteObject;
  exceptionDetails?: ExceptionDetails;
}

/** A value in a line or so, as a console shows it. */
export function describeObject({ type, subtype, value, description, preview }: RemoteObject): string {
  if (!preview || (subtype && subtype !== "array")) return description ?? (type === "undefined" ? type : String(value));
  const members = preview.properties.map((member) => {
    const shown = member.type === "string" ? JSON.stringify(member.value) : member.value || member.type;
    return subtype ? shown : `${member.name}: ${shown}`;
  });
  const list = [...members, ...(preview.overflow ? ["…"] : [])].join(", ");
  return subtype ? `[${list}]` : `{${list}}`;
}

export function describeException({ text, exception }: ExceptionDetails): string {
  return exception ? describeObject(exception) : text;
}

export function resultOf({ result, exceptionDetails }: Evaluation): RemoteObject {
  if (!exceptionDetails) return result;
  throw new ToolError(`The page threw ${describeException(exceptionDetails)}`, { code: "page-exception" });
}
