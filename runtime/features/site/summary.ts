/** The first sentence, or else the first line. */
export function summaryOf(description: string): string {
  return /^.*?[.!?](?=\s+[A-Z]|\s*$)|^.*/.exec(description.trim())![0];
}
