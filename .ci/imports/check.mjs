// Holds the code in the current folder to rules.mjs.
import { cruise } from "dependency-cruiser";
import { LAYERS, START_UP } from "./rules.mjs";

for (const { roots, forbidden, options } of [LAYERS, START_UP]) {
  const { output, exitCode } = await cruise(roots, {
    validate: true,
    ruleSet: { forbidden },
    outputType: "err",
    doNotFollow: { path: "node_modules/|^generated/" },
    ...options,
  });
  process.stdout.write(output);
  if (exitCode !== 0) process.exitCode = 1;
}
