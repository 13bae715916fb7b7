import { setImmediate } from "node:timers/promises";
import type { ImportContactsHandler } from "../generated/types.js";

const importContacts: ImportContactsHandler = async ({ file }, ctx) => {
  const lines = (await ctx.workspace.readText(file)).split(/\r?\n/).filter(Boolean);
  let added = 0;
  for (const [index, line] of lines.entries()) {
    const [, name, email] = /^(.+),\s*(\S+@\S+)$/.exec(line.trim()) ?? [];
    if (!name || !email) ctx.log("warning", `Skipped "${line}", which is not a name and an address.`);
    else if (ctx.services.add({ name, email, circle: "friends" })) added++;
    ctx.progress(index + 1, lines.length, name);
    // Other calls, and a cancellation, get their turn between lines.
    await setImmediate(undefined, { signal: ctx.signal });
  }
  return { added, skipped: lines.length - added };
};
export default importContacts;
