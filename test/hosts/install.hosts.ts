// Where each host finds the entry, and what it asks first.
import { expect, onTestFinished, test } from "vitest";
import { hold } from "../../runtime/sandbox/placeholders.js";
import { guardsIn } from "../../runtime/sandbox/protected-paths.js";
import { makeFolder, read, writeFiles } from "../support/project.js";
import { startChat } from "./support/chat.js";
import { COMMAND_LINE_HOSTS, HOSTS } from "./support/hosts.js";
import { useProbe } from "./support/probe.js";

const CLIENTS = ["Codex", "Gemini CLI", "opencode", "Claude Code"];
const probe = useProbe();

async function start(host, options) {
  const chat = await startChat(host, { cwd: makeFolder({ "a.txt": "Found it.", ...options.files }), ...options });
  onTestFinished(chat.stop);
  return chat;
}

const fileIn = async (chat) => (await chat.call("fs-read-file", { path: "a.txt" })).text;

test.for(CLIENTS)("%s finds an entry of the user's, and works in the project", async (host) => {
  expect(await fileIn(await start(host, { install: ["--scope", "user"] }))).toContain("Found it.");
});

test.for([
  ["Codex", "CODEX_HOME"],
  ["Gemini CLI", "GEMINI_CLI_HOME"],
  ["opencode", "XDG_CONFIG_HOME"],
  ["Claude Code", "CLAUDE_CONFIG_DIR"],
])("%s finds it under %s", async ([host, variable]) => {
  const folder = makeFolder(host === "Gemini CLI" ? HOSTS[host].home : {});
  expect(await fileIn(await start(host, { install: ["--scope", "user"], env: { [variable]: folder } }))).toContain(
    "Found it.",
  );
});

test("Codex ignores a project's entry until it trusts the folder, as install says", async () => {
  const chat = await start("Codex", { isTrusted: false });
  expect([chat.tools, chat.installed]).toEqual([[], expect.stringContaining("only in a folder that it trusts")]);
});

test("opencode reads the entry in the project's own file, with comments", async () => {
  expect(
    await fileIn(await start("opencode", { files: { "opencode.jsonc": '// Mine.\n{ "share": "disabled", }' } })),
  ).toContain("Found it.");
});

test.for(CLIENTS)("%s starts among the sandbox's placeholders", async (host) => {
  const afterInstall = ({ cwd }) => {
    for (const guard of guardsIn({ root: cwd, bound: cwd }, { isLasting: true })) if (guard.placeholder) hold(guard);
  };
  expect(await fileIn(await start(host, { install: ["--scope", "user"], afterInstall }))).toContain("Found it.");
});

test.for(COMMAND_LINE_HOSTS)("%s loses a part of a large result under --plain", async (host) => {
  const chat = await start(host, { ...probe, install: ["--plain"] });
  const { text } = await chat.call("lines", { count: 10_000 });
  expect([/truncated|too large/.test(text), text.match(/L\d+/g).length < 10_000]).toEqual([true, true]);
});

// Their own limits take minutes to reach, so the hour is made three seconds.
test.for([
  ["Codex", ".codex/config.toml"],
  ["Gemini CLI", ".gemini/settings.json"],
  ["opencode", "opencode.json"],
])("%s heeds the time limit that install writes", async ([host, file]) => {
  const afterInstall = ({ cwd }) => writeFiles(cwd, { [file]: read(cwd, file).replace(/\b3600(?=(000)?\b)/, "3") });
  const chat = await start(host, { ...probe, afterInstall });
  expect((await chat.call("wait", { seconds: 30 })).text).toMatch(/timed out/);
});

test("Gemini CLI fails a call whose text is a JSON list, under --plain", async () => {
  const chat = await start("Gemini CLI", { ...probe, install: ["--plain"] });
  expect((await chat.call("list")).text).toMatch(/error/i);
});

test.for(["Codex with gpt-5.5", "Claude Code"])(
  "%s hides text beside structured content, under --plain",
  async (host) => {
    const chat = await start(host, { ...probe, install: ["--plain"] });
    const { text } = await chat.call("warn");
    expect([text.includes('"left":3'), text.includes("disk")]).toEqual([true, false]);
  },
);

test.for([
  ["Codex", ".codex/config.toml"],
  ["Gemini CLI", ".gemini/settings.json"],
])("%s withholds a secret variable that the entry does not name", async ([host, file]) => {
  const afterInstall = ({ cwd }) => writeFiles(cwd, { [file]: read(cwd, file).replaceAll("PROBE_TOKEN", "OTHER") });
  const chat = await start(host, { ...probe, env: { ...probe.env, PROBE_TOKEN: "another secret" }, afterInstall });
  expect((await chat.call("settings")).text).toContain("key of 13, region north, token undefined");
});

test("Gemini CLI does not work in a folder that it does not trust", async () => {
  await expect(start("Gemini CLI", { isTrusted: false })).rejects.toThrow(/trust/);
});
