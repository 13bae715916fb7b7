// Every request of an imported API is held to its original description, by implementations that are not ours.
// docs/openapi.md has the method, and the variables that run it on another description.
import fs from "node:fs";
import path from "node:path";
import { load } from "js-yaml";
import { expect, test } from "vitest";
import { importOpenApi } from "../../generator/commands/import/openapi/index.js";
import { isAvailable } from "../support/programs.js";
import { build, makeFolder, read, ROOT, snapshot, writeFiles } from "../support/project.js";
import { SECRET } from "./differential/arrival.js";
import { readDescription } from "./differential/description.js";
import { replay, startJudge } from "./differential/judge.js";
import { serve, takeSpecs, tryExample, tryOperation } from "./differential/trial.js";

const EXAMPLES = path.join(ROOT, "node_modules/@readme/oas-examples");
const WHOLE = { name: "api", tags: [], operations: [], declaresOutputs: false };
const SEED = Number(process.env.SEED ?? 2026);
const { OPENAPI, OPENAPI_SERVER, OPENAPI_REPORT } = process.env;

/** Its package unpacks to 400 MB, which every install of this repository would pay for, so it is no devDependency. */
const GITHUB = process.env.GITHUB_OPENAPI;
const hasGitHub = isAvailable(
  GITHUB,
  "GitHub's OpenAPI description",
  "Set GITHUB_OPENAPI to it, as .ci/install.sh does.",
);

/** The examples' operations that cannot be judged right, as "verdict document operation". */
const EXCUSED = [
  // Each value must hold another.
  /^unsampled (circular-paths PUT \/anything|circular-request-bodies POST \/direct)$/,
  // The branches of a `oneOf` take the same values.
  /^unsampled (discriminators|polymorphism) |^unsampled schema-types \w+ \/anything\/quirks\/polymorphism$/,
  // The validator reads no object in a multipart body, no mapping to a bare name, and no pattern with a bare brace.
  /^disputed (parameters-style \w+ \/anything\/form-data\/|schema-circular PUT \/circular$)/,
  /^disputed (discriminators PATCH \/mapping-of-schema-names|schema-validation GET \/anything\/strings)$/,
  // It asks for two credentials in one header.
  /^disputed security-multiple POST \/anything\/and$/,
];

async function trialOf(file, tools, call, pick = () => true) {
  const description = await readDescription(file);
  const operations = description.operations.filter(pick);
  return { description, operations, tools, call, judges: [await startJudge(description, operations)], seed: SEED };
}

async function verdictsOf(trial) {
  const verdicts = [];
  for (const [index, operation] of trial.operations.entries())
    verdicts.push({
      label: operation.label,
      ...(await tryOperation({ ...trial, seed: SEED + 37 * index }, operation)),
    });
  return verdicts;
}

async function importAndServe(file, spoil = () => {}) {
  const projectDir = makeFolder();
  await importOpenApi({ ...WHOLE, projectDir, file });
  spoil(projectDir);
  const { tools, variables } = takeSpecs(projectDir);
  const { server, diagnostics } = await build(projectDir);
  return { tools, diagnostics, ...(await serve(server, variables)) };
}

const notRight = (verdicts) => verdicts.filter(({ verdict }) => verdict !== "right");

function report(verdicts) {
  if (OPENAPI_REPORT) fs.writeFileSync(OPENAPI_REPORT, JSON.stringify(verdicts, undefined, 1));
}

