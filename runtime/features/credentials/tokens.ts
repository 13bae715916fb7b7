import { inBackground } from "../../contract/timers.js";
import type { CredentialEntry, TextTemplate } from "../../contract/definition.js";
import { ToolError } from "../../contract/errors.js";
import { fillText, fillUrl, refuseValue } from "../../contract/placeholders.js";
import type { Principal } from "../../contract/principal.js";
import { didYouMean } from "../../contract/suggest.js";
import type { Core } from "../../core/core.js";
import { LONGEST_TIMER_MS } from "../../core/options.js";
import { bearerTokens } from "../auth/bearer.js";
import { type Grant, requestToken } from "./grants.js";

/** A token is not handed out in its last moments, which a request may outlast. */
const MARGIN_MS = 30_000;
/** For an issuer that does not say. */
const DEFAULT_SECONDS = 300;
/** Calls that a service refuses together then share one new token, and a service that refuses all costs the issuer little. */
const LEAST_AGE_TO_REFRESH_MS = 1000;
/** A call that got a token may still be running, and show it, when the token has expired. */
const MASKED_AFTER_MS = 600_000;
const MAX_KEPT = 10_000;
const LONGEST_MESSAGE = 2000;

interface Kept {
  token: Promise<string>;
  fetchedAt: number;
  usableUntil: number;
}

/** The tokens that are in use, by all that went into asking for each. */
export class Tokens {
  readonly #kept = new Map<string, Kept>();

  constructor(private readonly core: Pick<Core, "definition" | "settings" | "secrets" | "log">) {}

  get(name: string, owner: string | undefined, principal: Principal, isRefused: boolean): Promise<string> {
    const grant = this.#grantFor(this.#find(name, owner), principal);
    const key = JSON.stringify(grant);
    const kept = this.#kept.get(key);
    const now = Date.now();
    if (kept && now < kept.usableUntil && !(isRefused && now - kept.fetchedAt > LEAST_AGE_TO_REFRESH_MS))
      return kept.token;
    // Until it has come, it is neither old nor expired.
    const fresh: Kept = { token: this.#fetch(key, grant, () => fresh), fetchedAt: Infinity, usableUntil: Infinity };
    this.#kept.delete(key);
    this.#kept.set(key, fresh);
    if (this.#kept.size > MAX_KEPT) this.#kept.delete(this.#kept.keys().next().value!);
    return fresh.token;
  }

  async #fetch(key: string, grant: Grant, kept: () => Kept): Promise<string> {
    const { secrets, log } = this.core;
    const forget = (): boolean => this.#kept.get(key) === kept() && this.#kept.delete(key);
    // An issuer may repeat it in an error.
    const unmask = grant.subject === undefined ? undefined : secrets.addToken(grant.subject);
    try {
      const { token, seconds = DEFAULT_SECONDS } = await requestToken(grant);
      const lifetimeMs = Math.min(seconds * 1000, LONGEST_TIMER_MS - MASKED_AFTER_MS);
      Object.assign(kept(), {
        fetchedAt: Date.now(),
        usableUntil: Date.now() + lifetimeMs - Math.min(MARGIN_MS, lifetimeMs / 10),
      });
      inBackground(setTimeout(forget, lifetimeMs));
      inBackground(setTimeout(secrets.addToken(token), lifetimeMs + MASKED_AFTER_MS));
      return token;
    } catch (error) {
      forget();
      const message = secrets.mask((error as Error).message).slice(0, LONGEST_MESSAGE);
      log.write("warn", "credential.failed", { name: grant.name, message });
      throw new ToolError(`No token for "${grant.name}" could be had, so no request was sent. ${message}`, {
        code: "no-token",
      });
    } finally {
      unmask?.();
    }
  }

  #find(name: string, owner: string | undefined): CredentialEntry {
    const own = this.core.definition.credentials?.filter((entry) => entry.owner === owner) ?? [];
    const entry = own.find((each) => each.name === name);
    if (entry) return entry;
    throw new TypeError(
      `"${name}" is not under "credentials".${didYouMean(
        name,
        own.map((each) => each.name),
      )}`,
    );
  }

  #grantFor(entry: CredentialEntry, principal: Principal): Grant {
    const { name, grant, clientAuth, owner } = entry;
    const subject = grant === "client-credentials" ? undefined : bearerTokens.get(principal);
    if (grant !== "client-credentials" && subject === undefined) {
      const message = `"${name}" acts as the caller, and needs the bearer token of an HTTP request. This call has none, so no request was sent.`;
      throw new ToolError(message, { code: "no-token" });
    }
    const values = { input: {}, config: this.core.settings.configFor(owner), principal };
    const fill = (text: TextTemplate, how = fillText): string =>
      how(text, values) ?? refuseValue(text, `has no value, and "${name}" needs it.`);
    return {
      name,
      grant,
      clientAuth,
      subject,
      tokenUrl: fill(entry.tokenUrl, fillUrl),
      clientId: fill(entry.clientId),
      clientSecret: entry.clientSecret && fill(entry.clientSecret),
      audience: entry.audience && fill(entry.audience),
      resource: entry.resource && fill(entry.resource),
      scope: entry.scopes
        ?.map((text) => (/\s/.test(fill(text)) ? refuseValue(text, "would be more than one scope.") : fill(text)))
        .join(" "),
    };
  }
}
