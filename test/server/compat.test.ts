// The profiles of single hosts. test/hosts/ shows in each host why they are needed.
import { Ajv } from "ajv";
import { beforeAll, expect, test } from "vitest";
import { adaptTools } from "../../runtime/features/compat/adapt.js";
import { build, read, ROOT } from "../support/project.js";
import { connect, STATELESS } from "../support/wire.js";

const object = (properties, more) => ({ type: "object", properties, ...more });
const adapt = (profile, inputSchema, more) =>
  adaptTools([{ name: "t", description: "Do it.", inputSchema, ...more }], profile, {})[0];
const bytes = (value) => JSON.stringify(value).length;

test("for Codex, what it strips is said in words, where a declaration has a comment", () => {
  const { description, inputSchema } = adapt(
    "codex",
    object(
      {
        size: { type: "integer", minimum: 1, maximum: 9, default: 3, description: "How many." },
        tags: { type: "array", maxItems: 2, items: { type: "string", pattern: "^\\p{L}+$", format: "uri" } },
        either: { anyOf: [{ type: "string", minLength: 1 }, { type: "number" }, { type: "null" }] },
        default: { type: "array", prefixItems: [{ type: "string" }, { type: "integer" }], items: false },
      },
      { description: "All of it." },
    ),
  );
  expect(description).toBe("Do it.\n\nAll of it.");
  expect(inputSchema.properties).toEqual({
    size: { type: "integer", description: "How many. (default 3, minimum 1, maximum 9)" },
    tags: {
      type: "array",
      items: { type: "string" },
      description: "(maxItems 2). Each: (format uri, pattern ^\\p{L}+$)",
    },
    either: {
      anyOf: [{ type: "string" }, { type: "number" }, { type: "null" }],
      description: "As string: (minLength 1)",
    },
    default: {
      type: "array",
      items: { anyOf: [{ type: "string" }, { type: "integer" }] },
      description: "In order: string, integer.",
    },
  });
});

test("for Codex, every default of the bundled tools is in a description", () => {
  const { tools } = JSON.parse(read(ROOT, "generated/catalog.json"));
  const shown = adaptTools(tools, "codex", {});
  const unseen = tools.flatMap(({ name, inputSchema }, index) =>
    Object.entries(inputSchema.properties)
      .filter(
        ([field, schema]) =>
          (schema.default ?? null) !== null &&
          !shown[index].inputSchema.properties[field].description?.includes(
            `default ${JSON.stringify(schema.default)}`,
          ),
      )
      .map(([field]) => `${name}.${field}`),
  );
  expect(unseen).toEqual([]);
});

test("for Codex, the descriptions of a large schema move to the tool's", () => {
  const { description, inputSchema } = adapt(
    "codex",
    object({ box: object({ size: { type: "integer", default: 1, description: "x".repeat(5000) } }) }),
  );
  expect(description).toMatch(/\n- box\.size: x{5000}\. \(default 1\)$/);
  expect(inputSchema).toEqual(object({ box: object({ size: { type: "integer" } }) }));
});

test.for(["portable", "gemini", "openai", "codex"])(
  "schemas that all refer to each other stay bounded under %s",
  (profile) => {
    const ref = (index) => ({ $ref: `#/$defs/S${index % 20}` });
    const links = (index) => Object.fromEntries([1, 3, 7, 11].map((step) => [`to${step}`, ref(index + step)]));
    const $defs = Object.fromEntries(
      Array.from({ length: 20 }, (_, index) => [`S${index}`, object({ id: { type: "string" }, ...links(index) })]),
    );
    const schema = object({ first: ref(0), last: ref(5) }, { $defs });
    const { inputSchema } = adapt(profile, schema);
    expect(bytes(inputSchema)).toBeLessThan(3 * bytes(schema));
    expect(Object.keys(inputSchema.properties.last.properties)).toEqual(["id", "to1", "to3", "to7", "to11"]);
  },
);

