// Ways in which real descriptions are written, each with the request or the tool that it must give.
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { importOpenApi } from "../../generator/commands/import/openapi/index.js";
import { mockApi, sendJson } from "../support/mock-api.js";
import { build, makeFolder, read, ROOT, snapshot } from "../support/project.js";
import { connect, errorCodeOf, textOf } from "../support/wire.js";

const KINDS = path.join(ROOT, "test/backends/descriptions/kinds.yaml");
const WHOLE = { name: "api", tags: [], operations: [], declaresOutputs: true };

let project;
beforeAll(async () => {
  const dir = makeFolder({ "a.png": "PNG", "b.bin": "BIN" });
  await importOpenApi({ ...WHOLE, projectDir: dir, file: KINDS });
  project = await build(dir);
});

async function start(env = {}) {
  const api = await mockApi();
  const options = { args: ["--workspace", project.dir], env: { API_BASE_URL: api.url, ...env } };
  const wire = await connect(project.server, options);
  const tools = Object.fromEntries((await wire.request("tools/list")).tools.map((tool) => [tool.name, tool]));
  const sent = async (name, input) => {
    const result = await wire.call(name, input);
    if (result.isError) throw new Error(textOf(result));
    return api.last;
  };
  const isRefused = async (name, input) => errorCodeOf(await wire.call(name, input)) === "invalid-arguments";
  return { api, wire, tools, sent, isRefused, fieldsOf: (name) => Object.keys(tools[name].inputSchema.properties) };
}

/** The tools that some paths become, with nothing compiled. */
async function imported(paths, rest = {}, request = {}) {
  const dir = makeFolder({ "api.json": JSON.stringify({ openapi: "3.1.0", paths, ...rest }) });
  const { notes } = await importOpenApi({ ...WHOLE, ...request, projectDir: dir, file: path.join(dir, "api.json") });
  const files = Object.entries(snapshot(path.join(dir, "specs"))).filter(([name]) => name.endsWith(".yaml"));
  const specs = files.map(([, text]) => parse(text));
  return { dir, notes, tools: Object.assign({}, ...specs.map(({ tools }) => tools)) };
}

const formOf = ({ bytes, headers }) => new Response(bytes, { headers }).formData();

test("a form's member keeps its style behind a union, a reference or allOf", async () => {
  const { sent, fieldsOf } = await start();
  const input = { meta: { a: "1" }, items: [{ id: "x", tags: ["t"] }], address: { city: "Oslo" }, plain: { b: 2 } };
  expect(decodeURIComponent((await sent("save_form", input)).body)).toBe(
    'meta[a]=1&items[0][id]=x&items[0][tags][]=t&address[city]=Oslo&plain={"b":2}',
  );
  expect((await sent("save_form", { meta: "", plain: "text" })).body).toBe("meta=&plain=text");
  expect(decodeURIComponent((await sent("save_either", { card: { number: "4" } })).body)).toBe("card[number]=4");
  expect(fieldsOf("read_form")).toEqual([]);
  expect((await sent("read_form")).headers["content-type"]).toBeUndefined();
});

test("a file is sent as a file, however binary is spelled", async () => {
  const { sent } = await start();
  const single = ["media", "format", "encoding", "optional", "wrapped", "empty", "typed"];
  const files = { ...Object.fromEntries(single.map((name) => [name, "a.png"])), several: ["a.png", "b.bin"] };
  const form = await formOf(await sent("upload", { ...files, base64: "a.png", json: "a.png" }));
  const parts = await Promise.all(Array.from(form, async ([name, part]) => [name, await (part.text?.() ?? part)]));
  expect(parts).toEqual([
    ...single.map((name) => [name, "PNG"]),
    ["several", "PNG"],
    ["several", "BIN"],
    ["base64", "a.png"],
    ["json", "a.png"],
  ]);
  expect(await sent("put_picture", { file: "a.png" })).toMatchObject({ body: "PNG" });
});

test("the media type is one that fits the body", async () => {
  const { sent } = await start();
  const typeOf = async (name, body) => (await sent(name, { body })).headers["content-type"];
  expect(await typeOf("patch_object", { a: 1 })).toBe("application/merge-patch+json");
  expect(await typeOf("patch_list", [{ op: "remove" }])).toBe("application/json-patch+json");
});

test("int-or-string takes either, and sends what it was given", async () => {
  const { sent } = await start();
  for (const port of [8080, "8080", "http"])
    expect(JSON.parse((await sent("set_port", { port, target: port })).body)).toEqual({ port, target: port });
});

