export interface Failure {
  message: string;
  details: { code?: string; data?: unknown } | undefined;
}

/** Undoes `errorText`: an error result's text without the code and data, which its `_meta` holds too. */
export function readFailure(text: string, meta: Record<string, unknown> | undefined): Failure {
  const details = meta?.["toolwright/error"] as Failure["details"];
  return { message: details ? text.replace(`\n${JSON.stringify(details)}`, "") : text, details };
}
