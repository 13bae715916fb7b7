import type { BackendParts } from "../../core/pipeline/invoke.js";
import type { ReadOnlyWorkspace } from "../../sandbox/workspace.js";
import { fillText, fillValue, isAbsent, isFromCaller, refuseValue, type Values } from "../../contract/placeholders.js";
import { bodyOf } from "./body.js";
import { namesOf, pairsOf } from "./parameters.js";
import type { HttpPlan } from "./plan.js";
import { asSingle } from "./styles.js";
import { urlOf } from "./url.js";

export interface HttpRequest {
  method: string;
  url: URL;
  /** By names in lower case. */
  headers: Record<string, string>;
  body?: Buffer | undefined;
}

export async function requestOf(
  { definition, secrets }: Pick<BackendParts, "definition" | "secrets">,
  plan: HttpPlan,
  values: Values,
  workspace: ReadOnlyWorkspace,
): Promise<HttpRequest> {
  const url = urlOf(plan, values);
  const stated = headersOf(plan, values);
  const user = plan.basicAuth && fillText(plan.basicAuth.user, values);
  if (user !== undefined) {
    if (user.includes(":")) refuseValue(plan.basicAuth!.user, 'is a user name, which cannot hold ":".');
    const pair = `${user}:${fillText(plan.basicAuth!.password, values) ?? ""}`;
    const encoded = Buffer.from(pair).toString("base64");
    if (secrets.mask(pair) !== pair && !hasFields(plan.basicAuth!)) secrets.add(encoded);
    stated.authorization ??= `Basic ${encoded}`;
  }
  const body = await bodyOf(plan, values, workspace);
  const { name, version } = definition;
  // Some APIs refuse a request with no User-Agent.
  const headers: HttpRequest["headers"] = { "user-agent": `${name}/${version}`.replace(/[^!-~]+/g, "-"), ...stated };
  if (body) headers["content-type"] ??= body.type;
  return { method: plan.method, url, headers, body: body?.bytes };
}

/** Arguments must not add to the secrets without end. */
function hasFields({ user, password }: NonNullable<HttpPlan["basicAuth"]>): boolean {
  return [...user, ...password].some(isFromCaller);
}

function headersOf({ headers = [], cookies = [] }: HttpPlan, values: Values): Record<string, string> {
  const stated: Record<string, string> = {};
  for (const header of headers) {
    const value = fillValue(header.value, values);
    if (isAbsent(value)) continue;
    const text = asSingle(header.name, value, header, String);
    if (/[^\t -~\u0080-\uffff]/.test(text))
      refuseValue(
        "text" in header.value ? header.value.text : [],
        "holds a line break or control character, which a header cannot.",
      );
    // Node sends each character as one byte.
    stated[header.name.toLowerCase()] = Buffer.from(text).toString("latin1");
  }
  const jar = cookies.flatMap((cookie) => pairsOf(cookie, namesOf(cookies), values, escapeForCookie));
  if (jar.length > 0) stated.cookie = [stated.cookie ?? [], jar.map((pair) => pair.join("="))].flat().join("; ");
  return stated;
}

/** Only what a cookie cannot hold is escaped, since a server may not decode the rest, as the `=` that ends a token. */
function escapeForCookie(text: string): string {
  return Buffer.from(text)
    .toString()
    .replace(/[^!-~]+|[",;\\]/g, encodeURIComponent);
}

/** For messages. A query may be long, and may hold a key. */
export function describeRequest({ method, url }: HttpRequest): string {
  return `${method} ${url.origin}${url.pathname}`;
}
