import zlib from "node:zlib";
import { beforeAll, expect, test } from "vitest";
import { mockApi, sendJson } from "../support/mock-api.js";
import { build, makeFolder, typeErrors } from "../support/project.js";
import { connect, errorCodeOf, textOf } from "../support/wire.js";

const TOKEN = "t0ken/with+marks";
const SPEC = `
config:
  baseUrl: string
  token: { type: string, secret: true, env: TEST_TOKEN }
x-read: &read { description: Read., hints: [read-only] }
x-write: &write { description: Write., hints: [additive] }
tools:
  put:
    description: Put.
    hints: [destructive, idempotent]
    input: { code: string, size?: "string[]", note?: string, qty?: integer | null, unused?: string }
    http:
      method: PUT
      url: "{config.baseUrl}/bins/{code}"
      query: { size: "{size}", v: 1.10 }
      headers: { Authorization: "Bearer {config.token}", X-Note: "{note}" }
      body: { qty: "{qty}", label: "bin {code}", query: "{ bins { id } }", kept: { literal: "{code}" } }
  get:
    <<: *read
    timeout: 8
    input: { path: string }
    http: { url: "{config.baseUrl}/{+path}", headers: { X-Own: mine }, maxBytes: 100 }
  filter: { <<: *read, input: { by: object }, http: { url: "{config.baseUrl}?v=1", query: { tenant: ours, by: "{by}" } } }
  post: { <<: *write, http: { url: "{config.baseUrl}/jobs", body: [] } }
  pick: { <<: *read, output: "integer[]", http: { url: "{config.baseUrl}", pick: /a~1b/items } }
  basic: { <<: *read, http: { url: "{config.baseUrl}", basicAuth: { user: desk, password: "{config.token}" } } }
  styles:
    <<: *read
    input: { v: any }
    http:
      url: "{config.baseUrl}/{v}?q={v}"
      path: { v: { style: matrix, explode: true, name: m } }
      query:
        c: { value: "{v}", explode: false }
        p: { value: "{v}", style: pipeDelimited }
        d: { value: "{v}", style: deepObject }
      cookies: { k: "{v}" }
  form: { <<: *write, input: { a: string }, http: { url: "{config.baseUrl}", form: { a: "{a}", b: [1, 2] } } }
  upload:
    <<: *write
    input: { files: { type: "string[]", path: read }, meta: object }
    http: { url: "{config.baseUrl}", multipart: { doc: "{files}", meta: "{meta}", plain: text } }
  raw: { <<: *write, input: { file: { path: read } }, http: { url: "{config.baseUrl}", file: "{file}" } }
`;

let project;
beforeAll(async () => void (project = await build({ "specs/api.yaml": SPEC })));

async function start({ args = [], env } = {}) {
  const api = await mockApi();
  const options = { args: ["--set", `baseUrl=${api.url}/v1/`, ...args], env: { TEST_TOKEN: TOKEN, ...env } };
  return { api, wire: await connect(project.server, options) };
}

test("a request holds what the spec names, each value encoded for its place", async () => {
  const { api, wire } = await start();
  await wire.call("put", { code: "../a b?c#d", size: ["s", "x&l"], note: "é", qty: 3, unused: "x" });
  expect(api.last.url).toBe("/v1/bins/..%2Fa%20b%3Fc%23d?size=s&size=x%26l&v=1.10");
  expect(JSON.parse(api.last.body)).toEqual({
    qty: 3,
    label: "bin ../a b?c#d",
    query: "{ bins { id } }",
    kept: "{code}",
  });
  const { host: _host, connection: _connection, "content-length": _length, ...headers } = api.last.headers;
  expect(headers).toEqual({
    "user-agent": "mcp-server/0.0.0",
    authorization: `Bearer ${TOKEN}`,
    "x-note": Buffer.from("é").toString("latin1"),
    "content-type": "application/json",
  });
  await wire.call("put", { code: "\ud800", qty: null });
  expect([api.last.url, api.last.headers["x-note"], JSON.parse(api.last.body).qty]).toEqual([
    "/v1/bins/%EF%BF%BD?v=1.10",
    undefined,
    null,
  ]);
  await wire.call("get", { path: "a b/%2e%2e/c\\d" });
  expect(api.last.url).toBe("/v1/a%20b/%252e%252e/c%5Cd");
  expect(typeErrors(project.dir)).toBe("");
});

