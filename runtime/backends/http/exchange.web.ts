// In place of exchange.ts outside Node.
import { outputFor } from "../bounded-output.js";
import type { HttpReply } from "./exchange.js";
import type { HttpRequest } from "./request.js";

export async function exchange(request: HttpRequest, signal: AbortSignal, maxBytes?: number): Promise<HttpReply> {
  const { method, url, body } = request;
  try {
    const response = await fetch(url, { method, headers: request.headers, body, signal, redirect: "manual" });
    const headers = Object.fromEntries(response.headers);
    const output = outputFor(headers["content-type"], maxBytes);
    for await (const chunk of response.body ?? []) if (!output.add(Buffer.from(chunk as Uint8Array))) break;
    return { request, status: response.status, reason: response.statusText, headers, body: output };
  } catch (error) {
    // `fetch` does not say how far a request came, so it may have arrived.
    throw Object.assign(new Error((error as Error).message), { code: "ECONNRESET" });
  }
}
