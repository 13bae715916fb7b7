// A tool's `http`.
import {
  type HttpPlan,
  isObject,
  isSafeToRepeat,
  type Parameter,
  PATH_KEYWORD,
  type Style,
  type TextTemplate,
} from "toolwright/internal/compiler";
import type { ParametersSpec, ToolSpec } from "../../spec/format.js";
import type { Located, Mapping } from "../../spec/located.js";
import type { BackendReader, Reading, Signature } from "./backend.js";
import { addressOf, type Behavior, digestOf, namedParts, type Parts, placeholdersIn } from "./behavior.js";
import { fieldNamesOf, fieldOf, fieldsMarked, shapesOf } from "../contracts.js";
import { findCredential } from "../credentials.js";
import { outputWithHeaders } from "./http-reply.js";
import { readUrl } from "./http-url.js";
import { fieldsIn, isLiteral, loneField, PlaceholderReader } from "../placeholders.js";
import type { Scope } from "../scope.js";

type Place = "query" | "headers" | "cookies" | "form" | "multipart";

const BODIES = ["body", "form", "multipart", "text", "file"] as const;
const LISTS: Style[] = ["spaceDelimited", "pipeDelimited", "tabDelimited", "json"];
export const HEADER_STYLES: readonly Style[] = ["simple", ...LISTS];
export const PAIR_STYLES: readonly Style[] = ["form", "deepObject", ...LISTS];
export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
export const CONNECTION_HEADERS = /^(host|content-length|transfer-encoding|connection|upgrade|expect)$/i;

export const http: BackendReader = {
  isPortable: true,
  read: (scope, tool, signature) => readHttp(scope, tool, signature),
};

function readHttp(scope: Scope, tool: Located<ToolSpec>, { input, output, hints }: Signature): Reading {
  const { diagnostics } = scope.build;
  const spec = tool.get("http")!;
  const reader = new PlaceholderReader(scope, fieldNamesOf(input));
  const files = fieldsMarked(input, PATH_KEYWORD);
  const parameters = (place: Place): Parameter[] | undefined =>
    spec
      .get(place)
      ?.entries()
      .map(([name, written]) => readParameter(scope, reader, place, name, written, files));
  const [kind, ...others] = BODIES.filter((key) => spec.get(key));
  for (const key of others)
    diagnostics.error(spec.at(key).key, "clashing-keys", `A request with "${kind}" has no "${key}".`);
  const method = spec.value.method?.toUpperCase() ?? (kind ? "POST" : "GET");
  if (hints.includes("read-only") && /^(PUT|PATCH|DELETE)$/.test(method))
    diagnostics.warn(spec.at("method"), "clashing-hints", `${method} changes things, but this tool is read-only.`);

  const [body, text, file, auth] = [spec.get("body"), spec.get("text"), spec.get("file"), spec.get("basicAuth")];
  const sentFile = file && loneField(reader.text(file));
  if (file && !file.isBroken && !files.includes(sentFile ?? ""))
    diagnostics.error(file, "bad-placeholder", '"file" takes one placeholder, for an argument that has "path: read".');
  const credential = (written: Located): TextTemplate => (written.value === undefined ? [] : reader.text(written));
  const replyHeaders = spec
    .get("replyHeaders")
    ?.items()
    .map(({ value }) => value);
  const withHeaders = replyHeaders && outputWithHeaders(scope.build, tool, output, replyHeaders);
  const replyBody = output && (withHeaders ? fieldOf(withHeaders, "body")?.shapes : shapesOf(output));
  const isText = replyBody?.every(({ types }) => types?.join() === "string");
  const errors = spec.get("errors")?.entries();
  const signIn = findCredential(scope, spec.get("auth"));
  // As with basicAuth's user, a client's id that is not set means that this way is not used.
  const isOptional = (part: TextTemplate[number]): boolean =>
    typeof part === "object" && "setting" in part && scope.settings.get(part.setting)?.required === false;
  const onlyWith =
    signIn?.grant === "client-credentials" && signIn.clientId.some(isOptional) ? signIn.clientId : undefined;
  const rival =
    auth ??
    spec
      .get("headers")
      ?.entries()
      .find(([name]) => /^authorization$/i.test(name))?.[1];
  if (signIn && rival && !onlyWith)
    diagnostics.error(rival.key, "clashing-keys", '"auth" sets the Authorization header itself.');
  const plan: HttpPlan = {
    method,
    ...readUrl(scope.build, reader, spec, input),
    query: parameters("query"),
    headers: parameters("headers"),
    cookies: parameters("cookies"),
    auth: signIn && { name: signIn.name, onlyWith },
    basicAuth: auth && { user: credential(auth.at("user")), password: credential(auth.at("password")) },
    body: body && reader.value(body),
    text: text && reader.text(text),
    file: sentFile,
    form: parameters("form"),
    multipart: parameters("multipart"),
    crossOriginRedirects: spec.value.crossOriginRedirects || undefined,
    replyHeaders,
    pick: spec.value.pick,
    errors: errors && Object.fromEntries(errors.map(([status, advice]) => [status, reader.text(advice)])),
    maxBytes: spec.value.maxBytes,
    mayRetry: isSafeToRepeat(hints) || undefined,
    output: output && (isText ? "text" : "data"),
  };
  if (spec.value.optionalBody) plan.optionalBody = readOptionalBody(scope, reader, spec.at("optionalBody"), plan);
  return { plan, output: withHeaders, usedFields: [...reader.usedFields], behavior: behaviorOf(plan) };
}

