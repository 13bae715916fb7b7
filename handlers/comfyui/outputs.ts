// A finished job's pictures, as a result and as files.
import path from "node:path";
import { type Content, image, type Result, result, type Workspace, ToolError } from "toolwright/runtime";
import { describePicture, pictureOf } from "../devtools/screenshot.js";
import type { Client } from "./client.js";
import type { Finished } from "./jobs.js";

/** In base64, this stays under the 16 MiB that clients commonly take in a message. */
const MOST_SHOWN_BYTES = 10 * 2 ** 20;

interface Delivery {
  workspace: Workspace;
  outputPath: string | undefined;
  heading: string;
}

/** A picture that cannot be fetched or saved makes the result an error, which still carries the others. */
export async function deliver(client: Client, { outputs }: Finished, delivery: Delivery): Promise<Result<undefined>> {
  const { workspace, outputPath, heading } = delivery;
  const files = Object.values(outputs).flatMap(({ images }) => (Array.isArray(images) ? images : []));
  const pictures: Content[] = [];
  const lines = [heading];
  let [shownBytes, isError] = [0, false];
  for (const [index, { filename, subfolder, type }] of files.entries()) {
    const facts: string[] = [];
    try {
      const { bytes, mimeType } = await client.send(
        `/view?${new URLSearchParams({ filename, subfolder, type }).toString()}`,
      );
      facts.push(mimeType === "image/png" ? describePicture(pictureOf(bytes)) : `${mimeType}, ${bytes.length} bytes`);
      const isShown = mimeType.startsWith("image/") && shownBytes + bytes.length <= MOST_SHOWN_BYTES;
      if (isShown) shownBytes += bytes.length;
      if (isShown) pictures.push(image(bytes, mimeType));
      else facts.push(outputPath ? "not shown" : "not shown (comfyui_wait with outputPath saves it)");
      if (outputPath) {
        const file = numbered(outputPath, index);
        await workspace.writeFile(file, bytes);
        facts.push(`saved to ${await workspace.relative(file)}`);
      }
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      facts.push(`failed: ${error.message}`);
      isError = true;
    }
    lines.push(`${path.posix.join(subfolder, filename)}: ${facts.join(", ")}`);
  }
  if (files.length === 0) lines.push("The job gave no pictures.");
  return result({ content: [...pictures, lines.join("\n")], isError });
}

function numbered(file: string, index: number): string {
  const { dir, name, ext } = path.parse(file);
  return index === 0 ? file : path.join(dir, `${name}-${index + 1}${ext}`);
}
