import fs from "node:fs";
import { beforeAll } from "vitest";
import { build, copyOf } from "../support/project.js";

export const HAS_PROC = process.platform === "linux";

/** The stress project, generated once for the test file that calls this. */
export function useStressProject() {
  const project = {};
  beforeAll(async () => void Object.assign(project, await build(copyOf("test/fixtures/stress"))));
  return project;
}

/** The workers that a server has now, zombies included. The watchdog is a shell, and no worker. */
export function workersOf({ child }) {
  return fs.readdirSync("/proc").flatMap((name) => {
    try {
      const [, program, parent] = /^\d+ \((.*)\) \S (\d+)/s.exec(fs.readFileSync(`/proc/${name}/stat`, "latin1"));
      return Number(parent) === child.pid && program !== "sh" ? Number(name) : [];
    } catch {
      return [];
    }
  });
}

export function descriptorsOf({ child }) {
  return fs.readdirSync(`/proc/${child.pid}/fd`).length;
}
