import type { ApiDocument } from "./document.js";
import type { Notes } from "./notes.js";
import type { SchemaWriter } from "./schemas.js";
import type { SettingsWriter } from "./settings.js";

/** What the tools of one import share. */
export interface Writers {
  document: ApiDocument;
  notes: Notes;
  settings: SettingsWriter;
  inputs: SchemaWriter;
  /** Absent unless replies are to be declared. */
  outputs?: SchemaWriter;
}
