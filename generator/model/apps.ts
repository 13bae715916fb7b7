// MCP Apps: a `ui://` resource that a host shows beside a tool's result.
import { didYouMean, type JsonObject } from "toolwright/internal/compiler";
import type { ResourceSpec, ToolSpec } from "../spec/format.js";
import type { Located } from "../spec/located.js";
import type { Group, Resource } from "./model.js";
import type { Build, Scope } from "./scope.js";
import { withRequired } from "./served.js";

export const APP_MIME_TYPE = "text/html;profile=mcp-app";

export function withUi(meta: unknown, ui: JsonObject | undefined): unknown {
  return ui ? { ...(meta as JsonObject | undefined), ui } : meta;
}

/** Every `ui://` resource is an app. */
export function resourceUi({ diagnostics }: Build, node: Located<ResourceSpec>): JsonObject | undefined {
  const { uri, app, mimeType } = node.value;
  if (!uri?.startsWith("ui://")) {
    if (app && uri) diagnostics.error(node.at("uri"), "bad-app", "The URI of an app starts with ui://.");
    return undefined;
  }
  if (mimeType !== undefined && mimeType !== APP_MIME_TYPE) {
    diagnostics.error(node.at("mimeType"), "bad-app", `An app's type is ${APP_MIME_TYPE}. Leave "mimeType" out.`);
  }
  return {
    prefersBorder: app?.border,
    preferredDisplayMode: app?.displayMode,
    csp: app?.csp,
    permissions: app?.permissions && Object.fromEntries(app.permissions.filter(Boolean).map((name) => [name, {}])),
    domain: app?.domain,
  };
}

export function toolUi(
  { build, specs }: Scope,
  node: Located<ToolSpec>,
  group: Group | undefined,
  resources: readonly Resource[],
): JsonObject | undefined {
  const { app } = node.value;
  if (app === undefined) return undefined;
  const { resource: name, visibility } = typeof app === "string" ? { resource: app, visibility: undefined } : app;
  if (name === undefined) return { visibility };
  const at = typeof app === "string" ? node.at("app") : node.at("app", "resource");
  const resource = resources.find((each) => each.name === specs.prefix + name || each.uri === name);
  if (!resource) {
    build.unknownName(
      at,
      "bad-app",
      `"${name}" is not a resource.${didYouMean(
        name,
        resources.map((each) => each.name),
      )}`,
    );
  } else if (!resource.ui || resource.uri.includes("{")) {
    build.diagnostics.error(at, "bad-app", `"${name}" cannot be a tool's app, since its URI is not a fixed ui:// one.`);
  } else if (
    resource.group &&
    !withRequired([...build.groups.values()], group ? [group.name] : []).has(resource.group.name)
  ) {
    build.diagnostics.error(
      at,
      "bad-app",
      `"${name}" is in the group ${resource.group.name}, which may be off while this tool is on.`,
    );
  }
  return { resourceUri: resource?.uri, visibility };
}
