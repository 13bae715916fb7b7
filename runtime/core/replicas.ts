import type { TaskStore } from "../features/tasks/task.js";
import type { SessionState } from "./session.js";

/** What a server shares with its replicas. A server that runs alone has none of it. */
export interface Replicas {
  /** Starts this replica's handles and session ids, so that a proxy can route by them. */
  readonly name: string;
  readonly isConnected: boolean;
  readonly tasks: TaskStore;
  /** For servers with no `MCP_STATE_KEY`. */
  stateKey(): Promise<string>;
  /** False if any replica has spent it. */
  spend(nonce: string, lifetimeMs: number): Promise<boolean>;
  announceChange(uri: string): void;
  /** Throws if another replica holds this session's state, or held it and is gone. */
  checkHolder(session: SessionState): Promise<void>;
  /** Tells the others if the session now has state here. It never fails. */
  noteState(session: SessionState): Promise<void>;
}
