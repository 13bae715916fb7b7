// Guides write a call as `tool {argument: value}`, and Lisp's own names in upper case. So any other lower-case name in
// backquotes must be a tool, or an argument or result field of a tool that the guide names.
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ROOT, read } from "../../support/project.js";
import { open } from "../lisp-live/support.js";

const GUIDES = {
  "repl-driven-development": "specs/lisp/guides/repl-driven-development.md",
  "common-lisp-expert": "specs/lisp/guides/common-lisp-expert.md",
  "cl-spec-driven-development": "specs/cl-spec/cl-spec-driven-development.md",
};

const serve = (groups) => open("sbcl", {}, { env: { MCP_ENABLE_TOOL_GROUPS: groups } });
const serveFor = (guide) => serve(guide.startsWith("cl-spec") ? "cl-spec" : "");
const listOf = async (wire, kind) => (await wire.request(`${kind}/list`))[kind];

function keysIn(schema) {
  if (typeof schema !== "object" || schema === null) return [];
  return [...Object.keys(schema.properties ?? {}), ...Object.values(schema).flatMap(keysIn)];
}

function unknownNames(guide, tools) {
  const spans = Array.from(guide.replaceAll(/^```.*?^```/gms, "").matchAll(/`([a-z][\w-]*)( [^`]*)?`/g));
  const named = tools.filter((tool) => spans.some(([, name]) => name === tool.name));
  const fields = named.flatMap((tool) => keysIn([tool.inputSchema, tool.outputSchema]));
  return spans.flatMap(([, name, args]) => {
    const tool = named.find((each) => each.name === name);
    if (!tool) return !args && fields.includes(name) ? [] : [name];
    const given = Object.keys(args ? parse(args) : {});
    return given.filter((key) => !(key in tool.inputSchema.properties)).map((key) => `${name} ${key}`);
  });
}

test("the check notices a wrong tool, argument or field", async () => {
  const guide = '`repl-evil`, `repl-eval {code: "1", pkg: "a"}`, `print_level` and `print_depth`';
  const tools = await listOf(await serve(""), "tools");
  expect(unknownNames(guide, tools)).toEqual(["repl-evil", "repl-eval pkg", "print_depth"]);
});

test.for(Object.keys(GUIDES))("%s names only tools and arguments that are served with it", async (name) => {
  const tools = await listOf(await serveFor(name), "tools");
  expect(unknownNames(read(ROOT, GUIDES[name]), tools)).toEqual([]);
});

test.for(Object.keys(GUIDES))("the prompt %s is its file", async (name) => {
  const { messages } = await (await serveFor(name)).request("prompts/get", { name });
  expect(messages.map(({ content }) => content.text.trim())).toEqual([read(ROOT, GUIDES[name]).trim()]);
});

test.for(["", "cl-spec"])(
  "with the extra groups %j, the instructions are short and name what is served",
  async (groups) => {
    const wire = await serve(groups);
    const { instructions } = wire.greeting;
    expect(instructions.length).toBeLessThan(2048);

    const prompts = (await listOf(wire, "prompts")).map(({ name }) => name);
    expect(prompts.includes("cl-spec-driven-development")).toBe(groups === "cl-spec");
    const names = instructions.match(/(?<![\w/-])[a-z]+(-[a-z]+)+/g);
    expect(names).toEqual(expect.arrayContaining(prompts));
    const served = [...(await wire.toolNames()), ...prompts, groups];
    expect(names.filter((name) => !served.includes(name))).toEqual([]);
  },
);