test("a discriminator gives a union of the subtypes", async () => {
  const { sent, tools, isRefused, fieldsOf } = await start();
  const pets = [
    { kind: "cat", lives: 9, friend: { kind: "Dog", barks: true } },
    { kind: "Kitten", lives: 9, weeks: 3 },
  ];
  for (const body of pets) expect(JSON.parse((await sent("add_pet", { body })).body)).toEqual(body);
  expect(JSON.stringify(tools.add_pet.inputSchema)).toMatch(/lives.*barks|barks.*lives/);
  expect(await isRefused("add_pet", { body: { kind: "cat", barks: true } })).toBe(true);
  expect(await isRefused("add_pet", { body: { kind: "cat", lives: "many" } })).toBe(true);
  expect(fieldsOf("add_dog").toSorted()).toEqual(["barks", "friend", "kind"]);
  // This base lists its subtypes, which extend it in turn.
  expect((await sent("add_shape", { body: { form: "round", radius: 2 } })).body).toBe('{"form":"round","radius":2}');
  expect(await isRefused("add_shape", { body: { form: "round", side: 2 } })).toBe(true);
});

test("with --outputs, a reply that strays from its description is still the result", async () => {
  const { api, wire, tools } = await start();
  const reply = { at: "2026-03-01T10:00:00", state: "unheard-of", size: -1, extra: [1] };
  api.answer = (_, response) => sendJson(response, { ...reply, note: null }, 201);
  expect(await wire.data("create_event")).toEqual(reply);
  expect(tools.create_event.outputSchema.properties.size.type).toBe("integer");
});

test("a paged list says that there is more, and how to get it", async () => {
  const { api, wire, tools } = await start();
  const link = '<https://api.example.com/lists?page=2>; rel="next"';
  api.answer = (_, response) => sendJson(response, [1], 200, { link, "x-total-count": "31", "x-rate-limit": "5" });
  expect(await wire.data("list_described")).toEqual({ body: [1], headers: { Link: link } });
  expect(await wire.data("list_silent")).toEqual({ body: [1], headers: { Link: link, "X-Total-Count": "31" } });
  expect(tools.list_silent.description).toMatch(/"headers".*"page"/);
});

test("hints err toward safety, and the guesses are listed", async () => {
  const cases = [
    ["POST /images/prune", undefined, "destructive"],
    ["POST /members/{id}/ban", "createBan", "destructive"],
    ["POST /orders/{id}/frobnicate", undefined, "destructive"],
    ["POST /customers/{id}", "PostCustomersCustomer", "destructive"],
    ["POST /labels", "setLabels", "destructive"],
    ["POST /rules", "createOrUpdateRule", "destructive"],
    ["GET /tokens/revoke", undefined, "destructive"],
    ["GET /user/logout", "getUserLogout", "destructive"],
    ["GET /do", "deleteEverything", "destructive"],
    ["POST /customers", "PostCustomers", "additive"],
    ["POST /replicasets", "createReplicaSet", "additive"],
    ["GET /pulls/{id}/merge", "checkIfMerged", "read-only"],
    ["GET /bans", undefined, "read-only"],
  ];
  const paths = cases.map(([label, operationId]) => {
    const [method, route] = label.split(" ");
    return [route, { [method.toLowerCase()]: { operationId } }];
  });
  const { tools, dir } = await imported(Object.fromEntries(paths));
  const hints = Object.fromEntries(Object.values(tools).map((tool) => [tool.description, tool.hints[0]]));
  expect(hints).toEqual(Object.fromEntries(cases.map(([label, , hint]) => [label, hint])));
  const notes = read(dir, "specs/api/import-notes.txt");
  expect(cases.filter(([label]) => !notes.includes(` ${label}\n`)).map(([, , hint]) => hint)).toEqual([
    "read-only",
    "read-only",
  ]);
});

test("OpenAPI 3.2's methods, query strings, cookies and shared media types", async () => {
  const paths = {
    "/bins": {
      query: {
        requestBody: { required: true, content: { "application/json": { $ref: "#/components/mediaTypes/q" } } },
      },
      additionalOperations: { PURGE: { parameters: [{ name: "c", in: "cookie", style: "cookie", schema: {} }] } },
      get: {
        parameters: [
          {
            name: "all",
            in: "querystring",
            content: { "application/x-www-form-urlencoded": { $ref: "#/components/mediaTypes/q" } },
          },
        ],
      },
      head: {
        parameters: [
          { name: "all", in: "querystring", required: true, content: { "application/json": { schema: {} } } },
        ],
      },
    },
  };
  const mediaTypes = { q: { schema: { properties: { size: { type: "string" } } } } };
  const { dir, tools } = await imported(paths, { openapi: "3.2.0", components: { mediaTypes } });
  expect([tools.query_bins.hints[0], tools.purge_bins.hints[0]]).toEqual(["read-only", "destructive"]);
  const api = await mockApi();
  const wire = await connect((await build(dir)).server, { env: { API_BASE_URL: api.url } });
  await wire.call("query_bins", { size: "xl" });
  await wire.call("purge_bins", { c: ["a", "b"] });
  await wire.call("get_bins", { size: "x l" });
  await wire.call("head_bins", { all: { a: 1 } });
  expect(api.requests.map(({ method, url, body, headers }) => `${method} ${url} ${headers.cookie ?? body}`)).toEqual([
    'QUERY /bins {"size":"xl"}',
    "PURGE /bins c=a; c=b",
    "GET /bins?size=x%20l ",
    "HEAD /bins?%7B%22a%22%3A1%7D ",
  ]);
});

