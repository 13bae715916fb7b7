// One request to an issuer's token endpoint.
import * as oauth from "oauth4webapi";
import type { CredentialEntry } from "../../contract/definition.js";
import { errorMessage } from "../../contract/errors.js";
import { isSafeUrl } from "../../contract/loopback.js";
import { fetchThroughProxy } from "../../system/proxy.js";

const TIMEOUT_MS = 10_000;

export interface Grant extends Pick<CredentialEntry, "name" | "grant" | "clientAuth"> {
  tokenUrl: string;
  clientId: string;
  clientSecret?: string;
  audience?: string;
  resource?: string;
  scope?: string;
  /** The caller's own token. It goes to the issuer, and nowhere else. */
  subject?: string;
}

const ACCESS_TOKEN = "urn:ietf:params:oauth:token-type:access_token";

const GRANTS: Record<Grant["grant"], (subject: string) => [type: string, parameters: Record<string, string>]> = {
  "client-credentials": () => ["client_credentials", {}],
  "token-exchange": (subject) => [
    "urn:ietf:params:oauth:grant-type:token-exchange",
    { subject_token: subject, subject_token_type: ACCESS_TOKEN, requested_token_type: ACCESS_TOKEN },
  ],
  "on-behalf-of": (subject) => [
    "urn:ietf:params:oauth:grant-type:jwt-bearer",
    { assertion: subject, requested_token_use: "on_behalf_of" },
  ],
};

/** Rejects with an error whose message says what the issuer said. */
export async function requestToken(grant: Grant): Promise<{ token: string; seconds: number | undefined }> {
  const { tokenUrl, clientSecret, audience, resource, scope, subject = "" } = grant;
  if (!isSafeUrl(tokenUrl))
    throw new Error(`Its tokenUrl must be an https URL, or an http one on loopback, not "${tokenUrl}".`);
  const issuer = { issuer: new URL(tokenUrl).origin, token_endpoint: tokenUrl };
  const client = { client_id: grant.clientId };
  const withSecret = grant.clientAuth === "post" ? oauth.ClientSecretPost : oauth.ClientSecretBasic;
  const [type, own] = GRANTS[grant.grant](subject);
  const parameters = Object.entries({ ...own, audience, resource, scope }).filter((pair): pair is [string, string] =>
    Boolean(pair[1]),
  );
  try {
    const response = await oauth.genericTokenEndpointRequest(
      issuer,
      client,
      clientSecret === undefined ? oauth.None() : withSecret(clientSecret),
      type,
      parameters,
      {
        signal: AbortSignal.timeout(TIMEOUT_MS),
        [oauth.allowInsecureRequests]: true,
        [oauth.customFetch]: (url, init) => fetchThroughProxy(url, init),
      },
    );
    const { access_token: token, expires_in: seconds } = await oauth.processGenericTokenEndpointResponse(
      issuer,
      client,
      await withoutIdToken(response),
    );
    if (token === subject) throw new Error("it gave the caller's own token back, which must not be passed on");
    return { token, seconds };
  } catch (cause) {
    throw new Error(`The issuer at ${issuer.issuer} ${await complaintOf(cause)}.`, { cause });
  }
}

/** The library would check an ID token against the issuer's name, which a spec does not give, and nothing here uses one. */
async function withoutIdToken(response: Response): Promise<Response> {
  if (response.status !== 200) return response;
  const { id_token: _unused, ...rest } = (await response.json()) as Record<string, unknown>;
  return Response.json(rest);
}

async function complaintOf(error: unknown): Promise<string> {
  const isRefusal = error instanceof oauth.ResponseBodyError || error instanceof oauth.WWWAuthenticateChallengeError;
  if (!isRefusal) {
    const { cause } = error as Error;
    const detail =
      cause instanceof Response ? ` (${cause.status})` : cause instanceof Error ? ` (${cause.message})` : "";
    return `failed: ${errorMessage(error)}${detail}`;
  }
  const said = (
    error instanceof oauth.ResponseBodyError ? error : await error.response.json().catch(() => ({}))
  ) as Record<string, unknown>;
  return `refused with ${[error.status, said.error, said.error_description].filter(Boolean).join(", ")}`;
}
