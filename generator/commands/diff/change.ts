export const VERDICTS = {
  breaking: "Breaks callers",
  unsafe: "Weakens safety",
  behavior: "Works differently",
  compatible: "Compatible",
  wording: "Wording only",
} as const;
export type Verdict = keyof typeof VERDICTS;

export interface Change {
  verdict: Verdict;
  text: string;
}

/** Comparisons give lists, so this is a list of one. */
export function noted(verdict: Verdict, text: string): Change[] {
  return [{ verdict, text }];
}

/** One change if the condition holds, or else none. */
export function when(condition: unknown, verdict: Verdict, text: string): Change[] {
  return condition ? noted(verdict, text) : [];
}

export function about(subject: string, changes: readonly Change[]): Change[] {
  return changes.map(({ verdict, text }) => ({ verdict, text: `${subject}: ${text}` }));
}

/** The members of one list that the other lacks. */
export function missingFrom<T>(other: readonly T[] = [], list: readonly T[] = []): T[] {
  return list.filter((member) => !other.includes(member));
}
