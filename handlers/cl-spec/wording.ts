import type { SpecAnswer, SpecName, SpecProperty } from "../../generated/types.js";
import { indent, joinLines } from "../lisp/wording.js";

/** Undefined if the work was done. */
export function obstacleText({ status, message }: SpecAnswer): string | undefined {
  return message && `${status}: ${message}`;
}

export function namesText(names: readonly SpecName[]): string {
  return names.map(({ qualified }) => qualified).join(", ");
}

export function propertyText(property: SpecProperty): string {
  const { name, kind, tags, targets, trials, documentation } = property;
  const facts = [
    kind,
    targets.length > 0 && `about ${namesText(targets)}`,
    tags.length > 0 && `tags ${tags.join(", ")}`,
    trials && `trials ${trials}`,
    property.definition_digest && `digest ${property.definition_digest}`,
  ];
  return joinLines(
    `Property ${name.qualified} (${property.arguments.join(" ")})`,
    indent(joinLines(documentation, facts.filter(Boolean).join("; "))),
  );
}
