import { asText, fillText, isAbsent, refuseValue, type Values, valueOf } from "../../contract/placeholders.js";
import { namesOf, pairsOf } from "./parameters.js";
import type { HttpPlan, Parameter, PathPart } from "./plan.js";
import { asSingle, escapeForUrl } from "./styles.js";

export function urlOf(plan: HttpPlan, values: Values): URL {
  const origin = fillText(plan.origin, values) ?? refuseValue(plan.origin, "starts the URL, and has no value.");
  if (!/^https?:\/\/[^/]/i.test(origin) || !URL.canParse(origin))
    refuseValue(plan.origin, "must give a URL that starts with http:// or https://.");
  const url = new URL(origin);
  if (plan.path) url.pathname = url.pathname.replace(/\/$/, "") + pathOf(plan.path, values);
  const written = plan.search?.map((part) =>
    typeof part === "string" ? part : escapeForUrl(asText(needed(part, values))),
  );
  url.search = [url.search.slice(1), written?.join("")].filter(Boolean).join("&");
  url.search = [url.search.slice(1), encodePairs(plan.query, values, [...url.searchParams.keys()])]
    .filter(Boolean)
    .join("&");
  return url;
}

export function encodePairs(
  parameters: readonly Parameter[] = [],
  values: Values,
  others: readonly string[] = [],
): string {
  const taken = [...others, ...namesOf(parameters)];
  return parameters
    .flatMap((parameter) => pairsOf(parameter, taken, values, escapeForUrl))
    .map((pair) => pair.join("="))
    .join("&");
}

function pathOf(parts: readonly PathPart[], values: Values): string {
  const segments: { text: string; from: Exclude<PathPart, string>[] }[] = [{ text: "", from: [] }];
  for (const part of parts) {
    const text = typeof part === "string" ? part : encode(part, needed(part, values));
    for (const [index, piece] of text.split("/").entries()) {
      if (index > 0) segments.push({ text: "", from: [] });
      segments.at(-1)!.text += piece;
      if (typeof part !== "string") segments.at(-1)!.from.push(part);
    }
  }
  for (const { text, from } of segments.filter((segment) => segment.from.length > 0)) {
    // Some servers drop what follows ";" before they resolve the dots.
    const dots = /^(\.|%2e){1,2}(?=;|$)/i.exec(text)?.[0];
    if (dots) refuseValue(from, `would put "${dots}" in the URL, which leads to another path.`);
    // With an empty id, /bins/{code} would name all the bins.
    if (text === "") refuseValue(from, "is part of the URL, and would leave a segment of it empty.");
  }
  return segments.map((segment) => segment.text).join("/");
}

function encode(part: Exclude<PathPart, string>, value: unknown): string {
  if (!part.keepsSlashes) return asSingle(part.name ?? "", value, part, escapeForUrl);
  return [value].flat().map(asText).join("/").split("/").map(escapeForUrl).join("/");
}

function needed(part: Exclude<PathPart, string>, values: Values): unknown {
  const value = valueOf(part, values);
  return isAbsent(value) ? refuseValue([part], "is part of the URL, and has no value.") : value;
}
