// express-openapi-validator, which holds a request to the original description.
import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import { fullFormats } from "ajv-formats/dist/formats.js";
import express from "express";
import { middleware } from "express-openapi-validator";
import { forThisTest } from "../../support/server.js";
import { isObject, styleOf } from "./description.js";

/** Gives a function from a request to what is wrong with it, if anything is. */
export async function startJudge(description, operations) {
  const { root } = description;
  // Each operation gets a path of its own, since real ones overlap.
  const paths = operations.flatMap(({ route, method, parameters, body, security }, index) => {
    const readable = parameters.map((each) => asReadable(description, each));
    const operation = { parameters: readable, security, responses: {} };
    const hasSlashes = (name) => parameters.some((each) => each.name === name && each["x-multi-segment"]);
    const template = route
      .split("?")[0]
      .replace(/\{(.*?)\}/g, (whole, name) => (hasSlashes(name) ? `${whole}*` : whole));
    return [
      [`/${index}${template}`, { [method]: { ...operation, requestBody: body } }],
      // It would demand a media type of a body that is optional, and absent.
      [`/bare${index}${template}`, { [method]: operation }],
    ];
  });
  // Each path costs time, so the original ones stay only if references lead into them.
  const originals = JSON.stringify(root).includes('"#/paths/') ? root.paths : {};
  const whole = { ...root, servers: [], webhooks: undefined, paths: { ...originals, ...Object.fromEntries(paths) } };
  const validator = (coerceTypes) => {
    const apiSpec = JSON.parse(JSON.stringify(whole, (key, node) => compilable(key, node, root.openapi)));
    const validateRequests = { coerceTypes, allowUnknownQueryParameters: true };
    return express.Router().use(middleware({ apiSpec, validateApiSpec: false, validateRequests }));
  };
  const validators = {};
  const limit = "100mb";
  const app = express()
    .set("query parser", "extended")
    .use(express.json({ type: ["json", "+json"], strict: false, limit }))
    .use(express.urlencoded({ extended: true, parameterLimit: 1e5, limit }))
    .use(express.text({ type: (request) => !request.is("multipart"), limit }))
    .use((request, response, next) => {
      const cookies = request.headers.cookie?.split("; ").map((pair) => pair.split(/=(.*)/s, 2));
      request.cookies = Object.fromEntries(cookies ?? []);
      // A form holds only text, and JSON has types of its own.
      const isForm = Boolean(request.is(["urlencoded", "multipart"]));
      (validators[isForm] ??= validator(isForm && "array"))(request, response, next);
    })
    .use((request, response) => response.status(request.openapi?.schema ? 200 : 404).end())
    .use((error, _request, response, _next) => response.status(error.status ?? 500).end(error.message));
  const server = forThisTest(http.createServer({ maxHeaderSize: 1e6 }, app));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (operation, request) => {
    const isBare = !operation.body?.required && !request.headers["content-type"];
    return replay(
      `http://127.0.0.1:${server.address().port}/${isBare ? "bare" : ""}${operations.indexOf(operation)}`,
      request,
    );
  };
}

/** Without what stops it from compiling a schema, and without defaults, which it would fill in and then judge. */
function compilable(key, node, version) {
  if (!isObject(node) || key === "properties") return node;
  const { default: _default, ...kept } = node;
  if (kept.type === undefined) delete kept.nullable;
  if (kept.enum?.length === 0) delete kept.enum;
  // It warns of each format that it does not know.
  if (typeof kept.format === "string" && !(kept.format in fullFormats)) delete kept.format;
  if (node.format === "int-or-string") delete kept.type;
  for (const keyword of ["exclusiveMinimum", "exclusiveMaximum"])
    if (typeof kept[keyword] === "boolean" && !version.startsWith("3.0")) delete kept[keyword];
  return kept;
}

const AS_TEXT = {
  schema: {},
  content: undefined,
  style: "simple",
  explode: false,
  allowReserved: true,
  required: false,
};

function asReadable(description, parameter) {
  // `readOnly` is said of a body's members, and a number's text fits both branches of many a `oneOf`.
  const { readOnly: _readOnly, oneOf, ...own } = description.follow(parameter.schema) ?? {};
  const branches = (oneOf ?? own.anyOf)?.filter(({ type }) => type !== "null");
  // It reads no list from behind a union with null.
  const schema = branches?.length === 1 ? branches[0] : { ...own, anyOf: branches };
  const readable = { ...parameter, ...styleOf(parameter), schema: parameter.schema && schema };
  if (!canRead(description, readable)) return { ...parameter, ...AS_TEXT };
  // It takes an absent one for an empty object, which no query can hold.
  const mayBeAbsent = readable.style === "deepObject" && !readable.required;
  return mayBeAbsent ? { ...readable, schema: { anyOf: [schema, { type: "object", maxProperties: 0 }] } } : readable;
}

/** It knows only some of the styles. RFC 6570 alone judges the others. */
function canRead({ follow }, parameter) {
  const { style, explode } = styleOf(parameter);
  const types = [follow(parameter.schema)?.type].flat();
  if (style === "label" || style === "matrix") return false;
  if (types.includes("object")) return style === "deepObject";
  return !(types.includes("array") && explode && parameter.in !== "query");
}

/** Sends a recorded request to a server on this machine. Returns its complaint, if it has one. */
export async function replay(base, { method, url, headers: { host: _host, ...headers }, bytes }) {
  const { hostname, port, pathname } = new URL(base);
  if (hostname !== "127.0.0.1") throw new Error(`${base} is not on 127.0.0.1.`);
  const options = { hostname, port, method, path: pathname.replace(/\/$/, "") + url, agent: false };
  const request = http.request({ ...options, headers: { ...headers, "content-length": bytes.length } });
  const [response] = await once(request.end(bytes), "response");
  const complaint = await text(response);
  return response.statusCode < 400 ? undefined : `${response.statusCode} ${complaint}`;
}
