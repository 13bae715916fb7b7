// The last step of building the package.
import path from "node:path";
import { codeCache } from "./bundle/code-cache.js";
import { OWN_PACKAGE } from "./bundle/esbuild.js";
import { bundledRuntime } from "./bundle/runtime.js";
import { validatorSupport } from "./bundle/validator-support.js";
import { siteAssets } from "./bundle/site-assets.js";
import { bundleStandalone } from "./bundle/standalone.js";
import { standaloneFiles } from "./model/standalone.js";
import { writeAll } from "./output/write.js";
import { PACKAGE_ROOT } from "./shared/package-root.js";
import { specValidators } from "./spec/spec-validator.js";

// The runtime imports its own programs from here, as `#standalone/NAME`.
const programs = standaloneFiles(path.join(PACKAGE_ROOT, "runtime"));
writeAll(PACKAGE_ROOT, await bundleStandalone(OWN_PACKAGE, programs, "build/standalone"));

await Promise.all([bundledRuntime, validatorSupport, siteAssets, specValidators].map((part) => part.store()));
await codeCache.store();
