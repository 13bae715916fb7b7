// Holds the directions of imports that docs/architecture.md gives.
import fs from "node:fs";
import path from "node:path";

const isPublicEntry = (target) => /^toolwright\/(runtime|http|upstream|parsers\/[\w-]+)$/.test(target);
const isPackage = (target) => !/^(generator|runtime|handlers|generated|test|specs|toolwright)\//.test(target);

/** For each folder, what it may import. The first folder that holds a file decides. */
const RULES = [
  [
    "handlers/",
    (target, isTypeOnly) =>
      isPublicEntry(target) ||
      isPackage(target) ||
      target.startsWith("handlers/") ||
      (isTypeOnly && target === "generated/types.js"),
  ],
  // These adapt a library for generated code, and are off the server's start-up path.
  ["runtime/internal/", (target) => isPackage(target) || /^runtime\/(?!toolkits)/.test(target)],
  [
    "runtime/",
    (target, isTypeOnly, isLazy) =>
      /^(node:|runtime\/(?!toolkits))/.test(target) || (isPackage(target) && (isTypeOnly || isLazy)),
  ],
  ["generator/", (target) => isPackage(target) || /^(generator\/|toolwright\/internal\/compiler$)/.test(target)],
];
const IMPORT = /^(?:import|export) (type )?[^;"'`]*?from "([^"]+)"|(?<!["'`].*)\bimport\("([^"]+)"\)/gm;

const faults = [];
for (const folder of ["generator", "runtime", "handlers"]) {
  for (const name of fs.readdirSync(folder, { recursive: true }).filter((each) => each.endsWith(".ts"))) {
    const file = path.posix.join(folder, name.replaceAll(path.sep, "/"));
    const [owner, isAllowed] = RULES.find(([prefix]) => file.startsWith(prefix));
    // Code that the compiler emits is held in template literals.
    const code = fs.readFileSync(file, "utf8").replace(/= `import [^`]*`/g, "");
    for (const [, typeOnly, eager, lazy] of code.matchAll(IMPORT)) {
      const specifier = eager ?? lazy;
      const target = specifier.startsWith(".") ? path.posix.join(path.posix.dirname(file), specifier) : specifier;
      if (!isAllowed(target, Boolean(typeOnly), Boolean(lazy)))
        faults.push(`${file}: ${owner} may not import ${target}`);
    }
  }
}
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
