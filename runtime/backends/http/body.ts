import { getOwn, isObject } from "../../contract/json.js";
import { writeJson } from "../../contract/numerals.js";
import type { ReadOnlyWorkspace } from "../../sandbox/workspace.js";
import { asText, fillText, fillValue, refuseValue, type Values } from "../../contract/placeholders.js";
import { namesOf, pairsOf } from "./parameters.js";
import type { HttpPlan, Parameter } from "./plan.js";
import { encodePairs } from "./url.js";

export interface Body {
  bytes: Buffer;
  type: string;
}

export async function bodyOf(plan: HttpPlan, values: Values, workspace: ReadOnlyWorkspace): Promise<Body | undefined> {
  if (plan.optionalBody && isLeftOut(plan.optionalBody, values)) return undefined;
  const from = (text: string | undefined, type: string): Body | undefined =>
    text === undefined ? undefined : { bytes: Buffer.from(text), type };
  if (plan.body) return from(writeJson(fillValue(plan.body, values)), "application/json");
  if (plan.text) return from(fillText(plan.text, values), "text/plain; charset=utf-8");
  if (plan.form) return from(encodePairs(plan.form, values), "application/x-www-form-urlencoded");
  if (plan.multipart) return multipartOf(plan.multipart, values, workspace);
  const file = plan.file && fillText([{ field: plan.file }], values);
  return file ? fileOf(file, workspace) : undefined;
}

function isLeftOut({ fields, required }: NonNullable<HttpPlan["optionalBody"]>, { input }: Values): boolean {
  const given = fields.find((name) => getOwn(input, name) !== undefined);
  const missing = required.find((name) => getOwn(input, name) === undefined);
  if (given !== undefined && missing !== undefined) refuseValue([{ field: missing }], `is required with "${given}".`);
  return given === undefined;
}

async function fileOf(file: string, workspace: ReadOnlyWorkspace): Promise<Body> {
  const { lookup } = await import("mrmime");
  return { bytes: await workspace.readFile(file), type: lookup(file) ?? "application/octet-stream" };
}

async function multipartOf(parts: readonly Parameter[], values: Values, workspace: ReadOnlyWorkspace): Promise<Body> {
  // No value can hold a boundary that is picked after the values are known.
  const boundary = `toolwright-${crypto.randomUUID()}`;
  const pieces: Buffer[] = [];
  const add = (name: string, bytes: Buffer, type?: string, fileName?: string): void => {
    const names = `name="${quotable(name)}"${fileName === undefined ? "" : `; filename="${quotable(fileName)}"`}`;
    const head = `--${boundary}\r\nContent-Disposition: form-data; ${names}\r\n${type ? `Content-Type: ${type}\r\n` : ""}\r\n`;
    pieces.push(Buffer.from(head), bytes, Buffer.from("\r\n"));
  };
  for (const part of parts) {
    const value = fillValue(part.value, values);
    if (part.style !== undefined || part.explode !== undefined) {
      const type = part.contentType ?? (part.style === "json" ? "application/json" : undefined);
      for (const [name, text] of pairsOf(part, namesOf(parts), values, String)) add(name, Buffer.from(text), type);
      continue;
    }
    for (const item of [value ?? []].flat() as unknown[]) {
      if (part.isFile) {
        const { bytes, type } = await fileOf(item as string, workspace);
        add(part.name, bytes, part.contentType ?? type, (await workspace.relative(item as string)).split("/").at(-1));
      } else {
        const isJson = isObject(item) || Array.isArray(item);
        add(part.name, Buffer.from(asText(item)), part.contentType ?? (isJson ? "application/json" : undefined));
      }
    }
  }
  const bytes = Buffer.concat([...pieces, Buffer.from(`--${boundary}--\r\n`)]);
  return { bytes, type: `multipart/form-data; boundary=${boundary}` };
}

/** As browsers write a name. */
function quotable(name: string): string {
  return name.replace(/["\\\r\n]/g, encodeURIComponent);
}
