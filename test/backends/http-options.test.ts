// replyHeaders, crossOriginRedirects, optionalBody and allowReserved, in a spec that a person wrote.
import { beforeAll, expect, test } from "vitest";
import { mockApi, sendJson } from "../support/mock-api.js";
import { build } from "../support/project.js";
import { connect, errorCodeOf, textOf } from "../support/wire.js";

const KEY = "a-long-secret-key";
const SPEC = `
config:
  baseUrl: string
  key: { type: string, secret: true, env: TEST_KEY }
x-read: &read { description: Read., hints: [read-only] }
x-paged: &paged { url: "{config.baseUrl}", query: { key: "{config.key}" }, replyHeaders: [Link, X-Total-Count] }
x-signed: &signed { url: "{config.baseUrl}", headers: { X-Key: "{config.key}" }, crossOriginRedirects: true }
tools:
  list: { <<: *read, http: *paged }
  picked: { <<: *read, output: "integer[]", http: { <<: *paged, pick: /items } }
  note: { <<: *read, output: string, http: *paged }
  download: { <<: *read, http: *signed }
  export:
    description: Export.
    hints: [additive]
    input: { format?: string }
    http: { <<: *signed, form: { format: { value: "{format}", allowReserved: true } }, optionalBody: true }
`;

let project;
beforeAll(async () => void (project = await build({ "specs/api.yaml": SPEC })));

async function start() {
  const api = await mockApi();
  const wire = await connect(project.server, { args: ["--set", `baseUrl=${api.url}`], env: { TEST_KEY: KEY } });
  return { api, wire };
}

test("replyHeaders gives { body, headers }, with the named headers that came", async () => {
  const { api, wire } = await start();
  const link = ['<https://a.example/?page=2>; rel="next"', '<https://a.example/?page=9>; rel="last"'];
  api.answer = (_, response) => sendJson(response, { items: [1] }, 200, { link, "set-cookie": "a=1" });
  expect(await wire.data("list")).toEqual({ body: { items: [1] }, headers: { Link: link.join(", ") } });
  expect(await wire.data("picked")).toEqual({ body: [1], headers: { Link: link.join(", ") } });
  const { tools } = await wire.request("tools/list");
  expect(tools.find(({ name }) => name === "picked").outputSchema).toMatchObject({
    properties: { body: { type: "array" }, headers: { properties: { "X-Total-Count": { type: "string" } } } },
  });

  api.answer = (_, response) => response.writeHead(204, { "x-total-count": "0" }).end();
  expect(await wire.data("list")).toEqual({ body: null, headers: { "X-Total-Count": "0" } });
  api.answer = (_, response) => response.writeHead(200, { "content-type": "text/csv" }).end("a,b");
  for (const name of ["list", "note"]) expect(await wire.data(name)).toEqual({ body: "a,b", headers: {} });
  api.answer = (_, response) => response.writeHead(200, { "content-type": "image/png" }).end("PNG");
  const { content, structuredContent } = await wire.call("list");
  expect([content.at(-1).type, structuredContent]).toEqual(["image", { body: "3 bytes of image/png", headers: {} }]);
});

test("a key that a header repeats is masked", async () => {
  const { api, wire } = await start();
  api.answer = ({ url }, response) => sendJson(response, [], 200, { link: `<${url}&page=2>` });
  const result = JSON.stringify(await wire.call("list"));
  expect(result).toContain("page=2");
  expect(result).not.toContain(KEY);
});

test("crossOriginRedirects follows only to a download that carries no credential", async () => {
  const { api, wire } = await start();
  const store = await mockApi((_, response) => response.end("the file"));
  const redirect = (status, query = "") =>
    (api.answer = (_, response) => response.writeHead(status, { location: `${store.url}/f${query}` }).end());
  redirect(307);
  expect(errorCodeOf(await wire.call("export", { format: "csv" }))).toBe("redirected");
  redirect(302, `?key=${KEY}`);
  expect(errorCodeOf(await wire.call("download"))).toBe("redirected");
  expect(store.requests).toEqual([]);
  redirect(303);
  expect(textOf(await wire.call("export", { format: "csv" }))).toBe("the file");
  expect([store.last.method, store.last.body, store.last.headers["x-key"]]).toEqual(["GET", "", undefined]);
});

test("an optional form is sent only with an argument, and may keep reserved characters", async () => {
  const { api, wire } = await start();
  await wire.call("export", { format: "text/csv&x" });
  await wire.call("export");
  expect(api.requests.map(({ body, headers }) => [body, headers["content-type"]])).toEqual([
    ["format=text/csv%26x", "application/x-www-form-urlencoded"],
    ["", undefined],
  ]);
});
