// Reads go to a process in lists, since a message costs more than a quick statement. Those that find themselves behind a
// long one go to another process, which is safe because they change nothing.
import os from "node:os";
import { errorMessage } from "../../../contract/errors.js";
import type { Cancellation } from "../../../core/cancellation.js";
import type { Work } from "../engine.js";
import { type Reply, SLICE_MS } from "./messages.js";
import { LOST, type Processes, type SqliteProcess } from "./processes.js";

const LONGEST_LIST = 256;
/** So many go out at once, so that the process works while the server reads further calls. */
const WORTH_SENDING = 8;
/** A statement that is seen running twice in a row has outlasted its process's slice. */
const WATCH_EVERY_MS = 2 * SLICE_MS;
/** After a long statement, others are expected for this long. */
const WARY_MS = 10_000;

interface Read {
  work: Work;
  cancellation: Cancellation;
  resolve(reply: Reply): void;
}

export class Reads {
  #queue: Read[] = [];
  /** The lists that are under way and not held up. */
  #moving = 0;
  /** More than one while a process cannot get through its list. */
  #width = 1;
  #waryUntil = 0;

  constructor(private readonly processes: Processes) {}

  /** A read that is cancelled has an empty reply. */
  add(work: Work, cancellation: Cancellation): Promise<Reply> {
    return new Promise((resolve) => {
      this.#queue.push({ work, cancellation, resolve });
      // The calls that came in together then go out together.
      if (this.#queue.length === 1 && this.#moving < this.#width) setImmediate(() => this.#dispatch());
      else if (this.#queue.length === WORTH_SENDING) this.#dispatch();
    });
  }

  #dispatch(): void {
    while (this.#moving < Math.min(this.#width, this.#queue.length)) {
      this.#moving++;
      this.processes.acquire().then(
        (process) => this.#send(process),
        (error: unknown) => {
          this.#moving--;
          for (const read of this.#queue.splice(0))
            read.resolve({ error: { code: LOST, message: errorMessage(error) } });
        },
      );
    }
  }

  #send(process: SqliteProcess): void {
    const list: Read[] = [];
    for (const read of this.#queue.splice(0, Math.min(LONGEST_LIST, Math.ceil(this.#queue.length / this.#width)))) {
      if (read.cancellation.reason) read.resolve({});
      else list.push(read);
    }
    const isWatched = list.length === 1 || performance.now() < this.#waryUntil;
    let [answered, answeredBefore, isMoving] = [0, -1, true];
    const stopMoving = (firstLeft: number): void => {
      if (!isMoving) return;
      isMoving = false;
      this.#moving--;
      this.#queue.unshift(...list.slice(firstLeft));
    };
    const finish = (): void => {
      clearInterval(watcher);
      stopMoving(answered);
      this.processes.release(process);
      this.#dispatch();
    };
    const watcher = setInterval(() => {
      if (answered === answeredBefore) {
        this.#waryUntil = performance.now() + WARY_MS;
        // Where it is not known which read is the long one, all that are left start again.
        stopMoving(isWatched ? answered + 1 : answered);
        if (isWatched ? list[answered]!.cancellation.reason : process.isAlive) process.kill();
        this.#dispatch();
      }
      answeredBefore = answered;
    }, WATCH_EVERY_MS);
    process.onReply = (reply) => {
      if (!isWatched && reply.error?.code === LOST) {
        this.#waryUntil = performance.now() + WARY_MS;
        return finish();
      }
      if (!reply.isLeft) list[answered++]!.resolve(reply);
      if (!reply.isLeft && answered < list.length && reply.error?.code !== LOST) return;
      this.#width = reply.isLeft ? os.availableParallelism() : 1;
      finish();
    };
    if (list.length === 0) finish();
    else process.send({ reads: list.map(({ work }) => work), isWatched });
  }
}