test("each fault that is put into a spec is found", async () => {
  const [text, list] = [{ type: "string" }, { type: "array", minItems: 2, items: { type: "integer" } }];
  const object = { type: "object", required: ["a"], properties: { a: text } };
  const taking = (place, schema, rest) => ({ parameters: [{ name: "x", in: place, required: true, schema, ...rest }] });
  const sending = (types, x, rest) => {
    const media = { schema: { type: "object", required: ["x"], properties: { x } }, ...rest };
    return { requestBody: { required: true, content: Object.fromEntries(types.map((type) => [type, media])) } };
  };
  const form = sending(["application/x-www-form-urlencoded"], object, { encoding: { x: { style: "deepObject" } } });
  const patch = sending(["application/json-patch+json", "application/merge-patch+json"], text);
  const file = sending(["multipart/form-data"], { type: "string", format: "binary" });
  const faults = {
    "path/{x}": [taking("path", list, { style: "label" }), ({ http }) => delete http.path],
    list: [taking("query", list, { explode: false }), ({ http }) => (http.query.x = "{x}")],
    header: [taking("header", text), ({ http }) => (http.headers = { y: "{x}" })],
    cookie: [taking("cookie", text), ({ http }) => (http.cookies.y = "1")],
    refusal: [taking("query", text), ({ input }) => (input.x = "boolean")],
    json: [sending(["application/json"], { type: "integer" }), ({ http }) => (http.body.x = "0{x}")],
    form: [form, ({ http }) => (http.form.x.style = "json")],
    patch: [patch, ({ http }) => (http.headers["Content-Type"] = "application/json-patch+json")],
    file: [file, ({ input }) => (input.x = "string")],
    key: [{ security: [{ key: [] }] }, ({ http }) => delete http.headers],
  };
  const paths = Object.entries(faults).flatMap(([name, [post]]) => [
    [`/sound/${name}`, { post }],
    [`/spoilt/${name}`, { post }],
  ]);
  const components = { securitySchemes: { key: { type: "apiKey", in: "header", name: "X-Key" } } };
  const description = { openapi: "3.0.3", info: {}, paths: Object.fromEntries(paths), components };
  const source = path.join(makeFolder({ "api.json": JSON.stringify(description) }), "api.json");
  const { tools, call } = await importAndServe(source, (dir) => {
    const spec = load(read(dir, "specs/api/spoilt.yaml"));
    for (const tool of Object.values(spec.tools)) faults[tool.http.url.split("/spoilt/")[1]][1](tool);
    writeFiles(dir, { "specs/api/spoilt.yaml": JSON.stringify(spec) });
  });
  const trial = await trialOf(source, tools, call);
  const verdicts = await verdictsOf(trial);
  expect(verdicts.map(({ label, verdict }) => `${label} ${verdict}`)).toEqual(
    Object.keys(faults).flatMap((name) => [
      `POST /sound/${name} right`,
      // Only the validator knows of credentials.
      `POST /spoilt/${name} ${name === "key" ? "disputed" : "wrong"}`,
    ]),
  );
  const judged = async (route, name, x, change) => {
    const { request } = await call(name, { x });
    return trial.judges[0](
      trial.operations.find((each) => each.route === route),
      { ...request, ...change },
    );
  };
  expect(await judged("/sound/json", "post_sound_json", 1, { bytes: Buffer.from('{"x":"1"}') })).toMatch(
    /x must be integer/,
  );
  expect(await judged("/sound/list", "post_sound_list", [1, 2], { url: "/sound/list?x=1,b" })).toMatch(
    /must be integer/,
  );
});

