// A finished job's pictures and other files, as a result and as files.
import path from "node:path";
import { type Content, image, type Result, result, type Workspace, ToolError } from "toolwright/runtime";
import { describePicture, pictureOf } from "../devtools/screenshot.js";
import type { Client } from "./client.js";
import type { Finished } from "./jobs.js";

/** In base64, this stays under the 16 MiB that clients commonly take in a message. */
const MOST_SHOWN_BYTES = 10 * 2 ** 20;
/** A model's API refuses a whole request for a picture of another type, such as SVG. */
const SHOWN_TYPES = /^image\/(png|jpeg|gif|webp)$/;
const NOT_SHOWN = "not shown (comfyui_wait with outputPath saves it)";

interface OutputFile {
  filename: string;
  subfolder?: string;
  type?: string;
}

interface Delivery {
  workspace: Workspace;
  outputPath: string | undefined;
  heading: string;
}

/** A file that cannot be fetched or saved makes the result an error, which still carries the others. */
export async function deliver(client: Client, { outputs }: Finished, delivery: Delivery): Promise<Result<undefined>> {
  const { workspace, outputPath, heading } = delivery;
  const files = filesIn(outputs);
  const pictures: Content[] = [];
  const lines = [heading];
  let [shownBytes, isError] = [0, false];
  for (const [index, { kind, filename, subfolder = "", type = "output" }] of files.entries()) {
    const name = path.posix.join(subfolder, filename);
    const isPicture = kind === "images";
    const facts = isPicture ? [] : [kind];
    if (!isPicture && !outputPath) {
      lines.push(`${name}: ${kind}, ${NOT_SHOWN}`);
      continue;
    }
    try {
      const { bytes, mimeType } = await client.send(
        `/view?${new URLSearchParams({ filename, subfolder, type }).toString()}`,
      );
      facts.push(mimeType === "image/png" ? describePicture(pictureOf(bytes)) : `${mimeType}, ${bytes.length} bytes`);
      const isShown = SHOWN_TYPES.test(mimeType) && shownBytes + bytes.length <= MOST_SHOWN_BYTES;
      if (isShown) shownBytes += bytes.length;
      if (isShown) pictures.push(image(bytes, mimeType));
      else facts.push(outputPath ? "not shown" : NOT_SHOWN);
      if (outputPath) {
        const file = numbered(outputPath, index, isPicture ? undefined : path.posix.extname(filename));
        await workspace.writeFile(file, bytes);
        facts.push(`saved to ${await workspace.relative(file)}`);
      }
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      facts.push(`failed: ${error.message}`);
      isError = true;
    }
    lines.push(`${name}: ${facts.join(", ")}`);
  }
  if (!files.some(({ kind }) => kind === "images")) lines.push("The job gave no pictures.");
  return result({ content: [...pictures, lines.join("\n")], isError });
}

/** Pictures come first, so that their numbers do not depend on what else a job gives. */
function filesIn(outputs: Finished["outputs"]): (OutputFile & { kind: string })[] {
  const isFile = (item: unknown): item is OutputFile => typeof (item as OutputFile | null)?.filename === "string";
  return Object.values(outputs)
    .flatMap((output) => Object.entries(output))
    .flatMap(([kind, items]) => [items].flat().flatMap((item) => (isFile(item) ? { ...item, kind } : [])))
    .toSorted((one, other) => Number(other.kind === "images") - Number(one.kind === "images"));
}

function numbered(file: string, index: number, ownExtension: string | undefined): string {
  const { dir, name, ext } = path.parse(file);
  return path.join(dir, `${name}${index === 0 ? "" : `-${index + 1}`}${ownExtension ?? ext}`);
}
