import { findCredential } from "./credentials.js";
import { PlaceholderReader } from "./placeholders.js";
import { checkOneOf } from "./entries.js";
import { readCommand, readLaunchMap, readLaunchText } from "./launch.js";
import type { Upstream } from "./model.js";

import { byName, declarations, type Scope, sourceOf } from "./scope.js";

/** Reads one package's `upstreams` into its scope. */
export function readUpstreams(scope: Scope): Upstream[] {
  const { build } = scope;
  for (const { name, node } of declarations([scope], "upstreams", "upstream").toSorted(byName)) {
    checkOneOf(build, node, "server", ["command", "url"]);
    for (const [key, needed] of [
      ["env", "command"],
      ["headers", "url"],
      ["auth", "url"],
    ] as const) {
      if (node.get(key) && !node.get(needed) && !node.isBroken)
        build.diagnostics.error(node.at(key).key, "clashing-keys", `"${key}" goes with "${needed}".`);
    }
    const [folder, url] = [node.resolve("."), node.get("url")];
    const address = url && readLaunchText(scope, url);
    if (Array.isArray(address)) new PlaceholderReader(scope).refuseCallerInHost(address, url!);
    const rival = node
      .get("headers")
      ?.entries()
      .find(([header]) => /^authorization$/i.test(header))?.[1];
    if (rival && node.get("auth"))
      build.diagnostics.error(rival.key, "clashing-keys", '"auth" sets the Authorization header itself.');
    scope.upstreams.set(name, {
      name,
      slug: build.files.claimFile("upstreams", name),
      source: sourceOf(scope, node),
      at: node,
      folder,
      command: readCommand(scope, node.get("command"), folder),
      env: readLaunchMap(scope, node.get("env")),
      url: address,
      auth: findCredential(scope, node.get("auth"))?.name,
      headers: readLaunchMap(scope, node.get("headers")),
    });
  }
  return [...scope.upstreams.values()];
}
