// The official client reads and writes JSON itself, and would round big integers.
import { untagged, withBigIntegersQuoted } from "../../contract/numerals.js";

type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

export function exactFetch(fetch: Fetch): Fetch {
  return async (url, init) => {
    const response = await fetch(url, typeof init?.body === "string" ? { ...init, body: untagged(init.body) } : init);
    const type = response.headers.get("content-type") ?? "";
    const isStream = type.startsWith("text/event-stream");
    if (!response.ok || !response.body || !(isStream || type.startsWith("application/json"))) return response;
    // No JSON string spans lines, so each line can be read alone.
    const quote = (lines: string): string =>
      isStream ? lines.replace(/^data:[^\r\n]*/gm, withBigIntegersQuoted) : withBigIntegersQuoted(lines);
    let open = "";
    const quoting = new TransformStream<string, string>({
      transform(chunk, controller) {
        const end = Math.max(chunk.lastIndexOf("\n"), chunk.lastIndexOf("\r")) + 1;
        if (end > 0) controller.enqueue(quote(open + chunk.slice(0, end)));
        open = end > 0 ? chunk.slice(end) : open + chunk;
      },
      flush: (controller) => controller.enqueue(quote(open)),
    });
    const text = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(quoting);
    return new Response(text.pipeThrough(new TextEncoderStream()), response);
  };
}
