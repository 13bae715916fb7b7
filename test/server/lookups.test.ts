// Resources, prompts and completion.
import { expect, test } from "vitest";
import { matchUriTemplate, parseUriTemplate } from "../../runtime/contract/uri-template.js";
import { connect } from "../support/wire.js";
import { useSampler } from "./sampler.js";

const sampler = useSampler();

test("fixed resources, templates and prompts are listed apart", async () => {
  const wire = await connect(sampler.server);
  expect((await wire.request("resources/list")).resources).toEqual([
    { uri: "sampler://bytes", name: "bytes" },
    { uri: "sampler://motto", name: "motto", mimeType: "text/plain" },
    { uri: "sampler://style", name: "style", mimeType: "text/css" },
  ]);
  expect((await wire.request("resources/templates/list")).resourceTemplates).toEqual([
    { uriTemplate: "sampler://shelves/{number}{?side}", name: "shelf" },
  ]);
  expect((await wire.request("prompts/list")).prompts[1].arguments).toEqual([
    { name: "code", required: true },
    { name: "tone", required: false },
  ]);
});

test("a resource is text, a file, bytes or typed data", async () => {
  const wire = await connect(sampler.server);
  const read = async (uri) => (await wire.request("resources/read", { uri })).contents[0];
  expect((await read("sampler://style")).text).toContain("teal");
  expect((await read("sampler://bytes")).blob).toBe("AP8=");
  expect(await read("sampler://shelves/7?side=left")).toMatchObject({
    mimeType: "application/json",
    text: '{"number":7,"side":"left"}',
  });
  await expect(read("sampler://shelves/seven")).rejects.toThrow("expected an integer");
  await expect(read("sampler://shelves/101")).rejects.toMatchObject({ code: -32002 });
  await expect(read("sampler://shelves/66")).rejects.toMatchObject({
    code: -32603,
    message: expect.not.stringContaining("inner"),
  });
});

test("a prompt names a missing argument, and takes a blank optional one as absent", async () => {
  const wire = await connect(sampler.server);
  await expect(wire.request("prompts/get", { name: "review" })).rejects.toThrow("code: missing");
  const { messages } = await wire.request("prompts/get", { name: "review", arguments: { code: "x", tone: "" } });
  expect(messages[0].content.text).toBe("Be gentle about: x");
});

test("a complete handler gives at most 100 values, and may leave an argument to its enum", async () => {
  const wire = await connect(sampler.server);
  const ref = { type: "ref/resource", uri: "sampler://shelves/{number}{?side}" };
  const complete = async (name, value) =>
    (await wire.request("completion/complete", { ref, argument: { name, value } })).completion;
  expect(await complete("number", "4")).toMatchObject({ values: { length: 100, 0: "40" }, total: 150, hasMore: true });
  expect((await complete("side", "l")).values).toEqual(["left"]);
});

test.for([
  ["a://{x}", "a://b%20c", { x: "b c" }],
  ["a://{x}", "a://b/c", undefined],
  ["a://{+x}", "a://b/c", { x: "b/c" }],
  ["a://h{/x*}", "a://h/b/c", { x: ["b", "c"] }],
  ["a://{x}{.y}", "a://b.txt", { x: "b", y: "txt" }],
  ["a://h{?x,y}", "a://h?y=2&x=1", { x: "1", y: "2" }],
  ["a://h{?x}", "a://h", {}],
  ["a://{x}", "a://%zz", undefined],
])("the template %s reads %s", ([template, uri, values]) => {
  expect(matchUriTemplate(parseUriTemplate(template), uri)).toEqual(values);
});
