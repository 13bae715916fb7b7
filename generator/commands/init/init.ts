import fs from "node:fs";
import path from "node:path";
import Handlebars from "handlebars";
import { writeAll } from "../../output/write.js";
import { readPackageFile } from "../../shared/package-root.js";
import { SPEC_EXTENSION } from "../../spec/includes.js";
import { isFolder, listFiles } from "../../spec/source-file.js";

const SET_UP = ["package.json", "tsconfig.json", ".gitignore", "AGENTS.md", ".github/workflows/toolwright.yml"];
const SAMPLE = ["specs/server.yaml", "specs/greet.yaml", "handlers/greet.ts"];

/** Writes what a project lacks, and returns those files. A project that has specs gets no sample. */
export function init(dir: string, folder = "."): string[] {
  const projectDir = path.resolve(dir, folder);
  const specs = path.join(projectDir, "specs");
  const hasSpecs = isFolder(specs) && listFiles(specs).some((file) => SPEC_EXTENSION.test(file));
  const name =
    path
      .basename(projectDir)
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .replace(/^-|-$/g, "") || "mcp-server";
  const files = [...SET_UP, ...(hasSpecs ? [] : SAMPLE)]
    .filter((file) => !fs.lstatSync(path.join(projectDir, file), { throwIfNoEntry: false }))
    .map((file) => {
      const template = readPackageFile(`generator/templates/init/${file.replace(/^\./, "")}.hbs`);
      return { path: file, text: Handlebars.compile(template, { noEscape: true })({ name }) };
    });
  writeAll(projectDir, files);
  return files.map((file) => file.path);
}

export function isModulePackage(dir: string, folder = "."): boolean {
  return /"type"\s*:\s*"module"/.test(fs.readFileSync(path.resolve(dir, folder, "package.json"), "utf8"));
}
