// Calls the tool of each operation with values from the description, and judges what it sends.
import { load } from "js-yaml";
import { mockApi } from "../../support/mock-api.js";
import { makeFolder, snapshot, writeFiles } from "../../support/project.js";
import { connect, textOf } from "../../support/wire.js";
import { checkArrival, SECRET } from "./arrival.js";
import { isObject } from "./description.js";
import { FILE_BYTES, FILE_NAME, samplerOf } from "./samples.js";

/** How likely each optional value is, in each call of a tool. */
const ROUNDS = [1, 0, 0.5];
const ATTEMPTS = 24;
const BODIES = ["body", "form", "multipart", "text", "file"];
const MEDIA_TYPES = {
  form: /urlencoded/,
  multipart: /^multipart\/form-data/,
  body: /^application\/json$|\*/,
  text: /\*/,
  file: /\*/,
};

/** Reads an import's specs, and takes the API's real addresses out of them, so that no request can go there. */
export function takeSpecs(dir) {
  const files = Object.entries(snapshot(dir)).filter(([name]) => name.endsWith(".yaml"));
  const specs = new Map(files.map(([name, text]) => [name, load(text)]));
  const [settingsFile, settings] = [...specs].find(([, spec]) => spec.config);
  for (const setting of Object.values(settings.config)) delete setting.default;
  writeFiles(dir, { [settingsFile]: JSON.stringify(settings) });
  return {
    tools: [...specs.values()].flatMap(({ tools = {} }) => Object.entries(tools)),
    variables: Object.values(settings.config).map(({ env }) => env),
  };
}

/** Starts a server whose every address is a mock's. As its proxy, the mock would get any other request too. */
export async function serve(server, variables) {
  const api = await mockApi();
  const valueOf = (name) =>
    /_URL_?\d*$/.test(name) ? api.url : /_CLIENT_(ID|SECRET)$/.test(name) ? undefined : SECRET;
  const settings = variables.map((name) => [name, valueOf(name)]);
  const proxy = { http_proxy: api.url, https_proxy: api.url, no_proxy: "127.0.0.1", NO_PROXY: "127.0.0.1" };
  const args = ["--workspace", makeFolder({ [FILE_NAME]: FILE_BYTES })];
  const wire = await connect(server, { args, env: { ...Object.fromEntries(settings), ...proxy } });
  const call = async (name, input) => {
    api.requests.length = 0;
    const result = await wire.call(name, input);
    return { request: api.requests[0], refusal: result.isError ? textOf(result) : undefined };
  };
  return { wire, call };
}

/**
 * The verdict is one of:
 * - `right`;
 * - `wrong`: there is no tool, or it refuses valid values, or they do not arrive as they were given;
 * - `disputed`: valid values arrive as they were given, and a judge still objects;
 * - `unsampled`: no valid values were found.
 */
export async function tryOperation({ description, tools, call, judges, seed }, operation) {
  const found = toolFor(tools, description, operation);
  if (!found) return { verdict: "wrong", why: "There is no tool." };
  const [name, tool] = found;
  const parts = partsOf(description, operation, tool);
  let outcome = { verdict: "right" };
  for (const [round, chance] of ROUNDS.entries()) {
    const samples = new Map();
    for (let attempt = 0; ; attempt++) {
      if (attempt === ATTEMPTS) return { verdict: "unsampled", why: parts.find((part) => !samples.has(part)).name };
      // For some of `oneOf`, no full value is valid, or no empty one.
      const likelihood = chance === 0 ? attempt / ATTEMPTS : chance * (1 - attempt / ATTEMPTS);
      for (const [index, part] of parts.entries()) {
        const own = seed + 1000 * (ATTEMPTS * round + attempt) + index;
        const isGiven = part.isRequired || chance === 1 || (chance > 0 && (own >> 1) % 2 === 0);
        if (!samples.has(part)) samples.set(part, isGiven ? part.sampler.make(own, likelihood) : undefined);
      }
      const fault = await tryCall(operation, tool, samples, (input) => call(name, input), judges);
      if (!fault) break;
      const invalid = parts.filter(
        (part) => samples.get(part) !== undefined && !part.sampler.isValid(samples.get(part)),
      );
      for (const part of invalid) samples.delete(part);
      if (invalid.length > 0) continue;
      if (fault.verdict === "wrong") return fault;
      outcome = fault;
      break;
    }
  }
  return outcome;
}

/** Sends a body that the description's authors wrote. Returns its fault, if it has one. */
export async function tryExample({ description, tools, call, judges, seed }, operation, example) {
  const [name, tool] = toolFor(tools, description, operation);
  const parts = partsOf(description, operation, tool).filter((part) => part.isRequired || !part.parameter);
  const samples = new Map(parts.map((part) => [part, part.parameter ? part.sampler.make(seed, 0) : example]));
  return tryCall(operation, tool, samples, (input) => call(name, input), judges);
}

