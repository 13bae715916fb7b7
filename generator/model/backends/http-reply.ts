// The output of an `http` tool with `replyHeaders`.
import type { SchemaObject } from "toolwright/internal/compiler";
import type { Located } from "../../spec/located.js";
import { contractNode, contractOf, fieldNamesOf } from "../contracts.js";
import type { Contract } from "../model.js";
import type { Build } from "../scope.js";

/** What the tool declares describes the body, unless it is `{ body, headers }` already. */
export function outputWithHeaders(
  build: Build,
  tool: Located,
  declared: Contract | undefined,
  names: readonly string[],
): Contract {
  if (declared && fieldNamesOf(declared).toSorted().join() === "body,headers") return declared;
  const headers = { type: "object", properties: Object.fromEntries(names.map((name) => [name, { type: "string" }])) };
  const whole: SchemaObject = {
    type: "object",
    properties: { body: declared?.declared ?? {}, headers },
    required: ["body", "headers"],
  };
  return contractOf(build, whole, "output", declared ? contractNode(tool, "output") : tool);
}
