import type { IncomingMessage, ServerResponse } from "node:http";
import type { ServerDefinition } from "../../contract/definition.js";
import { refuse } from "./respond.js";

/** Serves `server.static`. The compiler embeds its files, so no request can name one that lies elsewhere. */
export async function serveStaticFile(
  { staticFiles }: ServerDefinition,
  path: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<unknown> {
  const files = new Map(Object.entries((await staticFiles?.())?.default ?? {}));
  const name = decodePath(path.endsWith("/") ? `${path}index.html` : path);
  const load = files.get(name);
  if (!load && files.has(`${name}/index.html`)) return response.writeHead(308, { location: `${path}/` }).end();
  if (!load) return refuse(response, 404, "Nothing is here. MCP is served at /mcp.");
  if (request.method !== "GET" && request.method !== "HEAD") {
    response.setHeader("allow", "GET, HEAD");
    return refuse(response, 405, "This is a page. MCP is served at /mcp.");
  }
  const { default: file } = await load();
  const body = "text" in file ? Buffer.from(file.text) : Buffer.from(file.blob, "base64");
  response.writeHead(200, {
    "content-type": "text" in file ? `${file.mimeType}; charset=utf-8` : file.mimeType,
    "content-length": body.length,
    "cache-control": "no-cache",
    "x-content-type-options": "nosniff",
  });
  return response.end(body);
}

function decodePath(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
