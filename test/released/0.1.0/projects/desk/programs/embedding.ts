import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net, { type AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { type TestContext, test } from "node:test";
import { createServer, type Server } from "../generated/server.js";

type Options = Parameters<typeof createServer>[0];
type Principal = Parameters<Server["connect"]>[0]["principal"];

const message = (method: string, params: object = {}) => JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
const call = (name: string, input: object = {}) => message("tools/call", { name, arguments: input });
const post = (url: string, body: string, headers: object = {}) =>
  fetch(url, { method: "POST", body, headers: { "content-type": "application/json", ...headers } });
const resultOf = async (response: Response) => JSON.parse(await response.text()).result;

function serve(t: TestContext, options?: Options): Server {
  const server = createServer(options);
  t.after(server.stop);
  return server;
}

/** One message through `connect`. */
async function send(server: Server, text: string, principal?: Principal) {
  const sent: string[] = [];
  const connection = server.connect({ send: (json) => void sent.push(json), isCongested: () => false, principal });
  await connection.receive(Buffer.from(text));
  connection.close();
  return JSON.parse(sent.at(-1)!);
}

const listed = async (server: Server, principal?: Principal) =>
  (await send(server, message("tools/list"), principal)).result.tools as { name: string; inputSchema: object }[];
const names = async (server: Server, principal?: Principal) =>
  (await listed(server, principal)).map(({ name }) => name);

test("start listens on HTTP by default, and on TCP", async (t) => {
  const { start } = serve(t);
  const url = await start({ port: 0 });
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
  assert.deepEqual((await resultOf(await post(url, call("add-note", { title: "Milk" })))).structuredContent, {
    id: 1,
    title: "Milk",
    color: "red",
  });
  const socket = net.connect(
    Number(new URL(await start({ transport: "tcp", host: "127.0.0.1", port: 0 })).port),
    "127.0.0.1",
  );
  socket.write(`${call("list-notes")}\n`);
  assert.equal(JSON.parse((await once(socket, "data"))[0]).result.structuredContent.result.length, 1);
  socket.destroy();
});

test("stop lets a call finish, disposes of services and closes the port", async () => {
  const server = createServer({ config: { owner: "last" } });
  const url = await server.start({ port: 0 });
  let begun = () => {};
  const sent: string[] = [];
  const connection = server.connect({ send: (json) => (sent.push(json), begun()) });
  await connection.receive(
    message("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "a", version: "1" } }),
  );
  await new Promise<void>((resolve) => {
    begun = resolve;
    void connection.receive(
      message("tools/call", { name: "recount", arguments: { shelf: "a", ms: 100 }, _meta: { progressToken: 1 } }),
    );
  });
  await server.stop();
  await sleep(0);
  assert.equal(JSON.parse(sent.at(-1)!).result.structuredContent.shelf, "a");
  assert.equal(process.env.DESK_CLOSED, "last");
  await assert.rejects(fetch(url));
});

test("handleRequest serves /mcp and the page, with the guards", async (t) => {
  const { handleRequest } = serve(t, {
    token: "a-token",
    allowOrigins: ["https://app.example.com"],
    allowHosts: ["desk.example.com"],
  });
  const web = http.createServer(handleRequest).listen(0, "127.0.0.1");
  t.after(() => web.close().closeAllConnections());
  await once(web, "listening");
  const base = `http://127.0.0.1:${(web.address() as AddressInfo).port}`;
  const authorization = "Bearer a-token";
  const status = async (headers: object) => (await post(`${base}/mcp`, call("whoami"), headers)).status;
  assert.equal(await status({}), 401);
  assert.equal(await status({ authorization }), 200);
  assert.equal(await status({ authorization, origin: "https://app.example.com" }), 200);
  assert.equal(await status({ authorization, origin: "https://other.example.com" }), 403);
  assert.match(await (await fetch(base, { headers: { authorization } })).text(), /<title>Desk/);
  assert.equal((await fetch(`${base}/healthz`)).status, 200);
});

test("a peer has the scopes of its principal alone", async (t) => {
  const server = serve(t, { groups: ["admin"] });
  const admin = { id: "ada", scopes: ["desk:admin"], claims: {} };
  assert.ok((await names(server, admin)).includes("audit"));
  assert.ok(!(await names(server)).includes("audit"));
  assert.equal(JSON.parse((await send(server, call("audit"), admin)).result.content[0].text).id, "ada");
});

test("options choose and adapt the tools", async (t) => {
  assert.ok(!(await names(serve(t, { readOnly: true }))).includes("add-note"));
  assert.ok(!(await names(serve(t, { deny: ["open-world"] }))).includes("post"));
  assert.deepEqual(await names(serve(t, { search: true })), ["find_tools", "call_read_only_tool", "call_tool"]);
  const schemas = async (options: Options) =>
    JSON.stringify((await listed(serve(t, options))).map((tool) => tool.inputSchema));
  assert.match(await schemas({}), /additionalProperties/);
  assert.doesNotMatch(await schemas({ compat: "gemini" }), /additionalProperties/);
  assert.equal(
    (await send(serve(t, { confirm: true }), call("wipe-notes"))).result._meta["toolwright/error"].code,
    "cannot-ask",
  );
});

test("settings come from config and env, and a secret is masked", async (t) => {
  const env = { DESK_OWNER: "env", DESK_KEY: "a-secret-key" };
  const whoami = async (options: Options) =>
    JSON.parse((await send(serve(t, options), call("whoami"))).result.content[0].text);
  assert.deepEqual(await whoami({ env }), {
    owner: "env",
    key: "[secret]",
    groups: ["basket"],
    id: "anonymous",
    scopes: [],
  });
  assert.equal((await whoami({ env, config: { owner: "config" } })).owner, "config");
});

test("the workspace and the limits bind", async (t) => {
  const workspace = fs.mkdtempSync("workspace-");
  fs.writeFileSync(`${workspace}/a`, "text");
  const server = serve(t, { workspace, limits: { maxMessageBytes: 1000 } });
  assert.deepEqual((await send(server, call("copy", { from: "a", to: "b" }))).result.structuredContent, {
    path: "b",
    size: 11,
    names: ["a", "b"],
  });
  assert.equal(
    (await send(server, call("copy", { from: "a", to: "../b" }))).result._meta["toolwright/error"].code,
    "outside-workspace",
  );
  assert.equal((await send(server, call("add-note", { title: "x".repeat(1000) }))).error.code, -32600);
});

test("a stateless call needs a handle under requireSession", async (t) => {
  const server = serve(t, { requireSession: true });
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const stateless = async (name: string, input: object) =>
    (await send(server, message("tools/call", { name, arguments: input, _meta }))).result;
  assert.equal((await stateless("fill-basket", {})).isError, true);
  const { session } = (await stateless("open-basket", {})).structuredContent;
  assert.equal((await stateless("fill-basket", { session })).structuredContent.items, 2);
});

test("docs, metrics, rateLimit and auth bring their routes and guards", async (t) => {
  const url = await serve(t, { docs: true, metrics: true }).start({ port: 0 });
  await post(url, call("whoami"));
  assert.match(await (await fetch(new URL("/metrics", url))).text(), /^mcp_tool_calls_total\{.*whoami.* 1$/m);
  assert.match(await (await fetch(new URL("/docs", url))).text(), /add-note/);

  const limited = await serve(t, { rateLimit: { requests: 1, seconds: 3600 } }).start({ port: 0 });
  assert.deepEqual(
    [(await post(limited, call("whoami"))).status, (await post(limited, call("whoami"))).status],
    [200, 429],
  );

  const auth = { issuer: new URL(url).origin, audience: "https://desk.example.com/mcp" };
  const guarded = await serve(t, { auth }).start({ port: 0 });
  assert.equal((await post(guarded, call("whoami"))).status, 401);
  const metadata = JSON.parse(await (await fetch(new URL("/.well-known/oauth-protected-resource", guarded))).text());
  assert.deepEqual(metadata.authorization_servers, [auth.issuer]);
});
