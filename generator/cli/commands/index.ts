import { BUILDING } from "./building.js";
import { CHECKING } from "./checking.js";
import type { Command } from "../../commands/command.js";
import { IMPORT } from "./import.js";
import { INIT } from "./init.js";
import { PACK } from "./pack.js";

export const COMMANDS: readonly Command[] = [INIT, ...BUILDING, ...CHECKING, IMPORT, PACK];
