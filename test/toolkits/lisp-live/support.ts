import { BUNDLED_SERVER, makeFolder } from "../../support/project.js";
import { hasProgram, isAvailable } from "../../support/programs.js";
import { connect, textOf } from "../../support/wire.js";

/** Debian's SBCL and a current one. Suites run on each. */
export const SBCLS = [
  hasProgram("sbcl", "Install Debian's sbcl, cl-fiveam and cl-swank.") && "sbcl",
  isAvailable(process.env.CURRENT_SBCL, "a current SBCL", "Set CURRENT_SBCL to one.") && process.env.CURRENT_SBCL,
].filter((sbcl, index, all) => sbcl && all.indexOf(sbcl) === index);

/** A server whose root holds `files`. It has a home of its own, so that the person's .sbclrc plays no part. */
export async function open(sbcl, files = {}, { env, args = [], root = makeFolder(files), ...options } = {}) {
  const wire = await connect(BUNDLED_SERVER, {
    args: ["--sbcl", sbcl, ...args],
    env: { MCP_PROJECT_ROOT: root, HOME: makeFolder(), CL_MCP_WORKER_POOL_WARMUP: "0", ...env },
    ...options,
  });
  return Object.assign(withLisp(wire), { root });
}

export function withLisp(wire) {
  const evaluate = (code, more) => wire.data("repl-eval", { code, ...more });
  return Object.assign(wire, {
    evaluate,
    text: async (name, args) => textOf(await wire.call(name, args)),
    /** The printed value of code that must succeed. */
    async value(code, more) {
      const { value, error_context } = await evaluate(code, more);
      if (error_context) throw new Error(error_context.message);
      return value;
    },
    myWorker: async () => (await wire.data("pool-status")).workers.find((worker) => worker.mine),
  });
}

/** The files of a system whose sources load in the order given. */
export function system(name, sources, dependencies = []) {
  const components = Object.keys(sources).map((file) => `(:file "${file}")`);
  const needs = dependencies.map((dependency) => JSON.stringify(dependency));
  return {
    [`${name}.asd`]: `(defsystem "${name}" :serial t :depends-on (${needs.join(" ")}) :components (${components.join(" ")}))`,
    ...Object.fromEntries(Object.entries(sources).map(([file, text]) => [`${file}.lisp`, text])),
  };
}
