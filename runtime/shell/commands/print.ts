import fs from "node:fs";
import type { Content } from "../../contract/content.js";
import { errorCode } from "../../contract/errors.js";
import { forPeople } from "./human.js";
import type { Terminal } from "./terminal.js";

export type Format = "people" | "json" | "yaml";

export interface Printable {
  /** The value behind the result, if it has one. */
  data?: unknown;
  /** Its blocks, unless they only repeat the data. */
  content?: readonly Content[];
}

/** `name` starts the names of the files that pictures and other bytes are saved in. */
export async function print(
  terminal: Terminal,
  format: Format,
  { data, content }: Printable,
  name: string,
): Promise<void> {
  if (format === "people") {
    const text = content ? content.map((block) => describe(block, name)).join("\n") : forPeople(data);
    return terminal.print(text === "" || text.endsWith("\n") ? text : `${text}\n`);
  }
  const texts = content?.flatMap((block) => (block.type === "text" ? block.text : []));
  const value = data !== undefined ? data : texts?.length === content?.length ? (texts?.join("\n") ?? null) : content;
  terminal.print(
    format === "json"
      ? `${JSON.stringify(value, undefined, 2)}\n`
      : await (await import("./yaml-output.js")).asYaml(value),
  );
}

function describe(block: Content, name: string): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return block.name === block.uri ? block.uri : `${block.name}: ${block.uri}`;
  const held = block.type === "resource" ? block.resource : { blob: block.data, mimeType: block.mimeType };
  return "text" in held ? held.text : `Saved ${save(name, held.mimeType, Buffer.from(held.blob, "base64"))}`;
}

/** Replaces no file. */
function save(name: string, mimeType: string | undefined, bytes: Buffer): string {
  const extension = /^\w+\/([a-z0-9]{1,5})(\+|;|$)/.exec(mimeType ?? "")?.[1] ?? "bin";
  for (let count = 1; ; count++) {
    const file = `${name.replace(/[^\w-]/g, "-")}${count > 1 ? `-${count}` : ""}.${extension}`;
    try {
      fs.writeFileSync(file, bytes, { flag: "wx" });
      return file;
    } catch (error) {
      if (errorCode(error) !== "EEXIST") throw error;
    }
  }
}
