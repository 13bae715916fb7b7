export interface Invocation {
  dir: string;
  words: readonly string[];
  /** What follows `--`. */
  rest: readonly string[];
  flags: ReadonlyMap<string, string[]>;
}
