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
    ] as const) {
      if (node.get(key) && !node.get(needed) && !node.isBroken)
        build.diagnostics.error(node.at(key).key, "clashing-keys", `"${key}" goes with "${needed}".`);
    }
    const [folder, url] = [node.resolve("."), node.get("url")];
    scope.upstreams.set(name, {
      name,
      slug: build.files.claimFile("upstreams", name),
      source: sourceOf(scope, node),
      folder,
      command: readCommand(scope, node.get("command"), folder),
      env: readLaunchMap(scope, node.get("env")),
      url: url && readLaunchText(scope, url),
      headers: readLaunchMap(scope, node.get("headers")),
    });
  }
  return [...scope.upstreams.values()];
}
