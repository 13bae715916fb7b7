// Starting a program, and searching for what an ended one has left, each stop the whole server for some milliseconds.
// In a crowd of them, other calls get their turn in between.

/** With fewer programs than this, nothing waits. */
export const CROWD = 8;

const jobs = new Map<string, (() => void)[]>();
let isResting = false;

/** Runs `job` when the server has been free for as long as the last one took. Owners take turns. */
export function inTurn(owner: string, job: () => void): void {
  if (!jobs.has(owner)) jobs.set(owner, []);
  jobs.get(owner)!.push(job);
  if (!isResting) rest(0);
}

function rest(ms: number): void {
  isResting = true;
  setTimeout(() => {
    const [owner, own] = jobs.entries().next().value ?? [];
    if (!own) return void (isResting = false);
    const job = own.shift()!;
    jobs.delete(owner!);
    if (own.length > 0) jobs.set(owner!, own);
    const began = performance.now();
    try {
      job();
    } finally {
      rest(performance.now() - began);
    }
  }, ms);
}
