import { beforeAll, expect, test } from "vitest";
import { isRunning } from "../support/processes.js";
import { build, copyOf, makeFolder, read } from "../support/project.js";
import { connect, errorCodeOf, textOf } from "../support/wire.js";
import { ALL_CAPABILITIES, agreeable } from "./sampler.js";

let project;
beforeAll(async () => void (project = await build(copyOf("test/fixtures/pools"))));

const apart = (wire, action, more) => wire.call("apart", { action, ...more });
const pidOf = async (wire) => Number(textOf(await apart(wire, "pid")));

test("an isolated handler has the same ctx", async () => {
  const root = makeFolder();
  const wire = await connect(project.server, {
    args: ["--workspace", root],
    capabilities: ALL_CAPABILITIES,
    answer: agreeable,
    env: { XDG_CACHE_HOME: makeFolder() },
  });
  await apart(wire, "everything");
  expect(await wire.call("apart", { action: "everything" }, { _meta: { progressToken: 1 } })).toEqual({
    content: [{ type: "image", data: "AQ==", mimeType: "image/png" }],
    structuredContent: {
      visits: 2,
      greeting: "it's $HOME",
      isFile: true,
      outside: "outside-workspace",
      name: "Ada",
      calls: 2,
    },
  });
  expect(wire.notifications("progress")).toHaveLength(1);
  expect(read(root, "tally")).toBe("||");
  await wire.server.close();
  expect(wire.server.stderr).toMatch(/printed apart.*cleaned up apart/s);
});

test("its errors cross as they are, and its process is used again", async () => {
  const wire = await connect(project.server);
  const pid = await pidOf(wire);
  expect(errorCodeOf(await apart(wire, "refuse"))).toBe("refused");
  expect(textOf(await apart(wire, "throw"))).not.toContain("inner detail");
  await expect.poll(() => wire.server.logged("call.failed")[0]?.error).toContain("An inner detail");
  expect(await pidOf(wire)).toBe(pid);
  expect(pid).not.toBe(wire.server.child.pid);
});

test("a loop that spins is stopped at the deadline, while other calls are answered", async () => {
  const wire = await connect(project.server);
  const pid = await pidOf(wire);
  const spinning = apart(wire, "spin", { seconds: 1 });
  expect(await wire.data("open")).toEqual({});
  expect(await pidOf(wire)).not.toBe(pid);
  expect(errorCodeOf(await spinning)).toBe("timeout");
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test("passing the memory cap, or exiting, fails only that call", async () => {
  const wire = await connect(project.server);
  expect(textOf(await apart(wire, "hoard"))).toContain("limit of 64 MB");
  expect(textOf(await apart(wire, "exit"))).toContain("exit code 4");
  expect(await pidOf(wire)).toBeGreaterThan(0);
});
