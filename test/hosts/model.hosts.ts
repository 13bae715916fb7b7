// What reaches the model from an installed server.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startChat } from "./support/chat.js";
import { ALL_HOSTS, HOSTS, titled } from "./support/hosts.js";
import { useProbe } from "./support/probe.js";

const probe = useProbe();

describe.for(ALL_HOSTS.map(titled))("%s", ([, host]) => {
  const isCommandLine = HOSTS[host].client !== undefined;
  let chat;
  beforeAll(async () => {
    chat = await startChat(host, probe);
  });
  afterAll(() => chat?.stop());

  test("shows each tool with its description", () => {
    for (const name of ["echo-input", "draw", "warn", "list", "fail", "settings", "lines", "wait"])
      expect(chat.tool(name), name).toBeDefined();
    expect(chat.tool("echo-input").description).toContain("Give the arguments back.");
  });

  test("shows an argument's description, default, bounds, pattern and format", () => {
    const sent = JSON.stringify(chat.tool("echo-input").sent);
    for (const words of [
      /How many\./,
      /default\W+13/,
      /minimum\W+2/,
      /maximum\W+77/,
      /\^zq\[0-9\]\+\$/,
      /format\W+uri/,
    ])
      expect(sent).toMatch(words);
  });

  test("shows the instructions, unless it is an SDK", () => {
    expect(chat.prompt.includes("Tools that show what a host passes on.")).toBe(isCommandLine);
    expect((chat.prompt + JSON.stringify(chat.tools)).includes("This is the second line.")).toBe(isCommandLine);
  });

  test("passes arguments, and null where it is allowed", async () => {
    const own = host === "Gemini CLI" ? { wait_for_previous: true } : {};
    expect((await chat.call("echo-input", { code: "zq1", memo: null, ...own })).text).toContain(
      '{"code":"zq1","memo":null,"count":13}',
    );
  });

  test("gives the model a picture beside structured content", async () => {
    const { text, images } = await chat.call("draw");
    expect(images).toEqual([expect.stringMatching(/^iVBORw0KGgo/)]);
    expect(text).toContain("A dot.");
    // The others speak a revision in which a log line is a notification, which is not for the model.
    expect(text.includes("The ink is low.")).toBe(!/Gemini|opencode/.test(host));
  });

  test("gives the model a second text beside structured content", async () => {
    expect((await chat.call("warn")).text).toMatch(/Three are left\..*The disk is nearly full\./s);
  });

  test("gives the model a list", async () => {
    expect((await chat.call("list")).text).toContain("[1,2,3]");
  });

  test("gives the model a result of many short lines whole", async () => {
    expect((await chat.call("lines", { count: 2500 })).text.match(/L\d+/g)).toHaveLength(2500);
  });

  test.runIf(isCommandLine)(
    "gives the model all of a result that the server has cut, through read_result",
    async () => {
      const [, handle] = /"handle":"(\w+)"/.exec((await chat.call("lines", { count: 12_000 })).text);
      let [offset, whole] = [0, ""];
      while (offset !== undefined) {
        const page = JSON.parse(/\{"text":.*\}/.exec((await chat.call("read_result", { handle, offset })).text)[0]);
        [offset, whole] = [page.next_offset, whole + page.text];
      }
      expect(whole.match(/L\d+/g)).toHaveLength(12_000);
    },
  );

  test("gives the model an error with its code, and what is wrong with an argument", async () => {
    expect((await chat.call("fail")).text).toMatch(/Fill it first\..*empty-shelf/s);
    expect((await chat.call("echo-input", { count: 78 })).text).toMatch(/count.*77/);
  });

  test("gives the server the person's variables, and leaves an unset one unset", async () => {
    expect((await chat.call("settings")).text).toContain("key of 13, region north, token undefined");
  });

  test("ends its turn", async () => {
    expect(await chat.finish()).toBe(0);
  });
});
