// A tool's `upstream`.
import { didYouMean } from "toolwright/internal/compiler";
import { contractNode, fieldNamesOf } from "../contracts.js";
import { PlaceholderReader } from "../placeholders.js";
import type { BackendReader } from "./backend.js";
import { addressOf, commandLineOf, digestOf, namedParts } from "./behavior.js";

export const upstream: BackendReader = {
  companions: ["with"],
  read(scope, node, { input, output, wrapsOutput }) {
    const [, name = "", tool = ""] = /^([^/]+)\/(.+)$/s.exec(node.value.upstream!)!;
    const server = scope.upstreams.get(name);
    if (!server) {
      const advice = didYouMean(name, scope.upstreams.keys()) || ' Declare it under "upstreams".';
      scope.build.unknownName(node.at("upstream"), "unknown-upstream", `"${name}" is not an upstream.${advice}`);
    }
    const reader = new PlaceholderReader(scope, fieldNamesOf(input));
    const stated =
      node.get("with") && !contractNode(node, "input").isBroken ? reader.members(node.at("with")) : undefined;
    const plan = {
      tool,
      with: stated,
      usedFields: reader.usedFields.size > 0 ? [...reader.usedFields] : undefined,
      output: output && (wrapsOutput ? "wrapped" : "object"),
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
      },
    };
    return { plan, modules: { server: server?.slug ?? "" }, behavior };
  },
};
