// The way to one HTTP server behind `dev`. A request keeps its Host, Origin and token, so that server's guards judge it.
import http, { type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import readline from "node:readline";
import url from "node:url";
import { Child, type Launch } from "./child.js";
import type { Link } from "./servers.js";
import { say } from "./watch.js";

const TETHER = url.fileURLToPath(new URL("tether.js", import.meta.url));
/** They describe one hop, or a body that may be rewritten. */
const OF_ONE_HOP = new Set(["connection", "keep-alive", "transfer-encoding", "upgrade", "expect", "content-length"]);
/** Windows cannot connect to the address that stands for all. */
const LOOPBACK_OF = new Map([
  ["0.0.0.0", "127.0.0.1"],
  ["::", "::1"],
]);

export interface Outgoing {
  method?: string;
  path?: string;
  headers: IncomingHttpHeaders;
  body?: Buffer | string;
}

export class HttpLink implements Link {
  readonly child: Child;
  readonly ready: Promise<{ host: string; port: string }>;

  constructor({ program, flags, env }: Launch) {
    this.child = new Child([TETHER, program, ...flags], env);
    const { stdout, stderr } = this.child.process;
    stdout.on("data", (chunk: Buffer) => process.stderr.write(chunk));
    const listening = new Promise<{ host: string; port: string }>((resolve) => {
      let address: string | undefined;
      // The server's own address is of no use to anyone else, so its announcement is left out.
      readline.createInterface({ input: stderr }).on("line", (line) => {
        const found = address ? null : / is listening on (http:\/\/\[?(.+?)\]?:(\d+))\/mcp$/.exec(line);
        address ??= found?.[1];
        if (found) resolve({ host: LOOPBACK_OF.get(found[2]!) ?? found[2]!, port: found[3]! });
        else if (!line.startsWith("Add it to a client: ") || !line.includes(address ?? "")) say(line);
      });
    });
    this.ready = this.child.until(listening);
  }

  /** Resolves once the reply's headers have come. */
  async send({ method, path, headers, body }: Outgoing, signal?: AbortSignal): Promise<IncomingMessage> {
    const length = body === undefined ? {} : { "content-length": Buffer.byteLength(body) };
    const options = { ...(await this.ready), method, path, headers: { ...endToEnd(headers), ...length }, signal };
    return new Promise((resolve, reject) => {
      http
        .request({ ...options, agent: false, setHost: false }, resolve)
        .on("error", reject)
        .end(body);
    });
  }
}

export function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !OF_ONE_HOP.has(name)));
}

export function isEventStream({ headers }: IncomingMessage): boolean {
  return headers["content-type"] === "text/event-stream";
}

/** A stream's events, with each one's data passed through `change`. An event whose data becomes undefined is left out. */
export async function* changeEvents(
  stream: IncomingMessage,
  change: (json: string) => string | undefined,
): AsyncGenerator<string> {
  let unread = "";
  for await (const text of stream.setEncoding("utf8")) {
    const events = (unread + (text as string)).split("\n\n");
    unread = events.pop()!;
    for (const event of events) {
      const [, before, data, after] = /^((?:[^\n]*\n)*?data: )([^\n]+)(.*)$/s.exec(event) ?? [];
      const changed = data && change(data);
      if (data === undefined) yield `${event}\n\n`;
      else if (changed !== undefined) yield `${before}${changed}${after}\n\n`;
    }
  }
}
