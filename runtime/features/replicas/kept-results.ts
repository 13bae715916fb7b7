import type { SharedResults } from "../results/store.js";
import type { Link } from "./link.js";

/** Each is one key. The replica that made it deletes it when it needs the room, so its limit holds here too. */
export function sharedResults(link: Link): SharedResults {
  return {
    set: (id, record, lifetimeMs) => link.use((client) => client.set(link.key("result", id), record, "PX", lifetimeMs)),
    get: (id) => link.use((client) => client.getBuffer(link.key("result", id))),
    delete: (id) => link.use((client) => client.del(link.key("result", id))),
  };
}
