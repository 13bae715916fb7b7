import type { RequestListener } from "node:http";
import type { Socket } from "node:net";

const MOST_QUEUED = 128;

/**
 * Serves the requests of one connection in turn. Node would run them all at once and keep their replies, and when the
 * client leaves, it tells only the first.
 */
export function inTurn(handle: RequestListener): RequestListener {
  const queued = new WeakMap<Socket, number>();
  return (request, response) => {
    if (response.socket) return handle(request, response);
    const { socket } = request;
    const count = (queued.get(socket) ?? 0) + 1;
    queued.set(socket, count);
    if (count > MOST_QUEUED) return void socket.destroy();
    response.once("socket", () => {
      queued.set(socket, queued.get(socket)! - 1);
      process.nextTick(() => socket.destroyed || handle(request, response));
    });
  };
}
