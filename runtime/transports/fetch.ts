// A Web `Request` and `Response`, as the protocol sees them.
import { Interruption } from "../contract/errors.js";
import { ANONYMOUS } from "../contract/principal.js";
import { Backlog, crowdedOut, MAX_UNSENT_BYTES } from "../protocol/backlog.js";
import type { Dispatcher } from "../protocol/dispatcher.js";
import { createHandler } from "../protocol/http/handler.js";
import type { HttpOptions, HttpRequest, HttpResponse, ResponseHeaders } from "../protocol/http/types.js";

export async function fetchHandler(
  dispatcher: Dispatcher,
  options: HttpOptions,
): Promise<(request: Request) => Promise<Response>> {
  const handle = await createHandler(dispatcher, { transport: "fetch" }, options);
  const unfinished = Backlog.ofInput(dispatcher.parts.limits);
  return (request) =>
    new Promise((resolve) => void handle(adapt(request, unfinished), new WebResponse(request, resolve)));
}

function adapt(request: Request, unfinished: Backlog): HttpRequest {
  const { host, pathname, search, protocol } = new URL(request.url);
  return {
    method: request.method,
    path: pathname,
    originalPath: pathname,
    query: search,
    isRouted: true,
    headers: { host, ...Object.fromEntries(request.headers) },
    isSecure: protocol === "https:",
    remoteAddress: undefined,
    localAddress: undefined,
    principal: ANONYMOUS,
    readBody: (maxBytes) => readBody(request, maxBytes, unfinished),
  };
}

async function readBody(
  { body, bodyUsed, headers }: Request,
  maxBytes: number,
  unfinished: Backlog,
): Promise<Uint8Array | undefined> {
  if (bodyUsed) throw new TypeError("The request's body has been read already. Pass a clone of the request.");
  // A runtime may reset a connection whose body is unread, and the refusal is then lost. So a little more is read and dropped.
  const mostRead = 2 * maxBytes;
  if (Number(headers.get("content-length")) > mostRead) return undefined;
  const reader = (body as ReadableStream<Uint8Array> | null)?.getReader();
  const chunks: Uint8Array[] = [];
  let [bytes, isEvicted] = [0, false];
  const evict = (): void => {
    isEvicted = true;
    reader!.cancel().catch(() => {});
  };
  try {
    for (;;) {
      const read = await reader?.read().catch(() => Promise.reject(new Interruption("The client is gone.")));
      if (isEvicted) throw crowdedOut();
      if (!read?.value) return bytes > maxBytes ? undefined : Buffer.concat(chunks);
      bytes += read.value.length;
      if (bytes > mostRead) return undefined;
      if (bytes > maxBytes) continue;
      chunks.push(read.value);
      unfinished.hold(evict, bytes);
    }
  } finally {
    unfinished.release(evict);
  }
}

class WebResponse implements HttpResponse {
  status: number | undefined;
  isClosed = false;
  readonly #headers = new Headers();
  readonly #listeners: (() => void)[] = [];
  #stream: ReadableStreamDefaultController<Uint8Array> | undefined;

  constructor(
    private readonly request: Request,
    private readonly resolve: (response: Response) => void,
  ) {
    if (request.signal.aborted) this.abort();
    else request.signal.addEventListener("abort", this.abort);
  }

  get isCongested(): boolean {
    return (this.#stream?.desiredSize ?? 0) < 0;
  }

  setHeader(name: string, value: string | number): void {
    this.#headers.set(name, String(value));
  }

  send(status: number, headers?: ResponseHeaders, body?: string | Uint8Array): void {
    this.#begin(status, headers, this.request.method === "HEAD" ? undefined : body);
    this.#close();
  }

  stream(headers: ResponseHeaders): void {
    const source = {
      start: (controller: ReadableStreamDefaultController<Uint8Array>) => void (this.#stream = controller),
      cancel: () => this.#close(),
    };
    this.#begin(
      200,
      headers,
      new ReadableStream(source, new ByteLengthQueuingStrategy({ highWaterMark: MAX_UNSENT_BYTES })),
    );
    // Some runtimes send no headers until there is something to follow them.
    this.write(":\n\n");
  }

  write(text: string): void {
    if (!this.isClosed) this.#stream!.enqueue(new TextEncoder().encode(text));
  }

  end(): void {
    if (!this.isClosed) this.#stream?.close();
    this.#close();
  }

  readonly abort = (): void => {
    if (this.status === undefined) this.#begin(499);
    else if (!this.isClosed) this.#stream?.error(new Interruption("The response was cut."));
    this.#close();
  };

  onClose(listener: () => void): void {
    this.#listeners.push(listener);
  }

  #begin(status: number, headers: ResponseHeaders = {}, body?: string | Uint8Array | ReadableStream): void {
    for (const [name, value] of Object.entries(headers)) this.setHeader(name, value);
    this.status = status;
    this.resolve(new Response(body, { status, headers: this.#headers }));
  }

  #close(): void {
    this.isClosed = true;
    this.request.signal.removeEventListener("abort", this.abort);
    // As on a socket, whoever has just sent the reply goes on first.
    queueMicrotask(() => this.#listeners.splice(0).forEach((listener) => listener()));
  }
}
