// A stand-in for a company's issuer and billing API. Its callers' tokens are north-token and south-token.
import http from "node:http";
import { text } from "node:stream/consumers";
import url from "node:url";

const SECRET = "local-client-secret";
const CALLERS = new Map([
  ["north-token", { sub: "north-agent", tenant: "north", scope: "desk:write" }],
  ["south-token", { sub: "south-agent", tenant: "south", scope: "desk:write" }],
]);

export function createOffice() {
  /** The tenant of each token that was given out for the API. */
  const issued = new Map();

  function asIssuer(path, form, authorization) {
    const [, basic] = decodeURIComponent(atob(authorization.replace("Basic ", ""))).split(":");
    if ((form.get("client_secret") ?? basic) !== SECRET) return [401, { error: "invalid_client" }];
    const caller = CALLERS.get(form.get("token") ?? form.get("subject_token"));
    if (path === "/introspect") return [200, { active: caller !== undefined, ...caller }];
    if (!caller) return [400, { error: "invalid_request" }];
    const token = crypto.randomUUID();
    issued.set(token, caller.tenant);
    return [200, { access_token: token, token_type: "Bearer", expires_in: 3600 }];
  }

  function asApi(path, authorization) {
    const [, , tenant] = path.split("/");
    if (tenant === undefined || issued.get(authorization.replace("Bearer ", "")) !== tenant) return [403, {}];
    return [200, { tenant, seats: 5 }];
  }

  async function answer(request, response) {
    const { url: path, headers } = request;
    const [body, authorization] = [await text(request), headers.authorization ?? ""];
    const [status, value] = ["/token", "/introspect"].includes(path)
      ? asIssuer(path, new URLSearchParams(body), authorization)
      : asApi(path, authorization);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
  }

  const server = http.createServer(
    (request, response) => void answer(request, response).catch(() => response.writeHead(400).end()),
  );
  return { server, issued };
}

if (import.meta.url === url.pathToFileURL(process.argv[1]).href) createOffice().server.listen(4000, "127.0.0.1");
