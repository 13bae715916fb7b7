// The least that a server can do and still check a call: its size, envelope, headers, arguments and result, with an
// AbortController to cancel it by. It is no conforming server. With --unchecked, only the two validators are left.
import catalog from "../project/generated/catalog.json" with { type: "json" };
import { validators } from "./validators.mjs";
import { add, answer, isHttp, listenOnLoopback, order } from "./common.mjs";

const MAX_BYTES = 16 * 1024 * 1024;
const VERSION = "2026-07-28";
const isChecked = !process.argv.includes("--unchecked");
const checks = {};
const running = new Set();

async function reply(text, headers) {
  const { jsonrpc, id, method, params } = JSON.parse(text);
  const isSound = () =>
    text.length <= MAX_BYTES &&
    jsonrpc === "2.0" &&
    params._meta["io.modelcontextprotocol/protocolVersion"] === VERSION &&
    (!headers ||
      (headers.host.startsWith("127.0.0.1:") &&
        headers.origin === undefined &&
        headers["mcp-protocol-version"] === VERSION &&
        headers["mcp-method"] === method &&
        headers["mcp-name"] === params.name));
  if (isChecked && !isSound()) throw new Error("A bad request.");
  if (method === "tools/list") return JSON.stringify({ jsonrpc, id, result: { tools: catalog.tools } });
  const { input, output } = (checks[params.name] ??= (await validators[params.name]()).default);
  const controller = isChecked ? new AbortController() : undefined;
  running.add(controller);
  const data = input(params.arguments) && (await { add, order }[params.name](params.arguments, controller?.signal));
  running.delete(controller);
  if (!output(data)) throw new Error("A bad call.");
  return JSON.stringify({ jsonrpc, id, result: { ...answer(data), resultType: "complete" } });
}

if (isHttp) {
  void listenOnLoopback((request, response) => {
    let body = "";
    const send = (json) =>
      response
        .writeHead(200, { "content-type": "application/json", "content-length": Buffer.byteLength(json) })
        .end(json);
    request.setEncoding("utf8").on("data", (text) => (body += text));
    request.on("end", () => void reply(body, request.headers).then(send));
  });
} else {
  let unread = "";
  process.stdin.setEncoding("utf8").on("data", (text) => {
    const lines = (unread + text).split("\n");
    unread = lines.pop();
    void Promise.all(lines.map((line) => reply(line))).then(
      (replies) => replies.length > 0 && process.stdout.write(`${replies.join("\n")}\n`),
    );
  });
}
