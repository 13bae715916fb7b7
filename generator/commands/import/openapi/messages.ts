import type { JsonObject } from "toolwright/internal/compiler";

export interface ApiParameter {
  name: string;
  place: string;
  written: JsonObject;
  /** The reference that it was reached by, if operations share it. */
  reference?: unknown;
}

/** What an operation sends and gets. */
export interface Messages {
  parameters: ApiParameter[];
  body?: JsonObject;
  /** The `content` of each reply that means success. */
  replies: JsonObject[];
  /** The headers that they are said to have. */
  replyHeaders: string[];
}
