import type { PromptEntry } from "../../contract/definition.js";

import { isObject } from "../../contract/json.js";
import type { Caller } from "../caller.js";
import { type Content, checkContent, toContent } from "../../contract/content.js";
import type { LookUp } from "./lookup.js";

/** Bare text or content is the user's. */
export type PromptMessage = string | Content | { role: "user" | "assistant"; content: Content | string };
export type PromptBody = PromptMessage | readonly PromptMessage[];

interface Message {
  role: "user" | "assistant";
  content: Content;
}

export function getPrompt(
  lookUp: LookUp,
  entry: PromptEntry,
  given: unknown,
  caller: Caller,
): Promise<{ description: string; messages: Message[] }> {
  return lookUp("prompt", entry, given, caller, async (call, loaded) => {
    // A host's form sends "" for an argument that the person left blank.
    const required = loaded.input.shapes[0]?.required;
    const isGiven = ([name, value]: [string, unknown]): boolean => value !== "" || required?.has(name) === true;
    call.input = isObject(given) ? Object.fromEntries(Object.entries(given).filter(isGiven)) : (given ?? {});
    const body = (await loaded.run(call)) as PromptBody;
    const messages = [...[body].flat(), ...(call.heldMessages ?? [])].map(toMessage);
    return { description: loaded.module.description, messages };
  });
}

function toMessage(message: PromptMessage): Message {
  const { role, content } =
    typeof message === "object" && "role" in message ? message : { role: "user" as const, content: message };
  if (role !== "user" && role !== "assistant") throw new TypeError('A message\'s role is "user" or "assistant".');
  return { role, content: checkContent(toContent(content)) };
}
