// A spec's `http`, as the compiler hands it to the runtime.
import type { TextTemplate, ValueTemplate } from "../../contract/definition.js";
import type { Placeholder } from "../../contract/placeholders.js";

/** OpenAPI's ways to write a list or an object as text, and two that it describes by other means. */
export type Style =
  "simple" | "label" | "matrix" | "form" | "spaceDelimited" | "pipeDelimited" | "tabDelimited" | "deepObject" | "json";

export interface Styled {
  style?: Style;
  explode?: boolean;
}

export interface Parameter extends Styled {
  name: string;
  value: ValueTemplate;
  allowReserved?: boolean;
  /** Of a multipart part. */
  contentType?: string;
  /** The value names files in the workspace. */
  isFile?: boolean;
}

export type PathPart = string | (Placeholder & Styled & { name?: string; keepsSlashes?: boolean });

export interface HttpPlan {
  method: string;
  /** The URL up to its path. It names no argument. */
  origin: TextTemplate;
  path?: readonly PathPart[];
  /** What the URL itself has after "?". */
  search?: TextTemplate;
  query?: readonly Parameter[];
  headers?: readonly Parameter[];
  cookies?: readonly Parameter[];
  /** A credential. It is left out if `onlyWith` names a setting that has no value. */
  auth?: { name: string; onlyWith?: TextTemplate };
  basicAuth?: { user: TextTemplate; password: TextTemplate };
  body?: ValueTemplate;
  text?: TextTemplate;
  /** The argument that names the file to send. */
  file?: string;
  form?: readonly Parameter[];
  multipart?: readonly Parameter[];
  /** The body is sent only if one of its arguments is given, and then needs the `required` ones. */
  optionalBody?: { fields: readonly string[]; required: readonly string[] };
  crossOriginRedirects?: boolean;
  replyHeaders?: readonly string[];
  pick?: string;
  /** What to say of a failure, by its status. */
  errors?: Readonly<Record<string, TextTemplate>>;
  maxBytes?: number;
  mayRetry?: boolean;
  /** What the tool's output makes of the reply's body, if it declares that. */
  output?: "text" | "data";
}
