import { once } from "node:events";
import http from "node:http";
import { buffer } from "node:stream/consumers";
import { forThisTest } from "./server.js";

/** An HTTP server on a free loopback port that records its requests. `answer` may be replaced at any time. */
export async function mockApi(answer = (_request, response) => sendJson(response, {})) {
  const api = { requests: [], answer };
  const record = async (request, response) => {
    const { method, url, headers } = request;
    const bytes = await buffer(request);
    api.last = { method, url, headers, bytes, body: bytes.toString() };
    api.requests.push(api.last);
    api.answer(api.last, response);
  };
  api.server = http.createServer((request, response) => void record(request, response));
  await once(api.server.listen(0, "127.0.0.1"), "listening");
  api.url = `http://127.0.0.1:${api.server.address().port}`;
  api.close = () => api.server.close().closeAllConnections();
  return forThisTest(api);
}

export function sendJson(response, value, status = 200, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));
}
