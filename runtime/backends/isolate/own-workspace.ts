// `ctx.workspace` of a confined handler. Its own process opens each file, so that the system has the last word.
import { ANONYMOUS } from "../../contract/principal.js";
import { MASK } from "../../core/secrets.js";
import { SessionState } from "../../core/session.js";
import type { Root } from "../../sandbox/roots.js";
import { ReadOnlyWorkspace, Workspace, type WorkspaceHost } from "../../sandbox/workspace.js";
import type { Channel } from "./channel.js";

type Remote = (...path: string[]) => (...args: unknown[]) => Promise<unknown>;

export function ownWorkspace(channel: Channel, remote: Remote, mayWrite: boolean, signal: AbortSignal): object {
  const host: WorkspaceHost = {
    session: new SessionState("", ANONYMOUS.id, () => {}),
    serverRoot: undefined,
    callerRoot: () => remote("workspace", "findRoot")() as Promise<Root | undefined>,
    rootAdvice: () => "",
    throwIfEnded: () => signal.throwIfAborted(),
    secrets: {
      isMaskedCopy: async (data, readOld) =>
        Buffer.from(data).includes(MASK) && (await remote("files", "isMaskedCopy")(data, await readOld())) === true,
    },
    notify: (notice) => void remote("files", "notify")(notice),
    async withLock(file, work) {
      // What `work` throws must keep its code, which would not cross.
      let outcome: Promise<void> | undefined;
      const name = channel.offer(() => (outcome = (async () => work())()).catch(() => {}));
      await remote("files", "lock")(file, name).finally(() => channel.offered.delete(name));
      return outcome;
    },
  };
  return Object.assign(mayWrite ? new Workspace(host) : new ReadOnlyWorkspace(host), {
    root: remote("workspace", "root"),
    setRoot: remote("workspace", "setRoot"),
  });
}
