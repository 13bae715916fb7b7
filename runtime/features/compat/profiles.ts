export const COMPAT_PROFILES = ["portable", "gemini", "openai"] as const;

export type Compat = (typeof COMPAT_PROFILES)[number];
