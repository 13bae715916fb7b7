import path from "node:path";
import { beforeAll, expect } from "vitest";
import { build, copyOf, makeFolder, read } from "../support/project.js";
import { STATELESS, TAKES_TASKS } from "../support/wire.js";

export const wordAnswer = (word) => ({ action: "accept", content: { word } });
export const WITH_TASKS = {
  revision: STATELESS,
  capabilities: { ...TAKES_TASKS, elicitation: {} },
  answer: () => wordAnswer("one"),
};

export function useService() {
  const project = {};
  beforeAll(async () => void Object.assign(project, await build(copyOf("test/fixtures/service"))));
  return project;
}

/** A file in which the handlers record what really ran. */
export function makeJournal() {
  const dir = makeFolder({ journal: "" });
  const entries = (event, id) =>
    read(dir, "journal")
      .split("\n")
      .map((line) => line.split(" "))
      .filter((words) => words[0] === event && (id === undefined || words[1] === id));
  return { env: { JOURNAL: path.join(dir, "journal") }, entries, count: (event, id) => entries(event, id).length };
}

/** Polls a task until it has this status, and gives it. */
export async function reach(wire, { taskId }, status, timeout = 15_000) {
  let task;
  await expect.poll(async () => (task = await wire.request("tasks/get", { taskId })).status, { timeout }).toBe(status);
  return task;
}

export const handleIn = (result) => /session: (\S+)/.exec(result.content.at(-1).text)[1];
