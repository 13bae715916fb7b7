// The API's addresses and credentials, as settings.
import type { JsonObject } from "toolwright/internal/compiler";
import { HEADER_NAME } from "../../../model/backends/http.js";
import { camelCase, type Names, pascalCase } from "../../../model/identifiers.js";
import { type ApiDocument, listOf, objectOf, textOf, unlessInexpressible } from "./document.js";
import type { ApiParameter } from "./messages.js";
import { wordsOf } from "./names.js";
import type { Notes } from "./notes.js";
import type { Operation } from "./operations.js";
import { proseOf } from "./prose.js";
import type { RequestSpec } from "./request.js";
import { swaggerServers } from "./swagger.js";

const PLACES = new Map<unknown, "headers" | "query" | "cookies">([
  ["header", "headers"],
  ["query", "query"],
  ["cookie", "cookies"],
]);
const CREDENTIAL_HEADER =
  /^x-token$|(^|[-_])(authorization|api[-_]?(key|token|secret)|(auth|access|private|bearer)[-_]?token|subscription-key)$/i;

export class SettingsWriter {
  /** The spec's `config`. */
  readonly config: Record<string, JsonObject> = {};
  /** The spec's `credentials`. */
  readonly credentials: Record<string, JsonObject & { scopes?: string[] }> = {};
  readonly #credentialNames = new Map<string, string>();
  readonly #placeholders = new Map<string, string>();
  readonly #schemes: JsonObject;

  constructor(
    private readonly document: ApiDocument,
    private readonly apiName: string,
    private readonly taken: Names,
    private readonly takenCredentials: Names,
    private readonly notes: Notes,
  ) {
    const { components, securityDefinitions } = document.root;
    this.#schemes = objectOf(securityDefinitions ?? objectOf(components).securitySchemes);
  }

  /** The placeholder that starts an operation's URL. */
  baseUrl({ written, pathItem }: Operation): string {
    const { root, isSwagger } = this.document;
    const main = (isSwagger ? swaggerServers(root) : listOf(root.servers)).map(addressOf);
    const own = [written.servers, pathItem.servers]
      .map(listOf)
      .find((servers) => servers.length > 0)
      ?.map(addressOf);
    const [first = "", ...others] = own ?? main;
    const isMain = first === (main[0] ?? "");
    const host = /^https?:\/\//i.test(first) && URL.canParse(first) ? new URL(first).hostname : undefined;
    const description = [
      isMain ? "Where the API is served." : "Where some of the operations are served.",
      !host && `The description names no host${first && `, only ${first}`}.`,
      others.length > 0 && `Also at: ${others.join(", ")}`,
    ];
    const setting = { default: host && first, description: description.filter(Boolean).join(" ") };
    const wanted = isMain ? "base url" : `${host?.split(".")[0] ?? "other"} base url`;
    return this.#define(`server ${first}`, wanted, setting, !host && !isMain);
  }