test("a client that checks calls against Gemini's schema lets null through where it is allowed", () => {
  const orNull = (...branches) => ({ anyOf: [...branches, { type: "null" }] });
  const schema = object({
    a: orNull({ type: "string" }),
    b: orNull({ enum: ["x"] }),
    c: orNull({ type: "string" }, { type: "integer" }),
    d: { type: "string" },
  });
  const validate = new Ajv().compile(adapt("gemini", schema).inputSchema);
  expect([validate({ a: null, b: null, c: null }), validate({ d: null })]).toEqual([true, false]);
});

test("no profile publishes a Unicode property, a boolean field or a tuple in a result", () => {
  const { inputSchema, outputSchema } = adapt(
    "portable",
    object({ a: { type: "string", pattern: "\\p{L}" } }, { required: ["b"] }),
    { outputSchema: object({ a: true, b: false }) },
  );
  expect(inputSchema.properties).toEqual({ a: { type: "string", description: "pattern: \\p{L}." }, b: {} });
  expect(outputSchema).toEqual(object({ a: {}, b: { not: {} } }));
  expect(
    adapt("portable", object({}), { outputSchema: object({ a: { prefixItems: [{}], items: false } }) }).outputSchema,
  ).toBeUndefined();
});

let server;
beforeAll(async () => {
  ({ server } = await build({
    "specs/page.html": "<p>",
    "specs/give.ts": `import { image, result } from "toolwright/runtime";
export default ({ text, picture, log, data }, ctx) => {
  if (log) ctx.log("warning", log);
  const content = [...(text ? [text] : []), ...(picture ? [image("AA==", "image/png")] : [])];
  return result({ content: content.length > 0 ? content : undefined, data });
};`,
    "specs/a.yaml": `
x-tool: &tool
  description: Give it.
  hints: [read-only]
  handler: give.ts
  input: { text?: string, picture?: boolean, log?: string, data?: object }
resources:
  page: { uri: "ui://page", description: A page., file: page.html }
tools:
  free: { <<: *tool }
  typed: { <<: *tool, output: { a: any } }
  shown: { <<: *tool, output: { a: any }, app: { resource: page } }
`,
  }));
});

const serve = (profile) => connect(server, { revision: STATELESS, args: ["--compat", profile] });
const partsOf = ({ content, structuredContent }) => [content.map(({ type, text }) => text ?? type), structuredContent];

test.for(["codex", "claude-code"])("for %s, structured content never hides the rest of a result", async (profile) => {
  const wire = await serve(profile);
  const give = async (input, tool = "typed") => partsOf(await wire.call(tool, { data: { a: 1 }, ...input }));
  expect(await give({})).toEqual([['{"a":1}'], { a: 1 }]);
  expect(await give({ log: "Low." })).toEqual([['{"a":1}', "[warning] Low."], undefined]);
  expect(await give({ picture: true })).toEqual([["image", '{"a":1}'], undefined]);
  expect(await give({ text: "All.", picture: true, data: { a: "x".repeat(3000) } })).toEqual([
    ["All.", "image"],
    undefined,
  ]);
  expect(await give({ picture: true }, "shown")).toEqual([["image"], { a: 1 }]);
  const { tools } = await wire.request("tools/list");
  expect(tools.filter((tool) => tool.outputSchema).map(({ name }) => name)).toEqual(["shown"]);
});

test("for Gemini CLI, its own argument is dropped, and text that is JSON comes with an object", async () => {
  const wire = await serve("gemini");
  expect(partsOf(await wire.call("free", { text: "[1]", wait_for_previous: true }))).toEqual([
    ["[1]"],
    { result: "[1]" },
  ]);
  expect(partsOf(await wire.call("free", { text: "[1] one" }))).toEqual([["[1] one"], undefined]);
});

test("for opencode, a text of more lines than it keeps comes as one line", async () => {
  const wire = await serve("opencode");
  const [few, many] = [1989, 1990].map((count) => `${"a\n".repeat(count)}z`);
  expect(partsOf(await wire.call("free", { text: few }))[0]).toEqual([few]);
  expect(partsOf(await wire.call("free", { text: many }))[0]).toEqual([JSON.stringify({ text: many })]);
});
