// Changes to the author's files. All that is not changed stays byte for byte.
import fs from "node:fs";
import iconv from "iconv-lite";
import { decodeText, rename, writeAtomically } from "toolwright/internal/compiler";
import { shownPath } from "../../spec/source-file.js";

/** Why a rename cannot be made. */
export class Refusal extends Error {}

const ENCODINGS = ["utf-8", "utf-16le", "utf-16be"].flatMap((name) =>
  [false, true].map((addBOM) => ({ name, addBOM })),
);

interface Edit {
  start: number;
  end: number;
  text: string;
}

interface Original {
  bytes: Buffer;
  text: string;
  encode: (text: string) => Buffer;
}

export class Edits {
  readonly #originals = new Map<string, Original>();
  readonly #edits = new Map<string, Map<string, Edit>>();
  readonly moves = new Map<string, string>();

  constructor(private readonly projectDir: string) {}

  get files(): string[] {
    return [...this.#edits.keys()].toSorted();
  }

  /** With its own line ends, and no byte order mark. Offsets count in this. */
  textOf(file: string): string {
    if (!this.#originals.has(file)) this.#originals.set(file, this.#read(file));
    return this.#originals.get(file)!.text;
  }

  /** A place that is reached twice is changed once. */
  replace(file: string, start: number, end: number, text: string): void {
    if (this.textOf(file).slice(start, end) === text) return;
    if (!this.#edits.has(file)) this.#edits.set(file, new Map());
    this.#edits.get(file)!.set(start === end ? `${start} ${text}` : `${start}`, { start, end, text });
  }

  resultOf(file: string): string {
    return this.#applied(file, this.#sorted(file), 0, this.textOf(file).length);
  }

  /** The changed lines of each file, before and after. */
  describe(): string[] {
    const moves = Array.from(this.moves, ([from, to]) => `${this.#shown(from)} -> ${this.#shown(to)}`);
    const changes = this.files.flatMap((file) => {
      const text = this.textOf(file);
      const hunks: { start: number; end: number; edits: Edit[] }[] = [];
      for (const edit of this.#sorted(file)) {
        const start = text.lastIndexOf("\n", edit.start - 1) + 1;
        const end = edit.end + text.slice(edit.end).search(/\r?\n|$/);
        const last = hunks.at(-1);
        if (last && start <= last.end) Object.assign(last, { end, edits: [...last.edits, edit] });
        else hunks.push({ start, end, edits: [edit] });
      }
      return hunks.flatMap(({ start, end, edits }) => {
        const [before, after] = [text.slice(start, end), this.#applied(file, edits, start, end)].map((part) =>
          part.split(/\r?\n/),
        );
        return [
          `${this.#shown(file)}:${text.slice(0, start).split("\n").length}`,
          ...before!.filter((line) => !after!.includes(line)).map((line) => `- ${line}`),
          ...after!.filter((line) => !before!.includes(line)).map((line) => `+ ${line}`),
        ];
      });
    });
    return [...moves, ...changes];
  }

  /** Makes the changes, and takes them all back if one fails, or `finish` throws or gives false. */
  async apply(finish: () => Promise<boolean>): Promise<boolean> {
    const undo: (() => Promise<unknown>)[] = [];
    let isDone = false;
    try {
      for (const file of this.files) {
        const { bytes, encode } = this.#originals.get(file)!;
        // A link must stay one.
        const real = fs.realpathSync(file);
        if (!fs.readFileSync(real).equals(bytes)) throw new Refusal(`${this.#shown(file)} was changed meanwhile.`);
        await writeAtomically(real, encode(this.resultOf(file)));
        undo.unshift(() => writeAtomically(real, bytes));
      }
      for (const [from, to] of this.moves) {
        await rename(from, to);
        undo.unshift(() => rename(to, from));
      }
      return (isDone = await finish());
    } finally {
      for (const step of isDone ? [] : undo) await step();
    }
  }

  #read(file: string): Original {
    const bytes = fs.readFileSync(file);
    try {
      const text = decodeText(bytes);
      const encoders = ENCODINGS.map(
        ({ name, addBOM }) =>
          (each: string) =>
            iconv.encode(each, name, { addBOM }),
      );
      const encode = encoders.find((each) => each(text).equals(bytes));
      if (encode) return { bytes, text, encode };
    } catch {
      // It is refused below.
    }
    throw new Refusal(`${this.#shown(file)} is neither UTF-8 nor UTF-16. Save it as UTF-8.`);
  }

  #sorted(file: string): Edit[] {
    return [...(this.#edits.get(file)?.values() ?? [])].toSorted((a, b) => a.start - b.start || a.end - b.end);
  }

  #applied(file: string, edits: readonly Edit[], start: number, end: number): string {
    const text = this.textOf(file);
    const kept = (index: number): string => text.slice(edits[index - 1]?.end ?? start, edits[index]?.start ?? end);
    return edits.map((edit, index) => kept(index) + edit.text).join("") + kept(edits.length);
  }

  #shown(file: string): string {
    return shownPath(this.projectDir, file);
  }
}