test("readOnly counts wherever allOf leads to it", async () => {
  const { sent, fieldsOf, isRefused } = await start();
  expect(fieldsOf("add_record")).toEqual(["child", "name"]);
  expect((await sent("add_record", { name: "a", child: { name: "b" } })).body).toBe(
    '{"child":{"name":"b"},"name":"a"}',
  );
  expect(await isRefused("add_record", { name: "a", child: { name: "b", serial: 1 } })).toBe(true);
});

test("a field that is required and listed nowhere can be given", async () => {
  const listing = { properties: { a: { type: "integer" } } };
  const schemas = {
    branch: { ...listing, anyOf: [{ required: ["a"] }, { required: ["b"] }] },
    part: { allOf: [{ $ref: "#/components/schemas/Listing" }, { required: ["b"] }] },
    beside: { allOf: [{ $ref: "#/components/schemas/Listing" }], required: ["b"] },
  };
  const paths = Object.entries(schemas).map(([name, schema]) => [
    `/${name}`,
    { put: { requestBody: { required: true, content: { "application/json": { schema } } } } },
  ]);
  const { dir } = await imported(Object.fromEntries(paths), { components: { schemas: { Listing: listing } } });
  const api = await mockApi();
  const wire = await connect((await build(dir)).server, { env: { API_BASE_URL: api.url } });
  for (const name of Object.keys(schemas))
    for (const body of [{ b: true }, {}, { b: true, c: 1 }, { a: "one", b: true }])
      await wire.call(`put_${name}`, { body });
  expect(api.requests.map(({ url, body }) => url + body)).toEqual(
    Object.keys(schemas).map((name) => `/${name}{"b":true}`),
  );
});

test("allowReserved keeps reserved characters, but lets no value add a parameter", async () => {
  const { sent } = await start();
  const value = "a/b:c,d@e?f=%2F 5% &x=1#+";
  expect((await sent("find_reserved", { kept: value, usual: "a/b" })).url).toBe(
    "/reserved?kept=a/b:c,d@e?f=%2F%205%25%20%26x=1%23%2B&usual=a%2Fb",
  );
});

test("a download follows its redirect to another origin, and credentials stay behind", async () => {
  const { api, wire } = await start({ API_LOGIN: "token a-long-secret" });
  const store = await mockApi((_, response) => response.end("the file"));
  api.answer = (_, response) => response.writeHead(302, { location: `${store.url}/f?signature=s` }).end();
  expect(textOf(await wire.call("download"))).toBe("the file");
  expect(api.last.headers.authorization).toBe("token a-long-secret");
  expect([store.last.url, store.last.headers.authorization]).toEqual(["/f?signature=s", undefined]);
});

test("an optional body is flat, and is not sent unless a part of it is given", async () => {
  const { sent, wire, fieldsOf } = await start();
  for (const name of ["delete_optional", "delete_nullable"]) {
    expect(fieldsOf(name)).toEqual(["reason", "force"]);
    expect((await sent(name, { reason: "old" })).body).toBe('{"reason":"old"}');
    const { body, headers } = await sent(name, {});
    expect([body, headers["content-type"]]).toEqual(["", undefined]);
    expect(textOf(await wire.call(name, { force: true }))).toContain('"reason" is required with "force"');
  }
});

test("HTML becomes plain text, and Markdown stays", async () => {
  const { tools } = await start();
  expect(tools.read_html.description).toBe(
    "Lists bins & boxes. See the guide (https://example.com/g).\n\n- Set `limit`\n- Or not\n\nUse <name>, `<b>x</b>` and a < b.",
  );
  expect(tools.read_html.inputSchema.properties.q.description).toBe("One\ntwo");
});

test("with no tags, groups follow the paths, and can be chosen", async () => {
  const routes = ["/api/v1/bins", "/api/v1/bins/{id}/boxes", "/api/v2/{tenant}/users.json", "/api/v1/"];
  const paths = Object.fromEntries(routes.map((route) => [route, { get: {} }]));
  const groupsOf = ({ tools }) => Object.values(tools).map(({ group }) => group);
  expect(groupsOf(await imported(paths))).toEqual(["api", "bins", "bins", "users"]);
  expect(groupsOf(await imported(paths, {}, { tags: ["users"] }))).toEqual(["users"]);
});

