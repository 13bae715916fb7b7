// Windows itself is not at hand, so this holds only which file the runtime asks the system to start.
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { programToStart } from "../../runtime/system/programs.js";
import { makeFolder } from "../support/project.js";

test("on Windows a bare name is the program on PATH, and never one in the working folder", () => {
  const [workspace, installed] = [makeFolder({ "git.exe": "", "own.exe": "" }), makeFolder({ "git.exe": "" })];
  for (const file of [`${workspace}/git.exe`, `${workspace}/own.exe`, `${installed}/git.exe`])
    fs.chmodSync(file, 0o755);
  const platform = Object.getOwnPropertyDescriptor(process, "platform");
  Object.defineProperty(process, "platform", { value: "win32" });
  onTestFinished(() => void Object.defineProperty(process, "platform", platform));
  const env = { Path: ["", path.relative(".", workspace), `"${installed}"`].join(path.delimiter) };
  expect(programToStart("git", env)).toBe(path.join(installed, "git.exe"));
  expect(programToStart("git.exe", env)).toBe(path.join(installed, "git.exe"));
  expect(() => programToStart("own", env)).toThrow("not on PATH");
  expect(programToStart(".\\own.exe", env)).toBe(".\\own.exe");
});
