import fs from "node:fs";
import path from "node:path";

import { cacheRoot } from "../../pool/cache.js";
import { sections } from "../help.js";
import { commandRows } from "./command-help.js";
import { candidates } from "./completion.js";
import type { Shell } from "./shell.js";
import { MAX_HISTORY } from "./terminal.js";

const BUILT_INS = [
  ["help [COMMAND]", "Show commands, or one command's arguments. Also ?"],
  ["mcp read URI, mcp prompt NAME", "Read a resource, or get a prompt"],
  ["..", "Leave a scope, which a route's first word enters"],
  ["history", "Show earlier lines"],
  ["exit", "Leave. Also Ctrl-D"],
] as const;

/** The commands of the command line, in one lasting session. */
export class Repl {
  #scope: string[] = [];
  /** Newest first, as readline has it. */
  #history: string[] = [];
  readonly #historyFile: string;

  constructor(private readonly shell: Shell) {
    const { server } = shell.start();
    this.#historyFile = path.join(cacheRoot(server.env), `history-${shell.definition.name.replace(/[^\w-]/g, "-")}`);
    if (fs.existsSync(this.#historyFile))
      this.#history = fs
        .readFileSync(this.#historyFile, "utf8")
        .split("\n")
        .filter(Boolean)
        .toReversed()
        .slice(0, MAX_HISTORY);
    server.warm();
  }

  async run(): Promise<void> {
    const { terminal, definition } = this.shell;
    terminal.tell(
      `${definition.title ?? definition.name} ${definition.version}. Type help for commands, and Tab to complete.`,
    );
    for (;;) {
      const prompt = `${[definition.name, ...this.#scope].join(" ")}> `;
      const line = await terminal.readLine(prompt, {
        history: [...this.#history],
        completer: (text: string) => this.#complete(text),
      });
      if ("end" in line && line.end === "close") return;
      if ("end" in line || line.text.trim() === "") continue;
      this.#remember(line.text);
      const { words, isOpen } = splitWords(line.text);
      if (isOpen) terminal.tell("A quote or bracket is not closed.");
      else if (!(await this.#perform(words))) return;
    }
  }

  /** False to leave. A tool outranks a built-in word of the same name. */
  async #perform(words: string[]): Promise<boolean> {
    const { commands, terminal } = this.shell;
    const whole = this.#inScope(words);
    const [first, ...rest] = words;
    if (commands.find(whole) || first === "mcp") {
      if (/(^| )--input[ =]-( |$)/.test(words.join(" "))) terminal.tell("Here, --input takes a file.");
      else await this.shell.run(whole);
    } else if (commands.under(whole).length > 0) this.#scope = whole;
    else if (first === "exit" || first === "quit") return false;
    else if (first === "..") this.#scope = this.#scope.slice(0, -1);
    else if (first === "history") terminal.print(`${this.#history.toReversed().join("\n")}\n`);
    else if (first !== "help" && first !== "?") await this.shell.run(whole);
    else if (rest.length > 0) await this.shell.run([...this.#inScope(rest), "-h"]);
    else {
      const listed = this.#scope.length > 0 ? commands.under(this.#scope) : commands.served;
      terminal.print(
        sections("", [
          ["Commands", commandRows(listed)],
          ["Also", BUILT_INS],
        ]),
      );
    }
    return true;
  }

  /** Inside a scope, commands from outside it still work. */
  #inScope(words: readonly string[]): string[] {
    const { commands } = this.shell;
    const means = (each: readonly string[]): boolean =>
      commands.find(each) !== undefined || commands.under(each).length > 0;
    const scoped = [...this.#scope, ...words];
    const isOwnWord =
      /^(mcp|help|\?|exit|quit|history|\.\.)$/.test(words[0] ?? "") &&
      !commands.under(this.#scope).some(({ route }) => route![this.#scope.length] === words[0]);
    return isOwnWord || (!means(scoped) && means(words)) ? [...words] : scoped;
  }

  #complete(text: string): [string[], string] {
    const { words, isOpen } = splitWords(text);
    const typed = /\s$|^$/.test(text) || isOpen ? "" : words.pop()!;
    const before = words[0] === "help" ? words.slice(1) : words;
    const builtIns = words.length === 0 ? ["help", "history", "exit"].filter((word) => word.startsWith(typed)) : [];
    const found = isOpen
      ? []
      : [...candidates(this.shell.commands, this.#inScope(before), typed), ...builtIns].map((word) =>
          word.replace(/[\s"'\\]/g, "\\$&"),
        );
    return [found.length === 1 && !found[0]!.endsWith("/") ? [`${found[0]} `] : found, typed];
  }

  /** As in shells, a line that starts with a space is not kept. */
  #remember(line: string): void {
    if (line.startsWith(" ") || line === this.#history[0]) return;
    this.#history = [line, ...this.#history].slice(0, MAX_HISTORY);
    const kept = this.shell.start().server.secrets.mask(`${this.#history.toReversed().join("\n")}\n`);
    try {
      fs.writeFileSync(this.#historyFile, kept, { mode: 0o600 });
    } catch {
      // A full disk costs only the history.
    }
  }
}

/** Splits as a shell does, but JSON that starts a word needs no quotes around it. */
export function splitWords(line: string): { words: string[]; isOpen: boolean } {
  const words: string[] = [];
  let [word, quote, depth] = [undefined as string | undefined, "", 0];
  for (let i = 0; i < line.length; i++) {
    const character = line[i]!;
    const isJson = depth > 0 || (word === undefined && "{[".includes(character));
    if (!quote && !isJson && /\s/.test(character)) {
      if (word !== undefined) words.push(word);
      word = undefined;
      continue;
    }
    word ??= "";
    if (character === "\\" && quote !== "'" && (isJson || /[\s"'\\]/.test(line[i + 1] ?? "")))
      word += (isJson ? character : "") + (line[++i] ?? "");
    else if (quote ? character === quote : character === '"' || (character === "'" && !isJson)) {
      quote = quote ? "" : character;
      if (isJson) word += character;
    } else {
      if (isJson && !quote) depth += Number("{[".includes(character)) - Number("}]".includes(character));
      word += character;
    }
  }
  return { words: word === undefined ? words : [...words, word], isOpen: quote !== "" || depth > 0 };
}
