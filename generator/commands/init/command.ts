import { type Command, print } from "../command.js";

export const INIT: Command = {
  name: "init",
  words: ["[dir]"],
  help: "Write a working project. Existing files are kept",
  flags: [],
  async run({ dir, words: [folder] }) {
    const { init, isModulePackage } = await import("./init.js");
    const created = init(dir, folder);
    const next = `Next: ${folder ? `cd ${folder}, then ` : ""}toolwright generate`;
    print([...created.map((file) => `Created ${file}`), created.length > 0 ? next : "Nothing is missing."]);
    if (!isModulePackage(dir, folder))
      print(["Your own tests and programs will need ES modules: npm pkg set type=module"]);
    return true;
  },
};
