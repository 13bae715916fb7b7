// What only 2026-07-28 has: request state, and feedback that travels with the result.
import { afterEach, describe, expect, test, vi } from "vitest";
import { openState, sealState } from "../../runtime/protocol/request-state.js";
import { connect, errorCodeOf, STATELESS, textOf } from "../support/wire.js";
import { ALL_CAPABILITIES, agreeable, useSampler } from "./sampler.js";

const sampler = useSampler();
const open = (args) =>
  connect(sampler.server, { revision: STATELESS, capabilities: ALL_CAPABILITIES, answer: agreeable, args });
const ACCEPT = { action: "accept", content: { name: "Ada" } };

afterEach(() => void vi.useRealTimers());

describe("request state", () => {
  test("is bound to the arguments, and cannot be altered", async () => {
    const wire = await open(["--confirm"]);
    const wipe = (what, more) => wire.send("tools/call", { name: "wipe", arguments: { what }, ...more });
    const { inputRequests, requestState } = (await wipe("a crumb")).result;
    const inputResponses = { [Object.keys(inputRequests)[0]]: ACCEPT };
    expect((await wipe("everything", { inputResponses, requestState })).error.code).toBe(-32602);
    expect((await wipe("a crumb", { inputResponses, requestState: `x${requestState}` })).error.code).toBe(-32602);
    expect((await wipe("a crumb", { inputResponses })).result.resultType).toBe("input_required");
    expect(wire.server.stderr).not.toContain("wiped");
    expect(textOf((await wipe("a crumb", { inputResponses, requestState })).result)).toBe("Wiped.");
    expect((await wipe("a crumb", { inputResponses, requestState })).result.resultType).toBe("input_required");
  });

  test("expires", async () => {
    const sealed = await sealState("kept", "binding", "key");
    expect(await openState(sealed, "binding", "key")).toBe("kept");
    vi.setSystemTime(Date.now() + 31 * 60_000);
    await expect(openState(sealed, "binding", "key")).rejects.toThrow("expired");
  });

  test("is not needed for ask", async () => {
    const { result } = await (await open()).send("tools/call", { name: "interview", inputResponses: { who: ACCEPT } });
    expect(Object.values(result.inputRequests).map(({ params }) => params.message)).toEqual(["Age of Ada?"]);
  });
});

test("an answer that breaks its form fails the call", async () => {
  const inputResponses = { who: { action: "accept", content: { name: 5 } } };
  expect(errorCodeOf(await (await open()).call("interview", {}, { inputResponses }))).toBe("bad-answer");
});

test("no secret is asked for in a form", async () => {
  const wire = await open();
  expect(errorCodeOf(await wire.call("ask-password"))).toBe("secret-in-form");
  expect(wire.asked).toEqual([]);
});

describe("with no log level, messages", () => {
  test("follow a tool's payload or its error", async () => {
    const wire = await open();
    const result = await wire.call("report");
    expect(textOf(result)).toBe('{"done":true}\n[debug] A detail.\n[warning] A worry.');
    expect(result.structuredContent).toEqual({ done: true });
    expect(textOf(await wire.call("report", { fails: true }))).toMatch(/^It broke.*A worry/s);
    expect(wire.notifications("message")).toEqual([]);
  });

  test("follow a prompt's messages", async () => {
    const { messages } = await (await open()).request("prompts/get", { name: "dialogue", arguments: { turns: "2" } });
    expect(messages.map(({ content }) => content.text ?? content.type)).toEqual([
      "Talk for 3 turns.",
      "image",
      "[info] Made a dialogue.",
    ]);
  });

  test("are dropped by a read that succeeds, and carried by one that fails", async () => {
    const wire = await open();
    expect(JSON.stringify(await wire.request("resources/read", { uri: "sampler://shelves/1" }))).not.toContain(
      "Looked",
    );
    await expect(wire.request("resources/read", { uri: "sampler://shelves/13" })).rejects.toThrow(/unlucky.*Looked/s);
  });
});
