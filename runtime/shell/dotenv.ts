import fs from "node:fs";
import { parse } from "dotenv";
import { errorMessage, UsageError } from "../contract/errors.js";
import { decodeText } from "../system/text.js";

/** `--dotenv`. The real environment wins, and after it the last file. */
export function loadDotenv(files: readonly string[]): void {
  for (const file of files.toReversed())
    for (const [name, value] of Object.entries(readDotenv(file))) process.env[name] ??= value;
}

export function readDotenv(file: string): Record<string, string> {
  try {
    return parse(decodeText(fs.readFileSync(file)));
  } catch (error) {
    throw new UsageError(`--dotenv ${file} cannot be read: ${errorMessage(error)}`);
  }
}
