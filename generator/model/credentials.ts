import { type CredentialEntry, didYouMean, type TextTemplate } from "toolwright/internal/compiler";
import type { Located } from "../spec/located.js";
import { namesCaller, PlaceholderReader } from "./placeholders.js";
import { byName, declarations, type Scope } from "./scope.js";

/** Reads one package's `credentials` into its scope. */
export function readCredentials(scope: Scope): CredentialEntry[] {
  const { diagnostics } = scope.build;
  const reader = new PlaceholderReader(scope);
  const text = (written: Located | undefined): TextTemplate | undefined => written && reader.text(written);
  for (const { name, node } of declarations([scope], "credentials", "credential").toSorted(byName)) {
    const { grant = "client-credentials", clientAuth } = node.value;
    const [tokenUrl = [], clientId = [], clientSecret] = [
      text(node.get("tokenUrl")),
      text(node.get("clientId")),
      text(node.get("clientSecret")),
    ];
    reader.refuseCallerInHost(tokenUrl, node.at("tokenUrl"));
    if (namesCaller(clientId))
      diagnostics.error(
        node.at("clientId"),
        "bad-placeholder",
        "This is the server's own id, which a caller cannot choose.",
      );
    const isSecret = (part: TextTemplate[number]): boolean =>
      typeof part === "object" && "setting" in part && scope.settings.get(part.setting)?.secret !== false;
    if (clientSecret && !clientSecret.every(isSecret))
      diagnostics.error(
        node.at("clientSecret"),
        "bad-setting",
        'This must be {config.NAME} for a setting with "secret: true", or it would be published.',
      );
    scope.credentials.set(name, {
      name,
      owner: scope.owner,
      grant,
      clientAuth,
      tokenUrl,
      clientId,
      clientSecret,
      audience: text(node.get("audience")),
      resource: text(node.get("resource")),
      scopes: node
        .get("scopes")
        ?.items()
        .map((each) => reader.text(each)),
    });
  }
  return [...scope.credentials.values()];
}

export function findCredential(
  { build, credentials }: Scope,
  name: Located<string> | undefined,
): CredentialEntry | undefined {
  const found = name && credentials.get(name.value);
  if (!name || found) return found;
  const advice = didYouMean(name.value, credentials.keys()) || ' Declare it under "credentials".';
  build.unknownName(name, "unknown-credential", `"${name.value}" is not a credential.${advice}`);
  return undefined;
}
