// What the modules of generated/standalone/ stand on.
import type { PageFunction } from "../contract/page-function.js";

export { programFile } from "../pool/program-file.js";

export type PageFunctions<Module> = { readonly [Name in keyof Module]: PageFunction<Module[Name]> };
