import { refuse } from "../../protocol/http/respond.js";
import type { HttpStage } from "../../protocol/http/types.js";
import { bearerIn } from "./bearer.js";

export function requireToken(token: string): HttpStage {
  return (request, response, next) => {
    if (isSame(bearerIn(request.headers.authorization) ?? "", token)) return next(request, response);
    response.setHeader("www-authenticate", request.headers.authorization ? 'Bearer error="invalid_token"' : "Bearer");
    return refuse(response, 401, "This server needs its token, as: Authorization: Bearer TOKEN");
  };
}

/** Its time depends on the length of what was sent, and on nothing of the token. */
function isSame(sent: string, token: string): boolean {
  let differences = sent.length ^ token.length;
  for (let i = 0; i < sent.length; i++) differences |= sent.charCodeAt(i) ^ token.charCodeAt(i % token.length);
  return differences === 0;
}
