import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { forThisTest } from "./server.js";

/** A forward proxy to loopback ports, which records each host that it is asked for. `env` makes a server use it. */
export async function startProxy() {
  const hosts = [];
  const server = http.createServer((request, response) => {
    const { host, port, pathname, search } = new URL(request.url);
    hosts.push(host);
    const options = {
      host: "127.0.0.1",
      port,
      path: pathname + search,
      method: request.method,
      headers: request.headers,
    };
    const forwarded = http.request(options, (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)));
    request.pipe(forwarded.on("error", () => response.destroy()));
  });
  server.on("connect", ({ url }, near) => {
    hosts.push(url);
    const far = net.connect(Number(url.split(":")[1]), "127.0.0.1", () => near.write("HTTP/1.1 200 OK\r\n\r\n"));
    near
      .on("error", () => far.destroy())
      .pipe(far.on("error", () => near.destroy()))
      .pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const env = { http_proxy: `http://127.0.0.1:${server.address().port}`, no_proxy: "", NO_PROXY: "" };
  return forThisTest({ hosts, env, close: () => server.close().closeAllConnections() });
}
