// A real PostgreSQL on a free loopback port, for the tests and the benchmark.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

export const PASSWORD = "pass/word-0f-the-app";

/** Debian keeps the server's programs off the path. */
export function postgresProgram(name) {
  const debian = "/usr/lib/postgresql";
  const [newest] = fs.existsSync(debian) ? fs.readdirSync(debian).toSorted((a, b) => b - a) : [];
  return newest ? path.join(debian, newest, "bin", name) : name;
}

/** `url` is that of the role `app`, which may use every table and is no owner. `query` runs as the superuser. */
export async function startPostgres(schema) {
  const idOf = (flag) => Number(execFileSync("id", [flag, "postgres"]));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : undefined;
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "toolwright-postgres-"));
  if (user) fs.chownSync(dir, user.uid, user.gid);
  const options = { ...user, cwd: dir, stdio: "ignore" };
  execFileSync(postgresProgram("initdb"), ["-D", dir, "-U", "postgres", "-E", "UTF8", "--no-locale", "-N"], options);
  const rules = ["postgres 127.0.0.1/32 trust", "all 127.0.0.1/32 scram-sha-256"];
  fs.writeFileSync(path.join(dir, "pg_hba.conf"), rules.map((rule) => `host all ${rule}\n`).join(""));
  const listener = net.createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");

  let child, exited;
  const server = {
    port,
    url: `postgres://app:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}/postgres`,
    async query(text) {
      const client = new pg.Client({ host: "127.0.0.1", port, user: "postgres", database: "postgres", ssl: false });
      await client.on("error", () => {}).connect();
      return (await client.query(text).finally(() => client.end())).rows;
    },
    async start() {
      const settings = ["listen_addresses=127.0.0.1", `port=${port}`, "unix_socket_directories=", "fsync=off"];
      child = spawn(postgresProgram("postgres"), ["-D", dir, ...settings.flatMap((each) => ["-c", each])], options);
      exited = once(child, "exit");
      while (!(await server.query("select").catch(() => false))) {
        if (child.exitCode !== null) throw new Error(`PostgreSQL ended with ${child.exitCode}.`);
        await sleep(50);
      }
    },
    stop: () => (child.kill("SIGINT"), exited),
    close: () => server.stop().then(() => fs.rmSync(dir, { recursive: true })),
  };
  await server.start();
  await server.query(`create role app login password '${PASSWORD}' in role pg_read_all_data, pg_write_all_data`);
  await server.query(schema);
  return server;
}
