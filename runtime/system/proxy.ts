// Outgoing requests follow HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY.
import type { Agent, IncomingMessage } from "node:http";
import { Readable } from "node:stream";

export async function proxyAgentFor(url: URL): Promise<Agent | undefined> {
  const proxy = (await import("proxy-from-env")).getProxyForUrl(url.href);
  if (!proxy) return undefined;
  if (!/^https?:\/\//i.test(proxy) || !URL.canParse(proxy))
    throw new Error("the proxy variable holds no http:// or https:// URL");
  return url.protocol === "https:"
    ? new (await import("https-proxy-agent")).HttpsProxyAgent(proxy)
    : new (await import("http-proxy-agent")).HttpProxyAgent(proxy);
}

/** As `fetch`, which takes no agent. It follows no redirect. */
export async function fetchThroughProxy(address: string | URL, init?: RequestInit): Promise<Response> {
  const url = new URL(address);
  const agent = await proxyAgentFor(url);
  if (!agent) return fetch(url, { ...init, redirect: "manual" });
  const request = new Request(url, init);
  const body = request.body ? Buffer.from(await request.arrayBuffer()) : undefined;
  const client = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  const options = {
    agent,
    method: request.method,
    headers: Object.fromEntries(request.headers),
    signal: init?.signal ?? undefined,
  };
  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    client.request(url, options, resolve).on("error", reject).end(body);
  });
  const { statusCode: status = 502, headersDistinct } = reply;
  const headers = Object.entries(headersDistinct).map(([name, values = []]): [string, string] => [
    name,
    values.join(", "),
  ]);
  if ([204, 205, 304].includes(status)) return new Response(reply.resume() && null, { status, headers });
  return new Response(Readable.toWeb(reply) as ReadableStream, { status, headers });
}