function readOptionalBody(
  { build: { diagnostics } }: Scope,
  reader: PlaceholderReader,
  written: Located,
  { body, text, file, form, multipart }: HttpPlan,
): HttpPlan["optionalBody"] {
  const fields = file ? [file] : [...new Set(fieldsIn(placeholdersIn([body, text, form, multipart])))];
  if (fields.length === 0)
    diagnostics.error(written.key, "clashing-keys", '"optionalBody" needs a body that names an argument.');
  const required = written
    .at("required")
    .items()
    .map((item) => {
      const field = loneField(reader.text(item)) ?? "";
      if (!fields.includes(field) && !item.isBroken)
        diagnostics.error(item, "bad-placeholder", "This takes one placeholder, for an argument that the body names.");
      return field;
    });
  return { fields, required };
}

function behaviorOf(plan: HttpPlan): Behavior {
  const each = (noun: string, parameters: readonly Parameter[] = []): Parts =>
    namedParts(
      noun,
      parameters.map(({ name, ...rest }) => [name, rest]),
    );
  return {
    target: { method: plan.method, URL: addressOf([plan.origin, plan.path]) },
    details: {
      query: digestOf(plan.search),
      ...each("query parameter", plan.query),
      ...each("header", plan.headers),
      ...each("cookie", plan.cookies),
      ...each("form field", plan.form),
      ...each("part", plan.multipart),
      body: digestOf(plan.body ?? plan.text ?? (plan.file && [{ field: plan.file }])),
      "optional body": digestOf(plan.optionalBody?.required.map((field) => ({ field }))),
      "redirects to other origins": plan.crossOriginRedirects ? "followed" : undefined,
      "reply headers": plan.replyHeaders?.join(", "),
      credential: plan.auth?.name,
      "basic authentication": digestOf(plan.basicAuth && placeholdersIn(plan.basicAuth)),
      pick: plan.pick,
      "size limit": plan.maxBytes?.toString(),
    },
  };
}

function readParameter(
  { build: { diagnostics } }: Scope,
  reader: PlaceholderReader,
  place: Place,
  name: string,
  written: Located,
  files: readonly string[],
): Parameter {
  const isLong = isObject(written.value) && !isLiteral(written.value);
  const { style, explode, allowReserved, contentType } = (isLong ? written.value : {}) as Mapping<
    ParametersSpec[string]
  >;
  const source = isLong ? written.at("value") : written;
  if (!written.isBroken && (source.value === undefined || (isLong && written.at("literal").value !== undefined)))
    diagnostics.error(written.key, "missing-key", 'This is text, { literal: "..." }, or a mapping with "value".');
  const value = source.value === undefined ? { value: "" } : reader.value(source);
  const styles = place === "headers" ? HEADER_STYLES : PAIR_STYLES;
  if (style && !styles.includes(style))
    diagnostics.error(written.at("style"), "bad-value", `The styles of "${place}" are: ${styles.join(", ")}.`);
  if (contentType !== undefined && place !== "multipart")
    diagnostics.error(written.at("contentType").key, "clashing-keys", '"contentType" goes with "multipart".');
  if (allowReserved !== undefined && place !== "query" && place !== "form")
    diagnostics.error(written.at("allowReserved").key, "clashing-keys", '"allowReserved" goes with "query" or "form".');
  if (place === "headers" || place === "cookies") {
    const isBroken = "value" in value && /[\r\n\0]/.test(String(value.value));
    const problem =
      (!HEADER_NAME.test(name) && "is not a valid name here") ||
      (place === "headers" && CONNECTION_HEADERS.test(name) && "is set by the connection itself") ||
      (isBroken && "cannot hold a line break");
    if (problem) diagnostics.error(written.key, "bad-header", `"${name}" ${problem}.`);
  }
  const isFile = place === "multipart" && "text" in value && files.includes(loneField(value.text) ?? "");
  return { name, value, ...(isFile ? { isFile } : { style, explode, allowReserved }), contentType };
}
