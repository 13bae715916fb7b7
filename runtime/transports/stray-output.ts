// On stdio, one stray line on stdout makes a host drop the connection. Node cannot move a descriptor, so each way of
// writing to descriptor 1 is turned to stderr.
import childProcess from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { isObject } from "../contract/json.js";

type AnyFunction = (this: unknown, ...parameters: unknown[]) => unknown;

const STDOUT = 1;
const STDERR = 2;

export function keepOffStdout(): void {
  replace(
    process.stdout,
    "write",
    () =>
      (...parameters) =>
        process.stderr.write(...(parameters as [string])),
  );
  for (const name of ["write", "writeSync", "writev", "writevSync", "writeFile", "writeFileSync"]) {
    mapParameters(fs, name, (parameter, index) => (index === 0 && parameter === STDOUT ? STDERR : parameter));
  }
  for (const holder of [fs, fs.promises]) {
    for (const name of ["open", "openSync", "writeFile", "writeFileSync"].filter((each) => each in holder)) {
      mapParameters(holder, name, (parameter, index) =>
        index === 0 && parameter === "/dev/stdout" ? "/dev/stderr" : parameter,
      );
    }
  }
  // Every asynchronous way to start a program ends in this method.
  mapParameters(childProcess.ChildProcess.prototype, "spawn", withoutOurStdio);
  for (const name of ["spawnSync", "execSync", "execFileSync"]) mapParameters(childProcess, name, withoutOurStdio);
  syncBuiltinESMExports();
}

/** A child that inherits would also take requests from our stdin. */
function withoutOurStdio(options: unknown): unknown {
  if (!isObject(options)) return options;
  const stdio: unknown = options.stdio === "inherit" ? ["inherit", "inherit", "inherit"] : options.stdio;
  if (!Array.isArray(stdio)) return options;
  const diverted = stdio.map((target: unknown, index) => {
    const descriptor = target === "inherit" ? index : isObject(target) ? target.fd : target;
    if (descriptor === 0) return "ignore";
    return descriptor === STDOUT ? STDERR : target;
  });
  return { ...options, stdio: diverted };
}

function mapParameters(holder: object, name: string, map: (parameter: unknown, index: number) => unknown): void {
  replace(
    holder,
    name,
    (original) =>
      function (...parameters) {
        return original.apply(this, parameters.map(map));
      },
  );
}

function replace(holder: object, name: string, wrap: (original: AnyFunction) => AnyFunction): void {
  const original = Reflect.get(holder, name) as AnyFunction;
  const wrapper = wrap(original);
  // `util.promisify` reads symbols on the function.
  for (const key of Object.getOwnPropertySymbols(original)) Reflect.set(wrapper, key, Reflect.get(original, key));
  Reflect.set(holder, name, wrapper);
}
