import { describe, expect, test } from "vitest";
import { run } from "../support/project.js";
import { connect, textOf } from "../support/wire.js";
import { useSampler } from "./sampler.js";

const sampler = useSampler();
/** An address for documentation, which no machine has, so that nothing listens even if the guard fails. */
const UNASSIGNED = "192.0.2.1";
const namesWith = async (options) => (await connect(sampler.server, options)).toolNames();

describe("which tools are served", () => {
  test("a group that is off has no tools, resources or instructions", async () => {
    const wire = await connect(sampler.server);
    expect(await wire.toolNames()).not.toContain("extra-services");
    await expect(wire.call("extra-services")).rejects.toThrow("MCP_ENABLE_TOOL_GROUPS=extra");
    await expect(wire.request("resources/read", { uri: "sampler://extra" })).rejects.toThrow("No resource");
    expect(wire.greeting.instructions).toBe("Try everything.");
  });

  test("--groups serves those named, what they require, and tools with no group", async () => {
    const wire = await connect(sampler.server, { args: ["--groups", "extra"] });
    expect(await wire.toolNames()).toEqual(expect.arrayContaining(["extra-services", "count", "add"]));
    expect(wire.greeting.instructions).toBe("Try everything.\n\nThe extra group is on.");
    expect(await namesWith({ args: ["--groups", "locked", "--set", "lockCode=1"] })).not.toContain("count");
  });

  test("MCP_ENABLE_TOOL_GROUPS adds to the default set", async () => {
    expect(await namesWith({ env: { MCP_ENABLE_TOOL_GROUPS: "extra" } })).toContain("extra-services");
  });

  test("--deny removes the tools that have a hint", async () => {
    const all = await namesWith();
    const left = await namesWith({ args: ["--deny", "open-world,destructive"] });
    expect(all.filter((name) => !left.includes(name))).toEqual(["fetch-news", "wipe"]);
  });

  test("a hidden tool is no different from one that does not exist", async () => {
    const wire = await connect(sampler.server);
    expect(await wire.toolNames()).not.toContain("reset");
    await expect(wire.call("reset")).rejects.toThrow(/^Unknown tool "reset"\.$/);
  });
});

describe("settings", () => {
  const settingsWith = async (options) =>
    JSON.parse(textOf(await (await connect(sampler.server, options)).call("settings"))).config;

  test("come from a flag, else the variable, else the default", async () => {
    const env = { SAMPLER_PAGE_SIZE: "20" };
    expect(await settingsWith()).toEqual({ pageSize: 10 });
    expect(await settingsWith({ env })).toEqual({ pageSize: 20 });
    expect(await settingsWith({ env, args: ["--set", "pageSize=30"] })).toEqual({ pageSize: 30 });
    expect(await settingsWith({ env, args: ["--page-size", "40"] })).toEqual({ pageSize: 40 });
  });

  test("a secret appears in no result", async () => {
    expect(await settingsWith({ env: { SAMPLER_KEY: 'hun"ter' } })).toMatchObject({ apiKey: "[secret]" });
  });
});

describe("the command line", () => {
  test("has help and a version", () => {
    expect(run(sampler.server, ["--version"])).toMatchObject({ status: 0, stdout: "sampler 1.2.3\n" });
    expect(run(sampler.server, ["--help"]).stdout).toMatch(/--page-size.*--read-only.*counting.*SAMPLER_KEY/s);
  });

  test.for([
    [["--groups", "xtra"], 'Did you mean "extra"? The groups are: counting, extra, locked.'],
    [["--groups", "all"], '"lockCode" is required'],
    [["--deny", "scary"], '"scary" is not a hint'],
    [["--raed-only"], 'Did you mean "--read-only"?'],
    [["--page-size", "0"], "at least 1"],
    [["--set", "pagesize=1"], 'Did you mean "pageSize"?'],
    [["--set", "apiKey=x"], "Set SAMPLER_KEY instead"],
    [["--http", "--tcp"], "Choose one"],
    [["--http", "--port", "http"], "whole number"],
    [["--workspace", "no-such-folder"], "does not exist"],
    [["--http", "--port", "0", "--host", UNASSIGNED], "--allow-unauthenticated"],
    [["--tcp", "--port", "0", "--host", UNASSIGNED], "--allow-unauthenticated"],
    [["--tcp", "--port", "0", "--token", "t"], "TCP cannot check a token"],
    [["--http", "--port", "0", "--allow-origin", "example"], "is not an origin"],
  ])("refuses %j as wrong usage", ([args, message]) => {
    expect(run(sampler.server, args)).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
  });

  test("MCP_LOG_LEVEL=debug logs each call", async () => {
    const wire = await connect(sampler.server, { env: { MCP_LOG_LEVEL: "debug" } });
    await wire.call("add", { a: 1, b: 1 });
    await expect.poll(() => wire.server.logged("call")).toMatchObject([{ tool: "add" }]);
  });
});