async function tryCall(operation, tool, samples, call, judges) {
  const input = {};
  const given = { values: new Map() };
  for (const [part, value] of samples) {
    if (value === undefined) continue;
    if (part.parameter) {
      input[argumentFor(tool, operation, part.parameter.in, part.name)] = value;
      given.values.set(part.parameter, value);
    } else given.body = addBody(input, tool, operation, part, value);
  }
  const { request, refusal } = await call(input);
  const fault = (verdict, why) => ({ verdict, why, input, sent: request && `${request.url} ${request.body}` });
  if (!request || refusal !== undefined) return fault("wrong", refusal ?? "Nothing was sent.");
  try {
    await checkArrival(operation, given, request);
  } catch (error) {
    return fault("wrong", error.message);
  }
  for (const judge of judges) {
    const complaint = await judge(operation, request);
    if (complaint) return fault("disputed", complaint);
  }
  return undefined;
}

function toolFor(tools, { operations }, operation) {
  const { method, route } = operation;
  // Some paths differ only after a "#".
  const rank = operations.filter((each) => each.method === method && each.route === route).indexOf(operation);
  const candidates = tools.filter(([, { http }]) => http.method === method.toUpperCase());
  const having = (normal) =>
    candidates.filter(([, { http }]) => normal(http.url.replace(/^\{.*?\}/, "")) === normal(route))[rank];
  return having((text) => text.replaceAll("{+", "{")) ?? having((text) => text.replace(/\{.*?\}/g, "{}"));
}

/** What a caller gives values for. The spec is asked only which media type it took, and what is a credential. */
function partsOf(description, { route, parameters, body }, { http }) {
  const isSetting = (each) => {
    const written = Object.entries(http[{ header: "headers", cookie: "cookies" }[each.in] ?? each.in] ?? {});
    return written.some(([name, value]) => name.toLowerCase() === each.name.toLowerCase() && /\{config\./.test(value));
  };
  // OpenAPI says to ignore these.
  const isIgnored = (each) => each.in === "header" && /^(accept|content-type|authorization)$/i.test(each.name);
  const undeclared = Array.from(route.matchAll(/\{(.*?)\}/g), ([, name]) => ({ name, in: "path" })).filter(
    ({ name }) => !parameters.some((each) => each.in === "path" && each.name === name),
  );
  const parts = [...parameters, ...undeclared]
    .filter((each) => !isSetting(each) && !isIgnored(each))
    .map((parameter) => {
      const schema = parameter.schema ?? Object.values(parameter.content ?? {})[0]?.schema;
      const isRequired = parameter.required || parameter.in === "path";
      return { name: parameter.name, parameter, isRequired, sampler: samplerOf(description, schema, true) };
    });
  const offered = Object.keys(body?.content ?? {});
  const kind = BODIES.find((key) => key in http);
  const mediaType =
    http.headers?.["Content-Type"] ?? offered.find((type) => MEDIA_TYPES[kind]?.test(type)) ?? offered[0];
  if (!mediaType) return parts;
  const { schema } = body.content[mediaType];
  const isText = kind === "text" && description.follow(schema)?.type !== "string";
  const whole = kind === "file" ? { const: FILE_NAME } : isText ? { type: "string" } : schema;
  return [
    ...parts,
    {
      name: "body",
      kind,
      mediaType,
      isRequired: body.required,
      sampler: samplerOf(description, whole, kind !== "body"),
    },
  ];
}

/** Returns the body that must then arrive. */
function addBody(input, tool, operation, { kind, mediaType, isRequired }, sample) {
  const written = tool.http[kind];
  if (typeof written === "string" || written?.body?.explode === true) {
    input[argumentFor(tool, operation, "body", kind === "file" ? "file" : "body")] = sample;
    return { mediaType, value: sample };
  }
  const value = isObject(sample) ? { ...sample } : {};
  for (const name of Object.keys(value)) {
    const argument = argumentFor(tool, operation, "body", name);
    const field = tool.input?.[argument] ?? tool.input?.[`${argument}?`];
    if (field?.path) value[name] = field.type === "string[]" ? [FILE_NAME, FILE_NAME] : FILE_NAME;
    input[argument] = value[name];
  }
  return isRequired || Object.keys(value).length > 0 ? { mediaType, value } : undefined;
}

/** By the rules in the docs, and not by the spec's placeholders, which are under test. */
function argumentFor(tool, { parameters }, place, name) {
  const names = Object.keys(tool.input ?? {}).map((key) => key.replace(/\?$/, ""));
  const letters = (text) =>
    text
      .replaceAll("<", "lt")
      .replaceAll(">", "gt")
      .replace(/[^a-z\d]/gi, "");
  const like = (wanted) =>
    names.find((each) => each === wanted) ??
    names.find((each) => letters(each) === letters(wanted)) ??
    names.find((each) => each.length >= 60 && letters(wanted).startsWith(letters(each)));
  const isShared = parameters.some((each) => each.in !== place && letters(each.name) === letters(name));
  return (isShared && like(`${place}_${name}`)) || like(name) || name;
}
