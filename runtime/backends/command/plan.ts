// A spec's `command`, as the compiler hands it to the runtime.
import type { TextTemplate, ValueTemplate } from "../../contract/definition.js";
import type { Placeholder } from "../../contract/placeholders.js";

export type CommandElement =
  | string
  | { text: TextTemplate }
  /** A file in the spec's folder. */
  | { file: string }
  /** Kept, dropped and repeated as one. */
  | { together: readonly CommandElement[] }
  | { when: Placeholder; is?: string; use: readonly CommandElement[]; otherwise?: readonly CommandElement[] };

export interface CommandPlan {
  run: readonly CommandElement[];
  /** The fields whose values may start an element with "-". */
  allowDash?: readonly string[];
  stdin?: ValueTemplate;
  env?: Readonly<Record<string, TextTemplate>>;
  /** A folder in the spec's own, an argument or a claim, or text with settings in it. */
  cwd?: { file: string } | Placeholder | { text: TextTemplate };
  parse?: "text" | "lines" | "json";
  /** The result is the pattern's named groups. */
  match?: { pattern: string; numbers: readonly string[] };
  exitCodes?: readonly number[];
  maxBytes?: number;
  isReadOnly?: boolean;
  hasOutput?: boolean;
}

/** A command for each system. */
export interface PlatformPlans {
  platforms: Partial<Record<"linux" | "macos" | "windows" | "other", CommandPlan>>;
}
