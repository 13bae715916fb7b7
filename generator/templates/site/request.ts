// Requests to the server under `toolwright dev`, with the headers that the reader gave.
import { withStorage } from "./storage.js";

const KEY = "toolwright-headers";
/** This script lies at the site's root. */
const root = (document.currentScript as HTMLScriptElement).src;
export const headersBox = document.querySelector<HTMLTextAreaElement>("#headers");

export function wireHeaders(): void {
  if (!headersBox) return;
  headersBox.value = withStorage(() => sessionStorage.getItem(KEY)) ?? "";
  headersBox.addEventListener("input", () => withStorage(() => sessionStorage.setItem(KEY, headersBox.value)));
}

/** With a body, it is a POST of JSON. */
export async function request(path: string, signal: AbortSignal, body?: string): Promise<Response> {
  const headers = new Headers(body ? { "content-type": "application/json" } : {});
  for (const [index, line] of (headersBox?.value ?? "").split("\n").entries()) {
    const [, name, value] = /^\s*([\w.-]+)\s*:([\t -~]*)$/.exec(line) ?? [];
    if (name) headers.append(name, value!);
    else if (line.trim()) throw new SyntaxError(`Line ${index + 1} of the headers is not "Name: value", in ASCII.`);
  }
  return fetch(new URL(path, root), { method: body ? "POST" : "GET", headers, body, signal });
}
