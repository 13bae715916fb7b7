import { describe, expect, test } from "vitest";
import { splitWords } from "../../runtime/shell/commands/repl.js";
import { useSampler } from "../server/sampler.js";
import { makeFolder, read } from "../support/project.js";
import { hasTerminal, inTerminal } from "../support/terminal.js";
import { BOOK, useContacts } from "./contacts.js";

const contacts = useContacts();
const sampler = useSampler();

async function repl(server, prompt, cwd = makeFolder()) {
  const terminal = inTerminal([process.execPath, server], { cwd, env: { XDG_CACHE_HOME: cwd } });
  await terminal.sees(prompt);
  return terminal;
}

/** Types each group of keys, and waits for the texts that follow it. */
async function converse(terminal, turns) {
  for (const [keys, ...texts] of turns) {
    terminal.type(keys);
    for (const text of texts) await terminal.sees(text);
  }
}

describe.runIf(hasTerminal)("in a terminal", () => {
  test("the REPL has help, scopes, completion, confirmation and lasting history", async () => {
    const cwd = makeFolder(BOOK);
    const terminal = await repl(contacts.server, "contacts> ", cwd);
    await converse(terminal, [
      ["help\r", "contacts reset", "contacts> "],
      ["contacts\r", "contacts contacts> "],
      ["li"],
      ["\t", "list "],
      ["--c"],
      ["\t", "--circle "],
      ["w"],
      ["\t", "work "],
      ["\r", "Front Desk", "> "],
      ["delete 1\r", "[y/N] "],
      ["n\r", "declined", "> "],
      ["delete 2\r", "[y/N] "],
      ["y\r", "chess@example.org", "> "],
      ["..\r", "\ncontacts> "],
      ["\x04"],
    ]);
    expect(await terminal.exited).toBe(0);
    expect(JSON.parse(read(cwd, "contacts.json")).map(({ id }) => id)).toEqual([1]);
    await converse(await repl(contacts.server, "contacts> ", cwd), [["\x1b[A\x1b[A", "delete 2"]]);
  });

  test("Ctrl-C cancels a call or a question, and the session goes on", async () => {
    const terminal = await repl(sampler.server, "sampler> ");
    await converse(terminal, [
      ["count\r", "count: 1", "> "],
      ["wait --ms 600000\r", "waiting"],
      ["\x03", "Cancelled.", "> "],
      ["interview\r", "name (string): "],
      ["\x03", "Cancelled.", "> "],
      ["half a line\x03", "> "],
      ["interview\r", "name (string): "],
      ["Ada\r", "age (integer): "],
      ["-1\r", "not a valid answer", "age (integer): "],
      ["36\r", "Ada is 36.", "> "],
      ["count\rcount\r", "count: 2", "count: 3", "> "],
      ["exit\r", "session cleaned up"],
    ]);
    expect(await terminal.exited).toBe(0);
  });

  test("a command draws progress as a bar", async () => {
    const terminal = inTerminal([process.execPath, sampler.server, "report"]);
    await terminal.sees("[############------------] 1/2 step 1");
    expect(await terminal.exited).toBe(0);
  });
});

test.for([
  [`a "b c" 'd "e"' f\\ g ""`, ["a", "b c", 'd "e"', "f g", ""]],
  [`--box {"w": [1, "} \\""]} x`, ["--box", `{"w": [1, "} \\""]}`, "x"]],
  ["C:\\Users\\a", ["C:\\Users\\a"]],
])("the line %s is split into words", ([line, words]) => {
  expect(splitWords(line)).toEqual({ words, isOpen: false });
});
