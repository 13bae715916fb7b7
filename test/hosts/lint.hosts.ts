// Lint is held to the hosts: a rule names one of them only where a case shows the fault in it.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { lint } from "../../generator/compile.js";
import { CASES } from "../author/lint-cases.js";
import { build, makeFolder, read, ROOT } from "../support/project.js";
import { startChat } from "./support/chat.js";
import { FAULTS, NO_FAULTS } from "./support/faults.js";
import { ALL_HOSTS } from "./support/hosts.js";

const productOf = (host) => host.replace(/ with .*/, "");
const PRODUCTS = [...new Set(ALL_HOSTS.map(productOf))];
const namedIn = (text) => PRODUCTS.filter((product) => text.includes(product));
const groupOf = (fault) => (fault.isAlone ? fault.rule : "together");

/** A project with a group for each case that must be served alone, and one for the rest. */
function projectOf(faults) {
  const tool = (more) => ({
    description: "Give the arguments back.",
    hints: ["read-only"],
    handler: "echo.ts",
    ...more,
  });
  const spec = {
    server: { name: "faulty" },
    groups: Object.fromEntries(
      faults.map((fault) => [groupOf(fault), { enabled: false, instructions: fault.instructions }]),
    ),
    tools: Object.fromEntries([
      ["sound", tool()],
      ...faults.flatMap((fault) =>
        Object.entries(fault.tools ?? {}).map(([name, more]) => [name, tool({ ...more, group: groupOf(fault) })]),
      ),
    ]),
  };
  return {
    "specs/a.yaml": stringify(spec, { aliasDuplicateObjects: false }),
    "specs/echo.ts":
      "export default (input) => new Promise((end) => setTimeout(end, (input.seconds ?? 0) * 1000, input));",
  };
}

async function messageOf(rule, files) {
  const { diagnostics } = await lint(makeFolder(files));
  const found = diagnostics.filter(({ code }) => code === rule);
  expect(found, rule).not.toEqual([]);
  return found.map(({ message }) => message).join(" ");
}

describe("the rules (short)", () => {
  const reproduced = (rule) =>
    PRODUCTS.filter((product) =>
      FAULTS.some((fault) => fault.rule === rule && fault.hosts.map(productOf).includes(product)),
    );

  test.for(Object.keys(CASES))("%s names the hosts that its cases show, and no other of them", async (rule) => {
    let messages = await messageOf(rule, { "specs/a.yaml": stringify(CASES[rule][0]) });
    for (const fault of FAULTS.filter((each) => each.rule === rule)) {
      const message = await messageOf(rule, projectOf([fault]));
      expect(namedIn(message)).toEqual(expect.arrayContaining(fault.hosts.map(productOf)));
      messages += message;
    }
    expect(namedIn(messages)).toEqual(reproduced(rule));
  });

  test("the manual's table says the same", () => {
    const rows = read(ROOT, "docs/checking.md")
      .split("\n")
      .map((line) => line.split(/ ?(?<!\\)\| ?/));
    const stated = Object.keys(CASES).map((rule) => [
      rule,
      namedIn(rows.find((cells) => cells[1] === `\`${rule}\``)[3]),
    ]);
    expect(stated).toEqual(Object.keys(CASES).map((rule) => [rule, reproduced(rule)]));
  });
});

describe("in the hosts", () => {
  let file;
  beforeAll(async () => void ({ server: file } = await build(projectOf([...FAULTS, ...NO_FAULTS]))));

  describe.for(ALL_HOSTS)("%s", (host) => {
    const chats = new Map();
    const chatFor = (fault, install) => {
      const key = [groupOf(fault), ...install].join(" ");
      if (!chats.has(key))
        chats.set(key, startChat(host, { file, server: "faulty", install, flags: ["--groups", groupOf(fault)] }));
      return chats.get(key);
    };
    afterAll(() => Promise.allSettled(Array.from(chats.values(), async (chat) => (await chat).stop())));
    const own = (cases) => cases.filter(({ hosts }) => hosts.includes(host));

    test.for(own(FAULTS))("mishandles $rule", async (fault) => {
      const starting = chatFor(fault, ["--plain"]);
      if (fault.failsWith?.[host]) await expect(starting).rejects.toThrow(fault.failsWith[host]);
      else expect(await fault.isWrong(await starting, host)).toBe(true);
    });

    test.for(own(FAULTS).filter(({ isMended }) => isMended))("is spared $rule once it is fitted", async (fault) => {
      expect(await fault.isWrong(await chatFor(fault, []), host)).toBe(false);
    });

    test.for(own(NO_FAULTS))("takes $rule", async (fault) => {
      const [chat, [name]] = [await chatFor(fault, ["--plain"]), Object.keys(fault.tools)];
      expect(JSON.stringify(chat.tool(name).sent)).toContain(fault.shows);
      expect((await chat.call(name, fault.given)).text).toContain(JSON.stringify(fault.given));
    });
  });
});
