import type { ToolSpec } from "../../spec/format.js";
import type { Located } from "../../spec/located.js";
import type { PlannedBackend, Tool } from "../model.js";
import type { Scope } from "../scope.js";

/** What is known of a tool before its backend is read. `ownName` has no prefix of an include. */
export type Signature = Pick<Tool, "input" | "output" | "wrapsOutput" | "hints"> & { ownName: string };

/** `output` is an object, which takes the place of what the tool declares. */
export type Reading = Omit<PlannedBackend, "kind" | "name"> & Pick<Tool, "output">;

export interface BackendReader {
  /** Other keys of a tool that mean something only with this backend. */
  companions?: readonly string[];
  /** It needs no process, file or lasting connection, and so works in `dist/fetch.mjs`. */
  isPortable?: boolean;
  /** Checks the tool's keys, and makes the plan that the runtime's backend of the same name gets. */
  read(scope: Scope, tool: Located<ToolSpec>, signature: Signature): Reading;
}
