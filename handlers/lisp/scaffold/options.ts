// Checks what the user gave. Only text that has passed here reaches a template.
import path from "node:path";
import { ToolError } from "toolwright/runtime";
import type { ProjectScaffoldInput } from "../../../generated/types.js";

export interface ScaffoldOptions {
  name: string;
  description: string;
  author: string;
  license: string;
  destination: string;
  framework: "rove" | "fiveam";
}

/** Packages of a new image, and systems that a scaffold itself needs. */
const TAKEN_NAME =
  /^(cl|common-lisp)(-user)?$|^sb-|^(keyword|sequence|asdf|asdf-user|uiop|toolwright|rove|fiveam|alexandria)$/;

export function checkOptions(input: ProjectScaffoldInput): ScaffoldOptions {
  const { name } = input;
  if (!/^[a-z][a-z0-9-]{0,63}$/.test(name)) {
    refuse("name must be a lower-case letter, then lower-case letters, digits or hyphens, 64 at most. Try my-project.");
  }
  if (TAKEN_NAME.test(name))
    refuse(`The name ${name} belongs to Lisp or to a library that tests need. Choose another.`);

  const framework = input.framework.toLowerCase() || "rove";
  if (framework !== "rove" && framework !== "fiveam") refuse("framework must be rove or fiveam.");

  const destination = input.destination || "scaffolds";
  // Windows' rule for an absolute path covers the others' too.
  if (path.win32.isAbsolute(destination) || destination.split(/[\\/]/).includes("..")) {
    refuse('destination must be relative to the project root, with no "..". Use "." for the root itself.');
  }
  return {
    name,
    framework,
    destination,
    description: plainLine("description", input.description || `The ${name} system.`),
    author: plainLine("author", input.author || "Unknown"),
    license: plainLine("license", input.license || "MIT"),
  };
}

/** The text goes between the quotes of a Lisp string, which it must not be able to close. */
function plainLine(argument: string, text: string): string {
  if (/["\\\p{Cc}]/u.test(text))
    refuse(`${argument} must be one line, with no double quote or backslash. Remove them.`);
  return text;
}

function refuse(message: string): never {
  throw new ToolError(message, { code: "invalid-arguments" });
}
