export const COMPAT_PROFILES = ["portable", "gemini", "openai", "codex", "claude-code", "opencode"] as const;

export type Compat = (typeof COMPAT_PROFILES)[number];

/** Of a result with structured content, these hosts show the model no text. */
export function hidesText(profile: Compat): boolean {
  return profile === "codex" || profile === "claude-code";
}
