import type { Principal } from "toolwright/runtime";

/** The callers that the issuer has vouched for lately, by their tokens. */
export default () => ({ known: new Map<string, Promise<Principal | undefined>>() });
