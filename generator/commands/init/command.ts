import { type Command, print } from "../command.js";

export const INIT: Command = {
  name: "init",
  words: ["[dir]"],
  help: "Write a working project, or what an existing one lacks",
  flags: [],
  async run({ dir, words: [folder] }) {
    const { changes, notes, next } = (await import("./init.js")).init(dir, folder);
    const steps = [...(folder ? [`cd ${folder}`] : []), ...next].join(", then ");
    print([...changes, ...notes, changes.length > 0 ? `Next: ${steps}` : "Nothing is missing."]);
    return true;
  },
};
