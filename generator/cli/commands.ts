import type { Command } from "../commands/command.js";
import { CHECK } from "../commands/check/command.js";
import { DEV } from "../commands/dev/command.js";
import { DIFF } from "../commands/diff/command.js";
import { DOCS } from "../commands/docs/command.js";
import { GENERATE } from "../commands/generate/command.js";
import { IMPORT } from "../commands/import/command.js";
import { INIT } from "../commands/init/command.js";
import { PACK } from "../commands/pack/command.js";
import { RENAME } from "../commands/rename/command.js";
import { TEST } from "../commands/test/command.js";

/** In the order of the help. */
export const COMMANDS: readonly Command[] = [INIT, GENERATE, DEV, DOCS, CHECK, TEST, DIFF, RENAME, IMPORT, PACK];
