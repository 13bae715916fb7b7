// A description as other people's libraries read it. Nothing in this folder uses the importer's reading.
import { $RefParser } from "@apidevtools/json-schema-ref-parser";
import converter from "swagger2openapi";

const METHODS = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];

export async function readDescription(file) {
  const bundled = await $RefParser.bundle(file, { resolve: { http: false } });
  const options = { patch: true, warnOnly: true, anchors: true, direct: true };
  const root = bundled.swagger ? await converter.convertObj(bundled, options) : bundled;
  const at = (reference) =>
    reference
      .split("/")
      .slice(1)
      .reduce((node, step) => node?.[decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~")], root);
  const follow = (node) => (node?.$ref ? follow(at(node.$ref)) : node);
  const operations = Object.entries(root.paths ?? {}).flatMap(([route, given]) => {
    const item = follow(given);
    return METHODS.filter((method) => item[method]).map((method) => {
      const all = [...(item.parameters ?? []), ...(item[method].parameters ?? [])].map(follow);
      return {
        label: `${method.toUpperCase()} ${route}`,
        method,
        route: route.split("#")[0],
        parameters: [...new Map(all.map((each) => [`${each.in} ${each.name}`, each])).values()],
        body: follow(item[method].requestBody),
        security: item[method].security,
      };
    });
  });
  return { root, at, follow, operations };
}

export function styleOf(parameter) {
  const style = parameter.style ?? (/^(path|header)$/.test(parameter.in) ? "simple" : "form");
  return { style, explode: parameter.explode ?? style === "form" };
}

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

export const mapValues = (object, map) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, map(value, name)]));
