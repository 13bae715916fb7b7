import { inBackground } from "../contract/timers.js";
import type { Core } from "../core/core.js";
import type { Channel } from "./messages.js";

const RETRY_MS = 250;

/** Tells one subscriber of changes. While it cannot be reached, each URI waits once, however often it changes. */
export class ChangeNotices {
  readonly #waiting = new Set<string>();
  readonly #stopListening: () => void;
  #retry: NodeJS.Timeout | undefined;

  constructor(
    changes: Core["changes"],
    uris: ReadonlySet<string>,
    private readonly channel: () => Channel | undefined,
    private readonly meta?: object,
  ) {
    this.#stopListening = changes.on(({ uri }) => {
      if (!uris.has(uri)) return;
      this.#waiting.add(uri);
      this.flush();
    });
  }

  flush(): void {
    const channel = this.channel();
    for (const uri of channel ? this.#waiting : []) {
      if (channel!.isCongested) break;
      this.#waiting.delete(uri);
      const params = { uri, _meta: this.meta };
      channel!.send(JSON.stringify({ jsonrpc: "2.0", method: "notifications/resources/updated", params }));
    }
    clearTimeout(this.#retry);
    if (channel && this.#waiting.size > 0) this.#retry = inBackground(setTimeout(() => this.flush(), RETRY_MS));
  }

  stop(): void {
    clearTimeout(this.#retry);
    this.#stopListening();
  }
}
