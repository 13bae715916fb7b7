// How a part of the server states its flags. The shell parses them.
import type { SettingEntry } from "./definition.js";

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Flag {
  name: string;
  /** How help names its value. A switch has none. */
  value?: string;
  help: string;
  setting?: SettingEntry;
  /** The member of `limits` that it sets to a whole number. */
  limit?: string;
  /** The least that it needs to mean anything: serving MCP, a socket, or HTTP. */
  needs?: "serving" | "socket" | "http";
}

export interface GivenFlags {
  has(name: string): boolean;
  last(name: string): string | undefined;
  /** Its values as they were given. */
  all(name: string): string[] | undefined;
  /** Its values, however often it was given, split at commas. */
  list(name: string): string[] | undefined;
}

export interface FlagSet<Options> {
  flags: readonly Flag[];
  /** Throws a `UsageError` for flags that cannot work. */
  read?(given: GivenFlags, env: Environment): Options;
}

export function splitList(text: string | undefined): string[] {
  return text ? text.split(/[\s,]+/).filter(Boolean) : [];
}
