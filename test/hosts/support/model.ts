import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";

/** A model on loopback. Each request waits until the test answers it, so the test plays the model. */
export async function mockModel(api) {
  let turn = deferred();
  let waiting;
  const serve = async (request, response) => {
    const isTurn = request.method === "POST" && api.path.test(request.url.split("?")[0]);
    if (!isTurn) return void response.writeHead(404).end();
    const body = await json(request);
    const answer = (call) => {
      const reply = api.answer(call, body);
      const isStream = typeof reply === "string";
      response.writeHead(200, { "content-type": isStream ? "text/event-stream" : "application/json" });
      response.end(isStream ? reply : JSON.stringify(reply));
    };
    // Hosts also ask for titles and summaries.
    if (api.tools(body).length === 0) return answer();
    waiting = answer;
    turn.resolve(body);
  };
  const server = http.createServer((request, response) => void serve(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    request: () => turn.promise,
    answer(call) {
      turn = deferred();
      waiting?.(call);
      waiting = undefined;
    },
    close() {
      server.close().closeAllConnections();
    },
  };
}

function deferred() {
  let resolve;
  const promise = new Promise((settle) => (resolve = settle));
  return { promise, resolve };
}
