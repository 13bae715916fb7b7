// An `http.url`, split so that each placeholder is known by its place.
import { didYouMean, type HttpPlan, type PathPart, Slot, type TextTemplate } from "toolwright/internal/compiler";
import type { HttpSpec } from "../../spec/format.js";
import type { Located } from "../../spec/located.js";
import { fieldOf, shapesOf } from "../contracts.js";
import type { Contract } from "../model.js";
import { fieldsIn, PLACEHOLDER_NAME, type PlaceholderReader } from "../placeholders.js";
import type { Build } from "../scope.js";

const PLACEHOLDER = new RegExp(`\\{(\\+?${PLACEHOLDER_NAME})\\}`);

export function readUrl(
  { diagnostics }: Build,
  reader: PlaceholderReader,
  spec: Located<HttpSpec>,
  input: Contract,
): Pick<HttpPlan, "origin" | "path" | "search"> {
  const written = spec.get("url");
  if (!written) return { origin: [] };
  const refuse = (message: string): void => {
    if (!written.isBroken) diagnostics.error(written, "bad-uri", message);
  };
  reader.warnOfNearMisses(written.value, written);
  const split = /^((?:https?:\/\/|(?=\{config\.))[^/?#]+)(\/[^?#]*)?(?:\?([^#]*))?$/is.exec(written.value);
  if (!split) refuse('A URL starts with http://, https:// or a setting such as {config.baseUrl}, and has no "#".');
  const [, originText = "", pathText, searchText] = split ?? [];
  const partsOf = (text: string): PathPart[] =>
    text.split(PLACEHOLDER).flatMap((piece, index) => {
      const part = index % 2 ? reader.named(piece.replace(/^\+/, ""), written) : piece;
      return typeof part === "object" && piece.startsWith("+") ? { ...part, keepsSlashes: true } : part || [];
    });
  const plain = (text: string): TextTemplate => partsOf(text.replaceAll("{+", "{"));
  const [origin, path, search] = [
    plain(originText),
    pathText ? partsOf(pathText) : undefined,
    searchText ? plain(searchText) : undefined,
  ];

  const inHost = fieldsIn(origin)[0] ?? /\{\+?(principal\.[^}]*)/.exec(originText)?.[1];
  if (inHost)
    refuse(`"${inHost}" could change the host. An argument may stand only after a "/" that follows the host.`);
  if (origin.every((part) => typeof part === "string") && !URL.canParse(originText)) refuse("This is not a valid URL.");
  const optional = fieldsIn([...(path ?? []), ...(search ?? [])]).find((name) => isOptional(input, name));
  if (optional)
    refuse(`"${optional}" may be absent, and the URL needs it. Give it a default, or put it under "query".`);

  const styles = new Map(spec.get("path")?.entries());
  const inPath = fieldsIn(path ?? []);
  for (const [name, style] of [...styles].filter(([each]) => !inPath.includes(each)))
    diagnostics.error(style.key, "bad-placeholder", `"${name}" is not in the URL's path.${didYouMean(name, inPath)}`);
  const styled = (part: PathPart): PathPart =>
    typeof part === "object" && "field" in part && styles.has(part.field)
      ? { ...part, name: part.field, ...styles.get(part.field)!.value }
      : part;
  return { origin, path: path?.map(styled), search };
}

function isOptional(input: Contract, name: string): boolean {
  const hasDefault = (fieldOf(input, name) ?? Slot.ANY).default !== undefined;
  return !hasDefault && shapesOf(input).some((shape) => !shape.required.has(name));
}
