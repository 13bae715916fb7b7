import type { ServerDefinition } from "../../contract/definition.js";
import { isForEndpoint } from "../../protocol/http/address.js";
import { refuse } from "../../protocol/http/respond.js";
import type { HttpRequest, HttpResponse, HttpStage } from "../../protocol/http/types.js";

/** Serves `server.static`. The compiler embeds its files, so no request can name one that lies elsewhere. */
export function staticFiles(definition: Pick<ServerDefinition, "staticFiles">): HttpStage {
  const serve: HttpStage = async (request, response, next) => {
    const { path } = request;
    const files = new Map(Object.entries((await definition.staticFiles?.())?.default ?? {}));
    const name = decodePath(path.endsWith("/") ? `${path}index.html` : path);
    const load = files.get(name);
    if (!load && files.has(`${name}/index.html`)) return response.send(308, { location: `${path}/` });
    if (!load) return next(request, response);
    if (!isReading(request)) return refuseMethod(response);
    const { default: file } = await load();
    const headers = {
      "content-type": "text" in file ? `${file.mimeType}; charset=utf-8` : file.mimeType,
      "cache-control": "no-cache",
      "x-content-type-options": "nosniff",
    };
    return response.send(200, headers, "text" in file ? file.text : Buffer.from(file.blob, "base64"));
  };
  return (request, response, next) =>
    isForEndpoint(request) ? next(request, response) : serve(request, response, next);
}

export function isReading({ method }: HttpRequest): boolean {
  return method === "GET" || method === "HEAD";
}

export function refuseMethod(response: HttpResponse): void {
  response.setHeader("allow", "GET, HEAD");
  refuse(response, 405, "This is a page. MCP is served at /mcp.");
}

function decodePath(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
