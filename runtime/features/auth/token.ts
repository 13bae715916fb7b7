import { createHash, timingSafeEqual } from "node:crypto";
import { refuse } from "../../protocol/http/respond.js";
import type { HttpStage } from "../../protocol/http/types.js";
import { bearerIn } from "./bearer.js";

export function requireToken(token: string): HttpStage {
  const hash = sha256(token);
  return (request, response, next) => {
    if (timingSafeEqual(hash, sha256(bearerIn(request.headers.authorization) ?? ""))) return next(request, response);
    response.setHeader("www-authenticate", request.headers.authorization ? 'Bearer error="invalid_token"' : "Bearer");
    return refuse(response, 401, "This server needs its token, as: Authorization: Bearer TOKEN");
  };
}

/** Comparing hashes takes the same time whatever the lengths are. */
function sha256(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
