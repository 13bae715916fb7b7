// The last step of building the package.
import { bundledRuntime } from "./bundle/runtime.js";
import { validatorSupport } from "./bundle/validator-support.js";
import { siteAssets } from "./bundle/site-assets.js";
import { specValidators } from "./spec/spec-validator.js";

await Promise.all([bundledRuntime, validatorSupport, siteAssets, specValidators].map((part) => part.store()));
