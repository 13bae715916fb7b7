import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { hasProgram } from "../support/programs.js";
import { makeFolder, run } from "../support/project.js";
import { hasTerminal, inTerminal } from "../support/terminal.js";
import { useContacts } from "./contacts.js";

const contacts = useContacts();

test.for([
  [["con"], ["contacts"]],
  [["--read-only", "contacts", ""], ["list"]],
  [
    ["contacts", "list", "--circle=f"],
    ["--circle=family", "--circle=friends"],
  ],
  [["--read"], ["--read-only"]],
  [
    ["mcp", "install", "cl"],
    ["claude-code", "claude-desktop"],
  ],
])("%j completes to %j", ([words, found]) => {
  expect(
    run(contacts.server, ["mcp", "complete", "--", ...words])
      .stdout.trim()
      .split("\n"),
  ).toEqual(found);
});

describe.runIf(hasTerminal)("the script", () => {
  const shells = [
    ["bash", ["--norc"], "source <(book mcp completion bash)"],
    ["zsh", ["-f"], "autoload -U compinit; compinit -u -D; source <(book mcp completion zsh)"],
    ["fish", ["--no-config", "--private"], "book mcp completion fish | source"],
  ].filter(([shell]) => hasProgram(shell, `Install ${shell}.`));

  test.for(shells)("works in %s", async ([shell, args, load]) => {
    const bin = makeFolder();
    fs.symlinkSync(contacts.server, path.join(bin, "book"));
    const env = { HOME: bin, PATH: [bin, path.dirname(process.execPath), process.env.PATH].join(path.delimiter) };
    const terminal = inTerminal([shell, ...args], { cwd: bin, env });
    terminal.type(`stty cols 200 rows 50; ${load}; echo LOAD''ED\r`);
    await terminal.sees("LOADED");
    terminal.type("book add-c\t--name N --email n@example.com --circle=fa\t\r");
    await terminal.sees("circle: family");
    expect(fs.existsSync(path.join(bin, "contacts.json"))).toBe(true);
  });
});