test("every document of @readme/oas-examples compiles, and sends right requests", { timeout: 300_000 }, async () => {
  const dir = makeFolder();
  const documents = fs
    .readdirSync(EXAMPLES, { recursive: true, encoding: "utf8" })
    .filter((name) => /^\d.*\.(json|yaml)$/.test(name));
  const [refused, distinct] = [[], new Map()];
  for (const [index, name] of documents.entries()) {
    const [projectDir, file] = [path.join(dir, `p${index}`), path.join(EXAMPLES, name)];
    try {
      const { notes } = await importOpenApi({ ...WHOLE, projectDir, file, declaresOutputs: true });
      expect(notes.join("\n"), name).not.toMatch(/Left out\.|Any value is allowed/);
      // Most come as JSON and as YAML, and give the same specs.
      distinct.set(JSON.stringify(snapshot(projectDir)), { folder: `p${index}`, file });
    } catch (error) {
      expect(error.message).toContain("has no operation that can be imported");
      refused.push(path.basename(name));
    }
  }
  expect(documents.length).toBeGreaterThan(100);
  expect(refused.toSorted((a, b) => a.localeCompare(b))).toEqual(["title.json", "webhooks.json", "webhooks.yaml"]);
  const projects = Array.from(distinct.values(), (each) => ({ ...each, ...takeSpecs(path.join(dir, each.folder)) }));
  const include = projects.map(({ folder }) => ({ from: `../${folder}`, prefix: `${folder}_` }));
  writeFiles(dir, { "specs/all.yaml": JSON.stringify({ include }) });
  const { server, diagnostics } = await build(dir);
  expect(diagnostics).toEqual([]);

  const { call } = await serve(
    server,
    projects.flatMap(({ folder, variables }) => variables.map((name) => `${folder.toUpperCase()}_${name}`)),
  );
  const verdicts = [];
  for (const { folder, file, tools } of projects) {
    const send = async (tool, input) => {
      const { request, refusal } = await call(`${folder}_${tool}`, input);
      // The mock's one reply cannot fit every declared output.
      return request ? { request } : { refusal };
    };
    const own = await verdictsOf(await trialOf(file, tools, send));
    verdicts.push(...own.map((each) => ({ ...each, label: `${path.parse(file).name} ${each.label}` })));
  }
  report(verdicts);
  const isExcused = ({ verdict, label }) => EXCUSED.some((pattern) => pattern.test(`${verdict} ${label}`));
  expect(notRight(verdicts).filter((each) => !isExcused(each))).toEqual([]);
  expect(notRight(verdicts).length).toBeLessThan(0.05 * verdicts.length);
});

test.runIf(hasGitHub)("GitHub's description compiles, and sends right requests", { timeout: 300_000 }, async () => {
  const { tools, diagnostics, wire, call } = await importAndServe(GITHUB);
  const trial = await trialOf(GITHUB, tools, call, (_, index) => index % 7 === 0);
  const listed = (await wire.request("tools/list")).tools.filter(({ name }) => name !== "read_result");
  expect([diagnostics, listed.length, listed.length > 1200]).toEqual([[], trial.description.operations.length, true]);
  expect(listed.filter(({ name }) => !/^[a-z]\w{0,53}$/.test(name))).toEqual([]);
  const argumentNames = listed.flatMap(({ inputSchema }) => Object.keys(inputSchema.properties));
  expect(argumentNames.filter((name) => !/^[\w-]{1,64}$/.test(name))).toEqual([]);

  // The description names no way to sign in.
  trial.judges.push((_, { headers }) =>
    headers.authorization === `Bearer ${SECRET}` ? undefined : "It has no token.",
  );
  expect(notRight(await verdictsOf(trial))).toEqual([]);

  const examples = trial.operations.flatMap((operation) => {
    const [example] = Object.values(operation.body?.content["application/json"]?.examples ?? {});
    const value = trial.description.follow(example)?.value;
    return value ? [[operation, value]] : [];
  });
  const faults = [];
  for (const [operation, value] of examples) {
    if (await tryExample(trial, operation, value)) faults.push(operation.label);
  }
  expect(examples.length).toBeGreaterThan(30);
  // These stray from their own schemas: by a type, by a pattern, and by fields that are not listed.
  expect(faults).toEqual([
    "PUT /user/codespaces/secrets/{secret_name}/repositories",
    "POST /user/keys",
    "PUT /users/{username}/copilot-spaces/{space_number}",
  ]);
});

test.runIf(OPENAPI)("the description that OPENAPI names sends right requests", { timeout: 3_600_000 }, async () => {
  const { tools, call } = await importAndServe(OPENAPI);
  const trial = await trialOf(OPENAPI, tools, call);
  if (OPENAPI_SERVER) trial.judges.push((_operation, request) => replay(OPENAPI_SERVER, request));
  const verdicts = await verdictsOf(trial);
  const counts = ["right", "wrong", "disputed", "unsampled"].map(
    (wanted) => `${verdicts.filter(({ verdict }) => verdict === wanted).length} ${wanted}`,
  );
  console.log(`${verdicts.length} operations, ${tools.length} tools: ${counts.join(", ")}`);
  report(verdicts);
  expect(notRight(verdicts).map(({ verdict, label, why }) => `${verdict} ${label}: ${why}`)).toEqual([]);
});
