import readline from "node:readline";
import tty from "node:tty";

export type Line = { text: string } | { end: "interrupt" | "close" };

export const MAX_HISTORY = 1000;
const BAR_CELLS = 24;
/** Where no bar can be drawn, progress is a line at most this often. */
const PLAIN_PROGRESS_MS = 1000;

/** The person's end. Make it before handlers are loaded, since `process.stdout.write` is then diverted. */
export class Terminal {
  readonly canAsk = process.stdin.isTTY && process.stderr.isTTY;
  /** Ends the call under way. */
  onInterrupt: (() => void) | undefined;
  readonly #writeOut = process.stdout.write.bind(process.stdout);
  readonly #writeError = process.stderr.write.bind(process.stderr);
  readonly #pasted: string[] = [];
  #hasBar = false;
  #lastProgress = 0;
  #screen: tty.WriteStream | undefined;

  constructor() {
    // A reader such as `head` may leave early.
    process.stdout.on("error", () => {});
  }

  /** A stream for line editing that is not diverted. */
  get screen(): tty.WriteStream {
    return (this.#screen ??= new tty.WriteStream(process.stderr.isTTY ? 2 : 1));
  }

  print(text: string): void {
    this.clearBar();
    this.#writeOut(process.stdout.isTTY ? printable(text) : text);
  }

  /** Feedback, which stays out of what is piped. */
  tell(text: string): void {
    this.clearBar();
    this.#writeError(`${process.stderr.isTTY ? printable(text) : text}\n`);
  }

  progress(done: number, total: number | undefined, message = ""): void {
    const text = `${total === undefined ? done : `${done}/${total}`} ${message.replace(/\s+/g, " ")}`.trim();
    if (!process.stderr.isTTY || process.env.TERM === "dumb") {
      if (done !== total && Date.now() - this.#lastProgress < PLAIN_PROGRESS_MS) return;
      this.#lastProgress = Date.now();
      return this.tell(text);
    }
    const filled = total ? Math.round(BAR_CELLS * Math.max(0, Math.min(1, done / total))) : undefined;
    const bar = filled === undefined ? "" : `[${"#".repeat(filled).padEnd(BAR_CELLS, "-")}] `;
    this.#writeError(`\r${printable(bar + text).slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
    this.#hasBar = true;
  }

  clearBar(): void {
    if (this.#hasBar) this.#writeError("\r\x1b[K");
    this.#hasBar = false;
  }

  /** Between lines the terminal is in its usual mode, so that Ctrl-C is a signal and typing ahead is kept. */
  readLine(
    prompt: string,
    options: Pick<readline.ReadLineOptions, "completer" | "history" | "signal"> = {},
  ): Promise<Line> {
    this.clearBar();
    const pasted = this.#pasted.shift();
    if (pasted !== undefined) return Promise.resolve({ text: pasted });
    const editor = readline.createInterface({
      ...options,
      input: process.stdin,
      output: this.screen,
      prompt: printable(prompt),
      historySize: MAX_HISTORY,
    });
    return new Promise((resolve) => {
      let line: Line | undefined;
      editor.on("line", (text) => {
        if (line) this.#pasted.push(text);
        line ??= { text };
        // The other lines of a paste are in the same chunk.
        queueMicrotask(() => editor.close());
      });
      editor.on("SIGINT", () => {
        line ??= { end: "interrupt" };
        editor.close();
      });
      editor.on("close", () => {
        if (!line || "end" in line) this.screen.write("\n");
        resolve(line ?? { end: "close" });
      });
      editor.prompt();
    });
  }

  flush(): Promise<unknown> {
    return Promise.all([this.#writeOut, this.#writeError].map((write) => new Promise((resolve) => write("", resolve))));
  }
}

/** A tool's text must not steer the terminal. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, (control) => (control === "\r" ? "" : "\ufffd"));
}