test("an argument cannot climb the path, empty it or add a header", async () => {
  const { api, wire } = await start();
  const calls = [
    ["put", { code: ".." }],
    ["put", { code: "" }],
    ["get", { path: "a/../b" }],
    ["get", { path: "./b" }],
    ["get", { path: "" }],
    ["filter", { by: { tenant: "theirs" } }],
    ["filter", { by: { v: 2 } }],
    ["put", { code: "a", note: "x\r\nEvil: 1" }],
  ];
  for (const [name, input] of calls) expect(errorCodeOf(await wire.call(name, input))).toBe("invalid-arguments");
  expect(api.requests).toEqual([]);
});

test("styles, forms and files", async () => {
  const { api, wire } = await start({ args: ["--workspace", makeFolder({ 'a"b.png': "PNG", "c.txt": "text" })] });
  await wire.call("styles", { v: ["s", "x,l"] });
  expect(api.last.url).toBe(
    "/v1/;m=s;m=x%2Cl?q=%5B%22s%22%2C%22x%2Cl%22%5D&c=s,x%2Cl&p=s%7Cx%2Cl&d%5B%5D=s&d%5B%5D=x%2Cl",
  );
  await wire.call("styles", { v: { w: "2; x=y" } });
  expect(decodeURIComponent(api.last.url)).toBe('/v1/;w=2; x=y?q={"w":"2; x=y"}&c=w,2; x=y&p=w|2; x=y&d[w]=2; x=y');
  expect(api.last.headers.cookie).toBe("w=2%3B%20x=y");
  await wire.call("form", { a: "1&2" });
  expect([api.last.method, api.last.body]).toEqual(["POST", "a=1%262&b=1&b=2"]);
  await wire.call("upload", { files: ['a"b.png', "c.txt"], meta: { n: 1 } });
  const form = await new Response(api.last.bytes, { headers: api.last.headers }).formData();
  const files = await Promise.all(form.getAll("doc").map(async (file) => [file.name, file.type, await file.text()]));
  expect(files).toEqual([
    ['a"b.png', "image/png", "PNG"],
    ["c.txt", "text/plain", "text"],
  ]);
  expect([form.get("meta"), form.get("plain")]).toEqual(['{"n":1}', "text"]);
  await wire.call("raw", { file: "c.txt" });
  expect([api.last.body, api.last.headers["content-type"]]).toEqual(["text", "text/plain"]);
});

