// For a front end whose own library has parsed the arguments, and may have rounded an integer.
import { lazy } from "../../contract/lazy.js";
import { ROUNDED_META } from "../../contract/numerals.js";
import type { CallPlugin } from "../../core/pipeline/plugin.js";

const checks = lazy(() => import("./check.js"));

/** With `isAlwaysParsed` false, a transport marks the requests that were. */
export function refuseRounded(isAlwaysParsed: boolean): CallPlugin {
  return {
    stages: {
      input: (_tool, module) => (call, next) => {
        if (!isAlwaysParsed && !(call.caller.origin ?? call.caller).meta?.[ROUNDED_META]) return next(call);
        return checks().then(({ refuseUnsafeIntegers }) => {
          refuseUnsafeIntegers(module.input, call.input);
          return next(call);
        });
      },
    },
  };
}