  /**
   * Every credential that the operation accepts is sent if the operator has set it. Returns the parameters that are left:
   * a model is never asked for a credential.
   */
  addCredentials(
    { written, label }: Operation,
    parameters: readonly ApiParameter[],
    request: RequestSpec,
  ): ApiParameter[] {
    const requirements = listOf(written.security ?? this.document.root.security);
    for (const name of new Set(requirements.flatMap((requirement) => Object.keys(objectOf(requirement))))) {
      if (Object.keys(this.#schemes).length === 0) break;
      const scheme = this.document.follow(this.#schemes[name]);
      const scopes = requirements.flatMap((requirement) => listOf(objectOf(requirement)[name])).map(String);
      const hasOtherFlow = this.#addClientCredentials(name, scheme, scopes, request);
      const problem = hasOtherFlow && this.#addScheme(name, scheme, request);
      if (problem) this.notes.add(`The credential "${name}" is not sent: ${problem}`, label);
    }
    const others = parameters.filter((parameter) => !this.#addParameter(parameter, request));
    if (Object.keys(this.#schemes).length === 0 && others.length === parameters.length) {
      this.notes.add("The description names no way to sign in, so a bearer token is sent if one is set.");
      request.headers.Authorization = `Bearer ${this.#secret("token", "A bearer token, if the API needs one.")}`;
    }
    return others;
  }

  /** Returns whether the parameter is a credential. */
  #addParameter({ name, place: where, written }: ApiParameter, request: RequestSpec): boolean {
    const place = PLACES.get(where);
    if (!place) return false;
    const isSame = (other: unknown): boolean =>
      place === "headers" ? textOf(other)?.toLowerCase() === name.toLowerCase() : other === name;
    const isAuthorization = place === "headers" && isSame("authorization");
    if (Object.keys(request[place]).some(isSame) || (isAuthorization && (request.auth ?? request.basicAuth)))
      return true;
    for (const [schemeName, given] of Object.entries(this.#schemes)) {
      const scheme = unlessInexpressible(() => this.document.follow(given)) ?? {};
      const isBearer = isAuthorization && /^bearer$/i.test(textOf(scheme.scheme) ?? "");
      if (isBearer || (scheme.in === where && isSame(scheme.name)))
        return !this.#addScheme(schemeName, scheme, request);
    }
    if (place !== "headers" || !CREDENTIAL_HEADER.test(name) || !HEADER_NAME.test(name)) return false;
    request.headers[name] = this.#secret(name.toLowerCase(), keyDescription(place, name), written);
    return true;
  }

  /** What `source` says of itself may be the only word on how the value is written. */
  #secret(wanted: string, what: string, source: JsonObject = {}): string {
    const description = [what, proseOf(source.description)].filter(Boolean).join(" ");
    return this.#define(`secret ${wanted}`, wanted, { secret: true, description }, true);
  }

  /** Returns whether the scheme also needs what any other would get. */
  #addClientCredentials(name: string, scheme: JsonObject, scopes: readonly string[], request: RequestSpec): boolean {
    const flows = scheme.flow === "application" ? { clientCredentials: scheme } : objectOf(scheme.flows);
    const written = scheme.type === "oauth2" ? textOf(objectOf(flows.clientCredentials).tokenUrl) : undefined;
    if (written === undefined || request.auth) return true;
    const { root, isSwagger } = this.document;
    const [base] = (isSwagger ? swaggerServers(root) : listOf(root.servers))
      .map(addressOf)
      .filter((address) => URL.canParse(address));
    const address = URL.canParse(written, base) ? new URL(written, base).href : undefined;
    const key =
      this.#credentialNames.get(name) ??
      this.takenCredentials.claim(camelCase(pascalCase(`${this.apiName} ${name}`).replace(/^_/, "Api")));
    this.#credentialNames.set(name, key);
    const credential = (this.credentials[key] ??= {
      grant: "client-credentials",
      tokenUrl: this.#define(
        `token url ${name}`,
        `${name} token url`,
        { default: address, description: `Where tokens are issued${address ? "" : `, at ${written}`}.` },
        !address,
      ),
      clientId: this.#define(
        `client ${name}`,
        `${name} client id`,
        { description: "This server's client id at the API." },
        true,
      ),
      clientSecret: this.#secret(`${name} client secret`, "The secret of that client.", scheme),
    });
    if (scopes.length > 0) credential.scopes = [...new Set([...(credential.scopes ?? []), ...scopes])];
    request.auth = key;
    return Object.keys(flows).length > 1;
  }

  /** Returns why not, if it cannot. */
  #addScheme(name: string, scheme: JsonObject, request: RequestSpec): string | undefined {
    const kind = (textOf(scheme.type === "http" ? scheme.scheme : scheme.type) ?? "").toLowerCase();
    const put = (place: JsonObject, key: string, value: () => string): string | undefined => {
      if (Object.keys(place).some((each) => each.toLowerCase() === key.toLowerCase()))
        return `another takes its place, ${key}.`;
      place[key] = value();
      return undefined;
    };
    const [place, key] = [PLACES.get(scheme.in), textOf(scheme.name)];
    if (kind === "apikey" && place && key)
      return put(request[place], key, () => this.#secret(name, keyDescription(place, key), scheme));
    if (kind === "basic") {
      if (request.basicAuth) return "another takes its place, Authorization.";
      const user = this.#define(`user ${name}`, `${name} user`, { description: "The name to sign in with." }, true);
      request.basicAuth = { user, password: this.#secret(`${name} password`, "The password to sign in with.", scheme) };
      return undefined;
    }
    if (kind === "oauth2" || kind === "openidconnect")
      this.notes.add("There is no OAuth sign-in. The setting takes an access token that you have got elsewhere.", name);
    else if (kind !== "bearer")
      return kind ? `its kind, ${kind}, is not supported.` : "the description does not define it.";
    return put(request.headers, "Authorization", () => `Bearer ${this.#secret(name, "A bearer token.", scheme)}`);
  }

  #define(key: string, wanted: string, setting: JsonObject, isOptional: boolean): string {
    if (!this.#placeholders.has(key)) {
      const identifier = (text: string): string => camelCase(pascalCase(wordsOf(text).join(" ")).replace(/^_/, "Key"));
      const own = identifier(wanted);
      const name = this.taken.claim(this.taken.has(own) ? identifier(`${this.apiName} ${wanted}`) : own);
      const [start, words] = [wordsOf(this.apiName).join("_"), wordsOf(name).join("_")];
      const env = (words.startsWith(`${start}_`) ? words : `${start}_${words}`).toUpperCase();
      this.config[isOptional ? `${name}?` : name] = { type: "string", env, ...setting };
      this.#placeholders.set(key, `{config.${name}}`);
    }
    return this.#placeholders.get(key)!;
  }
}

function keyDescription(place: string, name: string): string {
  return place === "headers" && /^authorization$/i.test(name)
    ? "The whole Authorization header, with any word that goes before the token."
    : `An API key, sent in the ${place} as "${name}".`;
}

/** With each variable at its default. */
function addressOf(server: unknown): string {
  const { url, variables } = objectOf(server);
  const fill = (whole: string, name: string): string => textOf(objectOf(objectOf(variables)[name]).default) ?? whole;
  return (textOf(url) ?? "")
    .replace(/\{([^}]*)\}/g, fill)
    .replace(/^\/\//, "https://")
    .replace(/\/$/, "");
}
