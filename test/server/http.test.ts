import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { forThisTest, listen } from "../support/server.js";
import { dial, STATELESS, statelessMeta } from "../support/wire.js";
import { useSampler } from "./sampler.js";

const sampler = useSampler();
const start = async (args, options) => forThisTest(await listen(sampler.server, "http", args, options));
const LIST = { jsonrpc: "2.0", id: 1, method: "tools/list" };

/** Unlike `fetch`, this sends any header and path as given. */
async function send({ url }, { method = "POST", path = "/mcp", headers, body = LIST } = {}) {
  const request = http.request(url, { method, path, headers: { "content-type": "application/json", ...headers } });
  const [response] = await once(request.end(method === "POST" ? JSON.stringify(body) : undefined), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

test("a bare POST gets plain JSON, on loopback", async () => {
  const server = await start();
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
  const { status, headers, body } = await send(server);
  expect([status, headers["content-type"]]).toEqual([200, "application/json"]);
  expect(JSON.parse(body).result.tools[0].name).toBe("add");
});

describe("guards", () => {
  test("refuse a foreign origin, a foreign host and a body that is not JSON", async () => {
    const server = await start();
    const statusWith = async (headers) => (await send(server, { headers })).status;
    expect(await statusWith({ origin: "http://localhost:5173" })).toBe(200);
    for (const origin of ["https://example.com", "null", "http://localhost.example.com"])
      expect(await statusWith({ origin })).toBe(403);
    expect(await statusWith({ host: "example.com" })).toBe(403);
    expect(await statusWith({ "content-type": "text/plain" })).toBe(415);
  });

  test("--allow-origin admits an origin, with CORS", async () => {
    const server = await start(["--allow-origin", "https://app.example.com", "--token", "sesame"]);
    const headers = { origin: "https://app.example.com", "access-control-request-headers": "authorization" };
    expect(await send(server, { method: "OPTIONS", headers })).toMatchObject({
      status: 204,
      headers: { "access-control-allow-origin": headers.origin, "access-control-allow-headers": "authorization" },
    });
    expect((await send(server, { method: "OPTIONS", headers: { origin: "https://example.com" } })).status).toBe(403);
  });

  test("a token is needed on every route", async () => {
    const server = await start([], { env: { MCP_TOKEN: "sesame" } });
    expect(await send(server)).toMatchObject({ status: 401, headers: { "www-authenticate": "Bearer" } });
    expect((await send(server, { headers: { authorization: "Bearer sesam" } })).status).toBe(401);
    expect((await send(server, { method: "GET", path: "/" })).status).toBe(401);
    expect((await send(server, { headers: { authorization: "Bearer sesame" } })).status).toBe(200);
  });

  test("a generated token is printed on stderr", async () => {
    const server = await start(["--token", "generate"]);
    const [, token] = /Token: (\w{32})/.exec(server.stderr);
    expect((await send(server, { headers: { authorization: `Bearer ${token}` } })).status).toBe(200);
  });

  test("too many requests at once get 503", async () => {
    const server = await start(["--max-requests", "1"]);
    void (await dial(server.url, { revision: STATELESS })).send("tools/call", {
      name: "wait",
      arguments: { ms: 600_000 },
    });
    await expect.poll(() => server.stderr).toContain("waiting");
    expect(await send(server)).toMatchObject({ status: 503, headers: { "retry-after": "1" } });
  });
});

test("a request that names 2026-07-28 is held to its headers", async () => {
  const server = await start();
  const body = { ...LIST, params: { _meta: statelessMeta() } };
  const outcome = async (request) => {
    const response = await send(server, request);
    return [response.status, JSON.parse(response.body).error?.code];
  };
  const headers = { "mcp-protocol-version": STATELESS, "mcp-method": "tools/list" };
  expect(await outcome({ body, headers })).toEqual([200, undefined]);
  expect(await outcome({ body })).toEqual([400, -32020]);
  expect(await outcome({ body, headers: { ...headers, "mcp-method": "tools/call" } })).toEqual([400, -32020]);
  expect(await outcome({ headers })).toEqual([400, -32602]);
  expect(await outcome({ headers: { "mcp-protocol-version": "2031-01-01" } })).toEqual([400, -32022]);
});

test("DELETE ends an older revision's session", async () => {
  const server = await start();
  const wire = await dial(server.url);
  await wire.call("count");
  expect((await send(server, { method: "DELETE", headers: wire.headers })).status).toBe(200);
  await expect.poll(() => server.stderr).toContain("session cleaned up");
  expect((await send(server, { headers: wire.headers })).status).toBe(404);
});

test("server.static serves its folder and nothing else", async () => {
  const server = await start();
  const get = (path) => send(server, { method: "GET", path });
  expect(await get("/")).toMatchObject({
    body: expect.stringContaining("front page"),
    headers: { "content-type": "text/html; charset=utf-8" },
  });
  expect((await get("/style.css?v=2")).headers["content-type"]).toContain("text/css");
  expect((await get("/sub")).headers.location).toBe("/sub/");
  for (const path of ["/../specs/server.yaml", "/%2e%2e/specs/server.yaml", "/%", "/constructor"])
    expect((await get(path)).status).toBe(404);
});
