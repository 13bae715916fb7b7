// docs/examples/desk, as two tenants use it.
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { createOffice } from "../../docs/examples/desk/office.mjs";
import { hasPostgres, withDrivers } from "../sql/support.js";
import { startPostgres } from "../support/postgres.mjs";
import { build, copyOf, makeFolder, read, toolwright, typeErrors } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { dial, errorCodeOf, STATELESS, TAKES_TASKS } from "../support/wire.js";
import { hasRedis, startRedis } from "./programs.js";
import { reach } from "./service.js";

const CALLS = 10_000;
let desk;
beforeAll(async () => void (desk = await build(withDrivers(copyOf("docs/examples/desk")))));

test("the desk has no finding, passes strict tsc, and its examples are true", () => {
  expect(typeErrors(desk.dir)).toBe("");
  expect(toolwright(["check", "--strict"], { cwd: desk.dir })).toMatchObject({ status: 0, stderr: "" });
  expect(toolwright(["test", "--dotenv", "local.env"], { cwd: desk.dir }).stdout).toContain("6 passed, 0 failed");
});

test.runIf(hasRedis && hasPostgres)(
  "of 10,000 interleaved calls on two replicas, nothing of one tenant reaches the other",
  { timeout: 240_000 },
  async () => {
    const office = createOffice();
    await once(office.server.listen(0, "127.0.0.1"), "listening");
    forThisTest({ close: () => office.server.close().closeAllConnections() });
    const [redis, workspace] = [await startRedis(), makeFolder()];
    const postgres = forThisTest(await startPostgres(read(desk.dir, "migrations/001_tickets.sql")));
    const options = {
      env: { DESK_OFFICE: `http://127.0.0.1:${office.server.address().port}`, DESK_DATABASE_URL: postgres.url },
    };
    const args = ["--redis", redis.url, "--workspace", workspace, "--dotenv", path.join(desk.dir, "local.env")];
    const replicas = await Promise.all(
      ["a", "b"].map(async (name) =>
        forThisTest(await listen(desk.server, "http", [...args, "--replica", name], options)),
      ),
    );
    const capabilities = { ...TAKES_TASKS, elicitation: {} };
    const answer = (_method, { requestedSchema }) => ({
      action: "accept",
      content: requestedSchema.properties.days && { days: 2 },
    });
    const wireOf = (tenant, { url }) =>
      dial(url, { revision: STATELESS, capabilities, answer, headers: { authorization: `Bearer ${tenant}-token` } });
    const wires = {};
    for (const tenant of ["north", "south"])
      wires[tenant] = await Promise.all(replicas.map((replica) => wireOf(tenant, replica)));

    let made = 0;
    async function round(tenant, other, turn) {
      const [here, there, stranger] = [wires[tenant][turn % 2], wires[tenant][(turn + 1) % 2], wires[other][turn % 2]];
      const title = `${tenant} ${turn}`;
      const call = (wire, name, input) => (made++, wire.call(name, input));
      expect((await call(here, "open-ticket", { title: ` ${title} ` })).structuredContent).toMatchObject({
        tenant,
        title,
      });
      for (const wire of [here, there, here, there]) {
        const { rows: tickets } = (await call(wire, "my-tickets")).structuredContent;
        expect(new Set(tickets.flatMap((ticket) => [ticket.tenant, ticket.title.split(" ")[0]]))).toEqual(
          new Set([tenant]),
        );
      }
      if (turn % 5 > 0) return;
      expect((await call(here, "my-plan")).structuredContent.tenant).toBe(tenant);
      const { session } = (await call(here, "start-draft", { title })).structuredContent;
      expect(errorCodeOf(await call(stranger, "finish-draft", { session }))).toBe("no-session");
      expect((await call(here, "finish-draft", { session })).structuredContent.text).toBe(
        `${tenant}: ${title}, due in 2 days`,
      );
      const task = await call(here, "count-tickets");
      await expect(stranger.request("tasks/get", { taskId: task.taskId })).rejects.toThrow("never existed");
      expect((await reach(there, task, "completed")).result.structuredContent.tenant).toBe(tenant);
      const outputFile = `${tenant}-${turn}.json`;
      expect((await call(here, "export-tickets", { outputFile })).structuredContent.outputFile.path).toBe(outputFile);
      expect(errorCodeOf(await call(stranger, "export-tickets", { outputFile }))).toBe("file-exists");
    }
    let turns = 0;
    async function work(tenant, other) {
      for (;;) {
        if (made >= CALLS) return;
        await round(tenant, other, turns++);
      }
    }
    await Promise.all(
      Array.from({ length: 16 }, (_, index) => (index % 2 ? work("north", "south") : work("south", "north"))),
    );

    expect(await postgres.query("select from tickets where not starts_with(title, tenant)")).toEqual([]);
    // One exchange for each tenant on each replica, however many calls wanted it at once.
    expect([...office.issued.values()].toSorted((a, b) => a.localeCompare(b))).toEqual([
      "north",
      "north",
      "south",
      "south",
    ]);
    const files = fs.readdirSync(workspace);
    expect(files.length).toBeGreaterThan(100);
    for (const file of files) expect(read(workspace, file)).not.toContain(file.startsWith("north") ? "south" : "north");
    const stored = fs
      .readdirSync(redis.dir, { recursive: true, encoding: "utf8" })
      .filter((file) => file.endsWith(".aof"));
    const said = [
      ...stored.map((file) => read(redis.dir, file)),
      ...replicas.map(({ stderr }) => stderr),
      JSON.stringify(
        Object.values(wires)
          .flat()
          .map(({ received }) => received),
      ),
    ].join();
    expect(said).toContain("count-tickets");
    for (const token of ["north-token", "south-token", ...office.issued.keys()])
      expect(said.includes(token)).toBe(false);
    for (const [tenant, other] of [
      ["north", "south"],
      ["south", "north"],
    ]) {
      const results = wires[tenant].flatMap(({ received }) => received).filter(({ result }) => !result?.isError);
      expect(JSON.stringify(results).includes(other)).toBe(false);
    }
  },
);
