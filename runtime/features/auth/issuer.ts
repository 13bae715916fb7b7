// An OAuth issuer's keys, and the tokens that they sign.
import { inBackground } from "../../contract/timers.js";
import type { JWTPayload, JWTVerifyGetKey } from "jose";
import type { Principal } from "../../contract/principal.js";
import { errorCode, errorMessage, UsageError } from "../../contract/errors.js";
import { isObject } from "../../contract/json.js";
import { fetchThroughProxy } from "../../system/proxy.js";
import { isSafeUrl } from "../../contract/loopback.js";

const FETCH_TIMEOUT_MS = 5000;
/** An unknown key is looked for at once, but no more often than this. */
const COOLDOWN_MS = 1000;
/** How long a key that the issuer has withdrawn is still trusted. */
const KEYS_MAX_AGE_MS = 5 * 60_000;
const CLOCK_TOLERANCE_SECONDS = 5;
/** Faults of the token, as opposed to those of reaching the issuer. */
const TOKEN_FAULTS = /^ERR_(JWT_|JWS_|JOSE_(ALG_NOT_ALLOWED|NOT_SUPPORTED)|JWKS_NO_MATCHING_KEY)/;

export interface OAuthOptions {
  issuer: string;
  audience: string;
  /** The claim that holds the audience, if that is not `aud`. */
  audienceClaim?: string;
  /** Claims that hold scopes, beside `scope` and `scp`. */
  scopeClaims?: readonly string[];
  /** What the issuer's names of this server's scopes start with. */
  scopePrefix?: string;
}

export class Issuer {
  #keys: Promise<JWTVerifyGetKey> | undefined;

  constructor(private readonly auth: OAuthOptions) {
    const { issuer: url, audience } = auth;
    if (!isSafeUrl(url))
      throw new UsageError(`--auth-issuer takes an https URL, or an http one on loopback, not "${url}".`);
    if (audience === "") throw new UsageError("--auth-audience is empty.");
  }

  /** Resolves with the caller, or with why the token is refused. Rejects if the issuer cannot be asked. */
  async verify(token: string): Promise<Principal | string> {
    const { jwtVerify } = await import("jose");
    const { audience, audienceClaim } = this.auth;
    const options = {
      issuer: this.auth.issuer,
      audience: audienceClaim ? undefined : audience,
      requiredClaims: ["exp"],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    };
    const verifyWith = async (key: Parameters<typeof jwtVerify>[1]): Promise<Principal | string> => {
      const { payload, protectedHeader } = await jwtVerify(token, key, options);
      if (audienceClaim && ![payload[audienceClaim]].flat().includes(audience))
        return `unexpected "${audienceClaim}" claim value`;
      return isIdToken(payload, protectedHeader.typ)
        ? "it is an ID token, and this server needs an access token"
        : principalOf(payload, this.auth);
    };
    try {
      return await verifyWith(async (...args) => (await this.#findKeys())(...args));
    } catch (error) {
      if (TOKEN_FAULTS.test(errorCode(error) ?? "")) return errorMessage(error);
      if (errorCode(error) !== "ERR_JWKS_MULTIPLE_MATCHING_KEYS") throw error;
      // A token that names no key may be signed by any of them.
      for await (const key of error as AsyncIterable<never>) {
        const verdict = await verifyWith(() => key).catch(errorMessage);
        if (typeof verdict !== "string") return verdict;
      }
      return "no key of the issuer verifies it";
    }
  }

  #findKeys(): Promise<JWTVerifyGetKey> {
    if (!this.#keys) {
      this.#keys = Promise.all([import("jose"), this.#discover()]).then(
        ([{ createRemoteJWKSet, customFetch }, address]) =>
          createRemoteJWKSet(address, {
            cooldownDuration: COOLDOWN_MS,
            cacheMaxAge: KEYS_MAX_AGE_MS,
            timeoutDuration: FETCH_TIMEOUT_MS,
            [customFetch]: withPause(fetchThroughProxy),
          }),
      );
      this.#keys.catch(() => inBackground(setTimeout(() => (this.#keys = undefined), COOLDOWN_MS)));
    }
    return this.#keys;
  }

  /** The places of RFC 8414 and of OpenID Connect, in the order that the protocol gives. */
  async #discover(): Promise<URL> {
    const { origin, pathname } = new URL(this.auth.issuer);
    const path = pathname.replace(/\/$/, "");
    const faults: string[] = [];
    for (const place of new Set([
      `${origin}/.well-known/oauth-authorization-server${path}`,
      `${origin}/.well-known/openid-configuration${path}`,
      `${origin}${path}/.well-known/openid-configuration`,
    ])) {
      const response = await fetchThroughProxy(place, { signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
      const metadata: unknown = await response.json().catch(() => undefined);
      if (!response.ok || !isObject(metadata)) faults.push(`${place} has no metadata (${response.status}).`);
      else if (metadata.issuer !== this.auth.issuer)
        faults.push(`${place} names the issuer ${JSON.stringify(metadata.issuer)}.`);
      else if (typeof metadata.jwks_uri === "string" && isSafeUrl(metadata.jwks_uri)) return new URL(metadata.jwks_uri);
      else faults.push(`${place} has no https jwks_uri.`);
    }
    throw new Error(faults.join(" "));
  }
}

/** The library pauses only after a success, so each token would ask an issuer that is failing. */
function withPause(fetch: typeof fetchThroughProxy): typeof fetchThroughProxy {
  let failure: { error: unknown; at: number } | undefined;
  return async (...request) => {
    if (failure && Date.now() - failure.at < COOLDOWN_MS) throw failure.error;
    try {
      const response = await fetch(...request);
      // The library reads it too, and any fault that it finds counts.
      const { keys } = (response.status === 200 ? await response.clone().json() : {}) as { keys?: unknown };
      if (!Array.isArray(keys)) throw new Error(`The issuer answered ${response.status}, with no keys.`);
      return response;
    } catch (error) {
      failure = { error, at: Date.now() };
      throw error;
    }
  };
}

/** An ID token tells a client who signed in, and gives it no right to call. Few issuers mark the kind, so this goes by its claims. */
function isIdToken(claims: JWTPayload, type = ""): boolean {
  if (/at\+jwt$/i.test(type)) return false;
  if (
    /id_token/i.test(type) ||
    claims.token_use === "id" ||
    claims.typ === "ID" ||
    "at_hash" in claims ||
    "c_hash" in claims
  )
    return true;
  if ("scope" in claims || "scp" in claims) return false;
  const namesNoClient = !("azp" in claims || "appid" in claims || "client_id" in claims);
  return "nonce" in claims || (namesNoClient && ("tid" in claims || "auth_time" in claims || "sid" in claims));
}

function principalOf(claims: JWTPayload, { scopeClaims = [], scopePrefix = "" }: OAuthOptions): Principal | string {
  const id = claims.sub ?? claims.client_id;
  if (typeof id !== "string" || id === "") return 'it has no "sub" claim';
  // Some issuers call it scp, and some send a list.
  const scopes = [claims.scope ?? claims.scp, ...scopeClaims.map((name) => claims[name])]
    .flat()
    .flatMap((each) => (typeof each === "string" ? each.split(" ") : []));
  const own = scopes.map((scope) => (scope.startsWith(scopePrefix) ? scope.slice(scopePrefix.length) : scope));
  return { id, scopes: own.filter(Boolean), claims };
}