test("a long name loses the words that say least", async () => {
  const ids = {
    deleteAdmissionregistrationV1alpha1CollectionValidatingAdmissionPolicyBinding:
      "delete_v1alpha1_collection_validating_policy_binding",
    deleteAdmissionregistrationV1alpha1CollectionMutatingAdmissionPolicyBinding:
      "delete_v1alpha1_collection_mutating_policy_binding",
    deleteAdmissionregistrationV1beta1CollectionValidatingAdmissionPolicyBinding:
      "delete_v1beta1_collection_validating_policy_binding",
    deleteAdmissionregistrationV1beta1ValidatingAdmissionPolicyBinding:
      "delete_v1beta1_validating_admission_policy_binding",
    deleteAdmissionregistrationV1beta1CollectionMutatingAdmissionPolicyBinding:
      "delete_v1beta1_collection_mutating_policy_binding",
    "packages/list-conflicting-packages-for-the-authenticated-organization":
      "packages_list_conflicting_packages_authenticated_org",
    read_warehouse_shelf_warehouses__warehouse_id__shelves__shelf_id__get: "read_warehouse_shelf",
  };
  const routeOf = (id, index) =>
    id.startsWith("read") ? "/warehouses/{warehouse_id}/shelves/{shelf_id}" : `/p${index}`;
  const paths = Object.keys(ids).map((id, index) => [routeOf(id, index), { get: { operationId: id, summary: id } }]);
  const { tools } = await imported(Object.fromEntries(paths));
  expect(
    Object.fromEntries(Object.entries(tools).map(([name, tool]) => [tool.description.slice(0, -1), name])),
  ).toEqual(ids);
});

test("numbers and booleans in quotes count, and what is no number is noted", async () => {
  const { tools } = await start();
  expect(tools.find_quoted.inputSchema).toMatchObject({
    properties: { limit: { maximum: 1000, exclusiveMinimum: 0, multipleOf: 2 }, q: { maxLength: 5 } },
    required: ["limit"],
  });
  expect(read(project.dir, "specs/api/import-notes.txt")).toMatch(/"minLength" is no number.*\n +GET \/quoted/);
});

test("credentials are settings that say how to write them, and never arguments", async () => {
  const { sent, fieldsOf } = await start({
    API_LOGIN: "token a-long-secret",
    API_X_API_KEY: "another-secret",
    API_KEY: "a-third-secret",
  });
  const { config } = parse(read(project.dir, "specs/api/settings.yaml"));
  expect(config["login?"]).toMatchObject({ secret: true, description: expect.stringContaining('Write "token" first') });
  expect(config["xApiKey?"]).toMatchObject({ secret: true, description: expect.stringContaining("From the portal") });
  expect(fieldsOf("read_guarded")).toEqual(["Idempotency-Key"]);
  expect(await sent("read_guarded")).toMatchObject({
    url: "/guarded?k=a-third-secret",
    headers: { authorization: "token a-long-secret", "x-api-key": "another-secret" },
  });
  const parameters = [{ name: "authorization", in: "header", required: true, schema: { type: "string" } }];
  const { tools } = await imported({ "/a": { get: { parameters } } });
  expect([tools.get_a.input, Object.values(tools.get_a.http.headers)]).toEqual([undefined, ["{config.authorization}"]]);
});

test("schemas that each refer to four of the others are checked to any depth", async () => {
  const count = process.env.STRESS === "full" ? 1000 : 120;
  const refer = (index) => ({ $ref: `#/components/schemas/S${index % count}` });
  const schemas = Array.from({ length: count }, (_, index) => {
    const [a, b, c, d] = [1, 7, 31, 59].map((step) => refer(index + step));
    return [
      `S${index}`,
      { properties: { n: { type: "integer" }, a, b: { type: "array", items: b }, c, d: { allOf: [d] } } },
    ];
  });
  const requestBody = { required: true, content: { "application/json": { schema: refer(0) } } };
  const components = { schemas: Object.fromEntries(schemas) };
  const { dir, notes } = await imported({ "/a": { put: { requestBody } } }, { components });
  expect(notes.join("\n")).not.toMatch(/Left out|Any value/);
  const api = await mockApi();
  const wire = await connect((await build(dir)).server, { env: { API_BASE_URL: api.url } });
  const nested = (n) => Array.from({ length: 40 }).reduce((a) => ({ a }), { b: [{ d: { n } }] });
  await wire.call("put_a", nested(1));
  expect(JSON.parse(api.last.body)).toEqual(nested(1));
  expect(errorCodeOf(await wire.call("put_a", nested("one")))).toBe("invalid-arguments");
});
