// The one connection of a server behind `dev` on stdio.
import type { RpcError } from "../../contract/errors.js";
import type { Dispatcher } from "../../protocol/dispatcher.js";
import { type Channel, parseMessage, type Reply } from "../../protocol/messages.js";
import { type Job, tellDev, type Transport } from "./job.js";
import { type Forwarded, STDIO_SESSION } from "./messages.js";
import { announceChange } from "./plugin.js";
import { restoreHandshake, saveHandshake } from "./sessions.js";

export function stdio(dispatcher: Dispatcher): Transport {
  dispatcher.open({ transport: "stdio" });
  const { catalog, limits } = dispatcher.parts;
  const connection = dispatcher.connectStream(catalog.localPrincipal);
  const notices: Channel = { send: (json) => tellDev({ type: "notice", json }), isCongested: false };
  connection.setChannel(notices);
  let underWay = 0;
  let queue = Promise.resolve();
  let lookAgain: (() => void) | undefined;
  /** `dev` reads on whatever a server does, so messages wait for room here, in their order. */
  const inTurn = (isDue: () => boolean, act: () => unknown): Promise<void> =>
    (queue = queue.then(async () => {
      while (!isDue()) await new Promise<void>((resolve) => (lookAgain = resolve));
      act();
    }));
  const hasRoom = (): boolean => underWay - connection.waitingCount < limits.maxRequests;
  const answer = async ({ body }: Forwarded, job: Job): Promise<Reply | undefined> => {
    const send = (json: string): void => {
      job.write(json);
      lookAgain?.();
    };
    return connection.handle(parseMessage(body!, limits), { send, isCongested: false });
  };
  return {
    async serve(request, job) {
      await inTurn(hasRoom, () => underWay++);
      const reply = await answer(request, job).catch((error: RpcError) => connection.refuse(undefined, error));
      if (reply) job.write(reply.json);
      saveHandshake(STDIO_SESSION, connection);
      job.end();
      underWay--;
      lookAgain?.();
    },
    restore({ handshake }) {
      if (restoreHandshake(connection, handshake!)) announceChange(notices);
    },
    // Tasks are not waited for, since nobody is left to ask for their results.
    async finish() {
      await queue;
      connection.endInput();
      await inTurn(
        () => underWay === 0,
        () => {},
      );
    },
  };
}
