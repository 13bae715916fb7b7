import type { JsonObject } from "../../contract/json.js";

/** Edits one format of file in place. `parse` throws with the cause. */
export interface Editor {
  parse(text: string): JsonObject;
  /** Sets these members of the server's entry, and keeps its others. A member that is an object may only gain keys. */
  set(text: string, key: string, name: string, members: JsonObject): string;
  remove(text: string, key: string, name: string): string;
}