test("replies become data, text, images and resources, within their bound", async () => {
  const { api, wire } = await start();
  const reply = async (type, body, headers) => {
    api.answer = (_, response) => response.writeHead(200, { "content-type": type, ...headers }).end(body);
    return wire.call("get", { path: "x" });
  };
  const bytes = Buffer.from([137, 0, 1]);
  expect((await reply("image/png", bytes)).content).toEqual([{ type: "image", mimeType: "image/png", data: "iQAB" }]);
  expect((await reply("application/zip", bytes)).content[1].resource.blob).toBe("iQAB");
  expect(textOf(await reply("text/plain; charset=latin1", Buffer.from([233])))).toBe("é");
  expect(textOf(await reply("application/json", '{ "id": 9007199254740993 }'))).toBe('{"id":"9007199254740993"}');
  expect(textOf(await reply("application/json", ""))).toBe("200 OK");
  const bomb = await reply("text/plain", zlib.gzipSync("x".repeat(1e7)), { "content-encoding": "gzip" });
  expect(textOf(bomb)).toMatch(/^x{100}\n\[Cut after 100 bytes/);
  expect(errorCodeOf(await reply("image/png", Buffer.alloc(101)))).toBe("too-large");
  api.answer = (_, response) => response.write("y".repeat(200));
  expect(textOf(await wire.call("get", { path: "endless" }))).toContain("[Cut after");

  api.answer = (_, response) => sendJson(response, { "a/b": { items: [1] } });
  expect(await wire.data("pick")).toEqual({ result: [1] });
  api.answer = (_, response) => sendJson(response, { "a/b": { rows: [] } });
  expect(textOf(await wire.call("pick"))).toContain('nothing at /a~1b/items. Where "items" should be, it has: rows.');
});

test("a failure has the status and the start of the body, with no secret", async () => {
  const { api, wire } = await start();
  api.answer = ({ headers }, response) =>
    response.writeHead(403).end(`${headers.authorization} ${"x".repeat(1968)}${TOKEN}`);
  const failed = await wire.call("put", { code: "a" });
  expect(textOf(failed)).toMatch(
    /^PUT http:\S+\/v1\/bins\/a answered 403 Forbidden\.\nBearer \[secret\] x+\[secret\]\n/,
  );
  expect(failed._meta["toolwright/error"]).toEqual({ code: "http-failed", data: { status: 403 } });
  expect(textOf(await wire.call("basic"))).toContain("Basic [secret]");
  expect(atob(api.last.headers.authorization.slice(6))).toBe(`desk:${TOKEN}`);
});

test("credentials follow a redirect only within their origin", async () => {
  const { api, wire } = await start();
  const other = await mockApi();
  let location = "/moved";
  api.answer = ({ url }, response) =>
    url === "/moved" ? sendJson(response, "here") : response.writeHead(307, { location }).end();
  expect(textOf(await wire.call("put", { code: "a", qty: 1 }))).toBe("here");
  expect(api.last).toMatchObject({
    method: "PUT",
    body: api.requests[0].body,
    headers: { authorization: `Bearer ${TOKEN}` },
  });
  location = other.url;
  expect(errorCodeOf(await wire.call("put", { code: "a" }))).toBe("redirected");
  expect(other.requests).toEqual([]);
  await wire.call("get", { path: "a" });
  expect(other.requests.map(({ headers }) => headers["x-own"])).toEqual([undefined]);
  location = "/round";
  expect(textOf(await wire.call("get", { path: "a" }))).toContain("after 5 other redirects");
});

test("only calls that are safe to repeat are retried, and inside their deadline", async () => {
  const { api, wire } = await start();
  const attempts = async (name, input, answers) => {
    api.requests.length = 0;
    api.answer = (_, response) => (answers.shift() ?? (() => sendJson(response, "done")))(response);
    return [errorCodeOf(await wire.call(name, input)), api.requests.length];
  };
  const busy = (after) => (response) => sendJson(response, {}, 503, after && { "retry-after": after });
  const hangUp = (response) => response.destroy();
  expect(await attempts("put", { code: "a" }, [busy(), hangUp])).toEqual([undefined, 3]);
  expect(await attempts("get", { path: "a" }, Array(9).fill(busy()))).toEqual(["http-failed", 4]);
  expect(await attempts("get", { path: "a" }, [busy("1")])).toEqual([undefined, 2]);
  expect(await attempts("get", { path: "a" }, [busy("60")])).toEqual(["http-failed", 1]);
  expect(await attempts("post", {}, [busy()])).toEqual(["http-failed", 1]);
  expect(await attempts("post", {}, [hangUp])).toEqual(["unreachable", 1]);
});

test("the proxy variables apply", async () => {
  const proxy = await mockApi();
  const { api, wire } = await start({ env: { http_proxy: proxy.url, no_proxy: "", NO_PROXY: "" } });
  await wire.call("get", { path: "a" });
  expect([proxy.last.url, api.requests.length]).toEqual([`${api.url}/v1/a`, 0]);

  const exempt = await start({ env: { http_proxy: proxy.url, no_proxy: "127.0.0.1" } });
  await exempt.wire.call("get", { path: "a" });
  expect([proxy.requests.length, exempt.api.requests.length]).toEqual([1, 1]);

  const tunnels = [];
  proxy.server.on("connect", (request, socket) =>
    socket.end("HTTP/1.1 403 No\r\n\r\n", () => tunnels.push(request.url)),
  );
  const secure = await start({
    args: ["--set", `baseUrl=${api.url.replace("http", "https")}`],
    env: { https_proxy: proxy.url, no_proxy: "", NO_PROXY: "" },
  });
  expect(textOf(await secure.wire.call("post"))).toContain("403");
  expect(tunnels).toEqual([new URL(api.url).host]);
});
