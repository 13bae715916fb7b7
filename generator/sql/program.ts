// The process of `askDatabase`.
import fs from "node:fs";
import { json } from "node:stream/consumers";
import { errorMessage } from "toolwright/internal/compiler";
import { ANSWER_FD } from "./describe.js";
import { type Answer, type Request, SchemaFault } from "./description.js";

async function answer(request: Request): Promise<Answer> {
  const { describeAll } = await (request.engine === "postgres"
    ? import("./postgres/describe.js")
    : import("./sqlite/describe.js"));
  try {
    return { descriptions: await describeAll(request) };
  } catch (error) {
    return error instanceof SchemaFault ? { schemaFault: error.fault } : { failure: errorMessage(error) };
  }
}

fs.writeFileSync(ANSWER_FD, JSON.stringify(await answer((await json(process.stdin)) as Request)));
process.exit(0);
