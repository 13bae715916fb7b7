// What passes between the model and the checker, which may be in another thread.
import type { OutputFile } from "../shared/files.js";
import type { Place } from "../spec/source-file.js";

export interface Request {
  projectDir: string;
  /** The files of generated/, unless those on disk are fresh. */
  generated: OutputFile[];
  functions: { file: string; exportName: string; type: string }[];
}

export interface Finding {
  /** Which of the request's functions. */
  index: number;
  place: Place;
  /** The parameter's name, or `output`, and the steps into it. An item of a list is `[]`. */
  path: string[];
  /** What follows the function's role in a sentence, up to the words "the spec". */
  problem: string;
  /** What follows those. */
  rule: string;
}
