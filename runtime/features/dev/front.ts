// The runtime's transports in the process of `dev`, where they outlast every server.
import { sendJson } from "../../protocol/http/respond.js";
import type { HttpRequest, HttpResponse } from "../../protocol/http/types.js";
import { errorReply } from "../../protocol/messages.js";
import { adapt, listenHttp } from "../../transports/http/index.js";
import type { Address, Listener } from "../../transports/listener.js";
import { stdioListener } from "../../transports/stdio.js";
import { BUILD_PATH, type ResponseCall, STDIO_SESSION } from "./messages.js";
import type { Router } from "./router.js";

/** `onEnded` is called once the client has gone, and all that it sent has been taken. */
export function stdioFront(router: Router, onEnded: () => void): Listener {
  return stdioListener(router.limits, {
    // Only the server knows which requests wait for the client, so reading never stops for their number.
    waitingCount: Infinity,
    setChannel: (channel) => (router.notices = channel),
    refuse: (id, error) => errorReply(id, error),
    endInput: onEnded,
    close: onEnded,
    receive: (body) =>
      new Promise((resolve) => {
        const close = router.take({ body }, STDIO_SESSION, {
          respond: (call) => (call[0] === "write" ? router.notices!.send(call[1]) : finish()),
          fail: (json) => finish(json),
        });
        function finish(json?: string): void {
          close();
          resolve(json === undefined ? undefined : { json });
        }
      }),
  });
}

export function httpFront(router: Router, address: Address): Promise<Listener> {
  const { limits } = router;
  const forward = async (request: HttpRequest, response: HttpResponse): Promise<void> => {
    const { method, path, originalPath, query, isRouted, headers, isSecure, remoteAddress, localAddress } = request;
    const http = { method, path, originalPath, query, isRouted, headers, isSecure, remoteAddress, localAddress };
    const body = await request.readBody(limits.maxMessageBytes);
    if (response.isClosed) return;
    // An open page asks each second, and must not restart a server that keeps crashing.
    if (path === BUILD_PATH && !router.current) return response.send(204);
    const close = router.take({ http, body }, headers["mcp-session-id"], {
      respond: (call) => respond(response, call),
      fail(json) {
        if (response.status !== undefined) response.abort();
        else if (json === undefined) response.send(502);
        else sendJson(response, 502, json);
      },
    });
    response.onClose(close);
  };
  return listenHttp(
    adapt(limits, (request, response) => forward(request, response).catch(() => response.abort())),
    address,
    limits,
  );
}

/** A stream that a server takes over has its headers already. If that server refuses it, the client opens another. */
function respond(response: HttpResponse, [method, ...parameters]: ResponseCall): void {
  if (response.status === undefined || ["write", "end", "abort"].includes(method))
    Reflect.apply(response[method], response, parameters);
  else if (method === "send") response.end();
}
