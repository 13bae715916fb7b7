// Whether a request holds the values that were given, and no others. RFC 6570 and qs say how they are written.
import assert from "node:assert/strict";
import qs from "qs";
import { parseTemplate } from "url-template";
import { isObject, mapValues, styleOf } from "./description.js";
import { FILE_BYTES, FILE_NAME } from "./samples.js";

export const SECRET = "a-secret-of-the-test";

const OPERATORS = { simple: "", label: ".", matrix: ";", form: "?" };
const DELIMITERS = { spaceDelimited: "%20", pipeDelimited: "%7C" };

/** Throws if not. `values` has a value for some of the operation's parameters, and `body` is `{ mediaType, value }`. */
export async function checkArrival(operation, { values, body }, request) {
  const inPlace = (place) => [...values].filter(([parameter]) => parameter.in === place);
  const [path, query = ""] = request.url.split(/\?(.*)/s);
  assert.equal(request.method, operation.method.toUpperCase());
  const [route, fixedQuery] = operation.route.split("?");
  const expectedPath = route.replace(/\{([^{}]+)\}/g, (_, name) => {
    const [parameter, value] = inPlace("path").find(([each]) => each.name === name);
    const text = expand(parameter, value);
    return parameter["x-multi-segment"] || parameter.allowReserved ? text.replaceAll("%2F", "/") : text;
  });
  assert.equal(strictly(path), strictly(expectedPath), "the path");
  checkPairs(
    query.split("&").filter((pair) => !fixedQuery?.split("&").includes(pair)),
    inPlace("query"),
  );
  for (const [parameter, value] of inPlace("header")) {
    const text = Buffer.from(request.headers[parameter.name.toLowerCase()] ?? "", "latin1").toString();
    assert.equal(text, decodeURIComponent(expand(parameter, value)), `the header ${parameter.name}`);
  }
  // No standard says what of a cookie is escaped.
  const loosely = (text) =>
    text.replace(/(%[\dA-F]{2})+/g, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
  const cookies = (request.headers.cookie?.split("; ") ?? []).filter((pair) => !pair.includes(SECRET));
  const expectedCookies = inPlace("cookie").flatMap(([parameter, value]) => pairsOf(parameter, value));
  const inOrder = (pairs) => pairs.map(loosely).toSorted((a, b) => a.localeCompare(b));
  assert.deepEqual(inOrder(cookies), inOrder(expectedCookies.map(loosely)), "the cookies");
  if (body) await checkBody(operation.body.content[body.mediaType], body, request);
  else assert.equal(request.body, "", "a body that was not given");
}

async function checkBody({ encoding = {} }, { mediaType, value }, request) {
  const type = request.headers["content-type"] ?? "";
  const fields = isObject(value) ? Object.entries(value) : [];
  const asParameter = (name) => ({ ...encoding[name], name, in: "query" });
  const isStyled = (name) => ["style", "explode", "allowReserved"].some((key) => key in (encoding[name] ?? {}));
  const asItem = (item) => (typeof item === "object" ? JSON.stringify(item) : item);
  const unstyled = (member) => [member].flat().map(asItem);
  if (type.includes("json-patch")) assert.ok(Array.isArray(value), "a JSON Patch that is no list");
  if (value === FILE_NAME) assert.deepEqual(request.bytes, FILE_BYTES);
  else if (mediaType.startsWith("application/x-www-form-urlencoded")) {
    const given = fields.map(([name, member]) => [asParameter(name), isStyled(name) ? member : unstyled(member)]);
    checkPairs(request.body.split("&"), given);
  } else if (mediaType.startsWith("multipart/form-data")) {
    const form = await new Response(request.bytes, { headers: { "content-type": type } }).formData();
    const pairs = await Promise.all(
      Array.from(form, async ([name, part]) => {
        const isFile = typeof part !== "string" && FILE_BYTES.equals(Buffer.from(await part.arrayBuffer()));
        return [name, isFile ? "the file" : part].map(encodeURIComponent).join("=");
      }),
    );
    const withFiles = (member) => unstyled(member).map((item) => (item === FILE_NAME ? "the file" : item));
    const given = fields.map(([name, member]) => [asParameter(name), isStyled(name) ? member : withFiles(member)]);
    checkPairs(pairs, given, (pair) => decodeURIComponent(pair));
  } else if (/json\s*(;|$)/.test(type)) assert.deepEqual(JSON.parse(request.body), JSON.parse(JSON.stringify(value)));
  else assert.equal(request.body, value);
}

function checkPairs(written, given, normal = strictly) {
  const pairs = written.filter((pair) => pair !== "" && !pair.includes(SECRET));
  const deep = given.filter(([{ style }]) => style === "deepObject");
  const isDeep = (pair) => deep.some(([{ name }]) => decodeURIComponent(pair).match(/^[^[=]*/)[0] === name);
  const read = qs.parse(pairs.filter(isDeep).join("&"), {
    depth: 50,
    arrayLimit: 1e4,
    parameterLimit: Infinity,
    allowPrototypes: true,
  });
  assert.deepEqual(read, asTexts(Object.fromEntries(deep.map(([{ name }, value]) => [name, value]))) ?? {});
  const expected = given
    .filter((each) => !deep.includes(each))
    .flatMap(([parameter, value]) => pairsOf(parameter, value));
  const byName = (a, b) => a.split("=")[0].localeCompare(b.split("=")[0]);
  const isReserved = (pair) => given.some(([{ name, allowReserved }]) => allowReserved && pair.startsWith(`${name}=`));
  const tidy = (list) =>
    list.map((pair) => (isReserved(pair) ? String(new URLSearchParams(pair)) : normal(pair))).toSorted(byName);
  assert.deepEqual(tidy(pairs.filter((pair) => !isDeep(pair))), tidy(expected));
}

/** What is empty has no text. */
function asTexts(value) {
  if (typeof value !== "object") return String(value);
  const members = Object.entries(mapValues(value ?? {}, asTexts)).filter(([, member]) => member !== undefined);
  if (members.length === 0) return undefined;
  return Array.isArray(value) ? members.map(([, item]) => item) : Object.fromEntries(members);
}

function pairsOf(parameter, value) {
  if (value === null || (typeof value === "object" && !parameter.content && Object.keys(value).length === 0)) return [];
  return expand(parameter, value).slice(1).split("&");
}

function expand(parameter, given) {
  const { style, explode } = styleOf(parameter);
  const flat = (item) => (typeof item === "object" ? JSON.stringify(item) : String(item));
  const isJson = /json/.test(Object.keys(parameter.content ?? {}).join());
  const value = isJson
    ? JSON.stringify(given)
    : Array.isArray(given)
      ? given.map(flat)
      : isObject(given)
        ? mapValues(given, flat)
        : flat(given);
  const text = parseTemplate(`{${OPERATORS[style] ?? "?"}NAME${explode ? "*" : ""}}`).expand({ NAME: value });
  return text
    .replaceAll(",", DELIMITERS[style] ?? ",")
    .replace(/(?<=[?&;])NAME(?==|;|$)/g, encodeURIComponent(parameter.name));
}

/** These few may be escaped or not. */
function strictly(text) {
  return text.replace(/%(21|27|28|29|2A)/g, decodeURIComponent);
}
