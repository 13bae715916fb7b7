import { UsageError } from "toolwright/internal/compiler";
import { type Command, contents, print, report } from "../command.js";

export const PACK: Command = {
  name: "pack",
  help: "Make an .mcpb bundle, which a desktop host installs",
  flags: [{ name: "out", value: "FILE", help: "Where to write it (NAME-VERSION.mcpb, in the project)" }],
  async run({ dir, flags }) {
    const out = flags.get("out")?.at(-1);
    if (out !== undefined && !out.endsWith(".mcpb"))
      throw new UsageError(`--out names a file that ends in .mcpb, and "${out}" does not.`);
    const outcome = await (await import("./index.js")).pack(dir, out);
    report(outcome, " Nothing was written.");
    if (!outcome.bundle) return false;
    const { file, bytes, native } = outcome.bundle;
    print([`Packed ${contents(outcome)} into ${file} (${Math.ceil(bytes / 1024)} KiB).`]);
    if (native.length > 0)
      print([
        `It is for ${process.platform} on ${process.arch} alone, since it holds native code: ${native.join(", ")}.`,
      ]);
    return true;
  },
};
