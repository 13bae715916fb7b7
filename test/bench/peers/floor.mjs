// The least that a server can do: parse a request, call the tool, and write its answer. It checks nothing,
// and reads HTTP straight from the socket. With --node-http it uses Node's server, as every framework does.
import fs from "node:fs";
import catalog from "../project/generated/catalog.json" with { type: "json" };
import { add, answer, isHttp, listenOnLoopback, order } from "./common.mjs";

const TOOLS = { add, order };

function reply(text) {
  const { id, method, params } = JSON.parse(text);
  const result = method === "tools/list" ? { tools: catalog.tools } : answer(TOOLS[params.name](params.arguments));
  return JSON.stringify({ jsonrpc: "2.0", id, result });
}

const waiting = [];

/** Requests that arrive together are answered together, which is faster than one by one. */
function replySoon(text, send) {
  if (waiting.push({ text, send }) > 1) return;
  setImmediate(() => {
    const batch = waiting.splice(0);
    batch.map((each) => reply(each.text)).forEach((json, i) => batch[i].send(json));
  });
}

function onSocket(socket) {
  let unread = "";
  socket.on("error", () => {});
  socket.setEncoding("latin1").on("data", (text) => {
    unread += text;
    // The benchmark sends one request at a time, with its length last.
    const start = unread.indexOf("\r\n\r\n") + 4;
    if (start < 4 || unread.length < start + Number.parseInt(unread.slice(unread.lastIndexOf(" ", start)))) return;
    replySoon(unread.slice(start), (json) =>
      socket.write(
        `HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: ${json.length}\r\n\r\n${json}`,
      ),
    );
    unread = "";
  });
}

function onRequest(request, response) {
  let body = "";
  request.setEncoding("utf8").on("data", (text) => (body += text));
  request.on("end", () =>
    replySoon(body, (json) =>
      response.writeHead(200, { "content-type": "application/json", "content-length": json.length }).end(json),
    ),
  );
}

function onStdio() {
  const buffer = Buffer.allocUnsafe(1 << 16);
  for (let unread = "", length; (length = fs.readSync(0, buffer)) > 0; ) {
    const lines = (unread + buffer.latin1Slice(0, length)).split("\n");
    unread = lines.pop();
    // In small batches, so that the client works meanwhile.
    for (let i = 0; i < lines.length; i += 16)
      fs.writeSync(
        1,
        `${lines
          .slice(i, i + 16)
          .map(reply)
          .join("\n")}\n`,
      );
  }
}

if (!isHttp) onStdio();
else if (process.argv.includes("--node-http")) void listenOnLoopback(onRequest);
else {
  void import("node:net").then(({ createServer }) => {
    const server = createServer({ noDelay: true }, onSocket);
    return server.listen(0, "127.0.0.1", () =>
      console.error(`listening on http://127.0.0.1:${server.address().port}/mcp`),
    );
  });
}
