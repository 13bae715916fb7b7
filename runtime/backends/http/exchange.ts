// One request and its reply.
import http, { type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import { pipeline, type Readable, type Transform } from "node:stream";
import zlib from "node:zlib";
import { proxyAgentFor } from "../../system/proxy.js";
import { type BoundedOutput, outputFor } from "../bounded-output.js";
import type { HttpRequest } from "./request.js";

const DECODERS: Record<string, (() => Transform) | undefined> = {
  gzip: zlib.createUnzip,
  deflate: zlib.createUnzip,
  br: zlib.createBrotliDecompress,
};

export interface HttpReply {
  request: HttpRequest;
  status: number;
  reason: string;
  headers: IncomingHttpHeaders;
  body: BoundedOutput;
}

export async function exchange(request: HttpRequest, signal: AbortSignal, maxBytes?: number): Promise<HttpReply> {
  const { method, url, body } = request;
  const client = url.protocol === "https:" ? (await import("node:https")).default : http;
  const agent = await proxyAgentFor(url);
  // Node would send the body of a DELETE with no length.
  const headers = body ? { ...request.headers, "content-length": body.length } : request.headers;
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    client.request(url, { method, headers, agent, signal }, resolve).on("error", reject).end(body);
  });
  const output = outputFor(response.headers["content-type"], maxBytes);
  for await (const chunk of decoded(response, method)) if (!output.add(chunk as Buffer)) break;
  const { statusCode: status = 0, statusMessage: reason = "" } = response;
  return { request, status, reason, headers: response.headers, body: output };
}

/** Some servers compress unasked. The limit applies to what comes out. */
function decoded(response: IncomingMessage, method: string): Readable {
  const isEmpty = method === "HEAD" || response.statusCode === 204 || response.headers["content-length"] === "0";
  const encoding = response.headers["content-encoding"]?.toLowerCase() ?? "";
  const decoder = !isEmpty && Object.hasOwn(DECODERS, encoding) ? DECODERS[encoding] : undefined;
  return decoder ? pipeline(response, decoder(), () => {}) : response;
}
