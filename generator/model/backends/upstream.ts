// The key `upstream` of a tool, a resource or a prompt.
import { didYouMean } from "toolwright/internal/compiler";
import type { Located } from "../../spec/located.js";
import type { PlannedBackend, Upstream } from "../model.js";
import type { Scope } from "../scope.js";
import { contractNode, fieldNamesOf } from "../contracts.js";
import { PlaceholderReader } from "../placeholders.js";
import type { BackendReader } from "./backend.js";
import { addressOf, commandLineOf, digestOf, namedParts } from "./behavior.js";

export const upstream: BackendReader = {
  companions: ["with", "keepContent"],
  read(scope, node, { input, output, wrapsOutput }) {
    const [, name = "", tool = ""] = /^([^/]+)\/(.+)$/s.exec(node.value.upstream!)!;
    const server = findUpstream(scope, node.at("upstream"), name);
    const reader = new PlaceholderReader(scope, fieldNamesOf(input));
    const stated =
      node.get("with") && !contractNode(node, "input").isBroken ? reader.members(node.at("with")) : undefined;
    const plan = {
      tool,
      with: stated,
      usedFields: reader.usedFields.size > 0 ? [...reader.usedFields] : undefined,
      output: output && (wrapsOutput ? "wrapped" : "object"),
      keepContent: node.value.keepContent || undefined,
    };
    const launch = commandLineOf(scope, server?.folder ?? ".", server?.command);
    const behavior = {
      target: { "upstream tool": tool, URL: server?.url && addressOf(server.url), ...launch.target },
      details: {
        ...launch.details,
        ...namedParts("variable", Object.entries(server?.env ?? {})),
        ...namedParts("header", Object.entries(server?.headers ?? {})),
        credential: server?.auth,
        "upstream arguments": digestOf(stated),
        "upstream content": node.value.keepContent ? "kept" : undefined,
      },
    };
    return { plan, modules: { server: server?.slug ?? "" }, behavior };
  },
};

/** A resource names only the server, and a prompt also its name there. */
export function forwardedLookup(scope: Scope, written: Located<string>): PlannedBackend {
  const [, name = "", prompt] = /^([^/]*)(?:\/(.+))?$/s.exec(written.value) ?? [];
  const modules = { server: findUpstream(scope, written, name)?.slug ?? "" };
  return { kind: "planned", name: "upstream", plan: { prompt }, modules, behavior: { target: {}, details: {} } };
}

function findUpstream(scope: Scope, at: Located, name: string): Upstream | undefined {
  const server = scope.upstreams.get(name);
  if (!server) {
    const advice = didYouMean(name, scope.upstreams.keys()) || ' Declare it under "upstreams".';
    scope.build.unknownName(at, "unknown-upstream", `"${name}" is not an upstream.${advice}`);
  }
  return server;
}
