/** A call, as it is typed in a POSIX shell after the program's name. */
export function commandLine(tool: string, input: Readonly<Record<string, unknown>>): string {
  const flags = Object.entries(input).map(
    ([name, value]) => `--${quoted(name)}=${quoted(typeof value === "string" ? value : JSON.stringify(value))}`,
  );
  return [quoted(tool), ...flags].join(" ");
}

export function quoted(word: string): string {
  return /^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
