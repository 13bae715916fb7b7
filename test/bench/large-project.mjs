// A project of many tools, each with 12 nested fields, a schema of its own and a handler.
import fs from "node:fs";
import path from "node:path";

const TOOLS_PER_FILE = 20;

const SCALARS = ["string", "integer", "number", "boolean"];

/** The number is in names, limits and types, so that no two tools share a schema or any nested part of one. */
function toolSpec(number, edition) {
  const scalar = (place) => SCALARS[(number >> (2 * place)) % SCALARS.length];
  return `  order-${number}:
    description: Price an order of kind ${number}.
    hints: [read-only]
    input:
      id${number}: integer
      priority:
        enum: [low, high, level${number}]
      gift?: ${scalar(0)}
      customer:
        fields:
          name:
            type: string
            maxLength: ${100 + number + edition}
            description: Who pays for order ${number}.
          address:
            fields:
              city: ${scalar(1)}
              code${number}: string
      lines:
        items:
          fields:
            sku${number}: ${scalar(2)}
            quantity:
              type: integer
              minimum: ${number}
            price: number
    output:
      total${number}: number
`;
}

function handler(number) {
  return `import { ToolError } from "toolwright/runtime";
import type { Order${number}Handler } from "../generated/types.js";

const order: Order${number}Handler = ({ lines }) => {
  if (lines.length === 0) throw new ToolError("The order is empty.");
  return { total${number}: lines.reduce((sum, line) => sum + line.quantity * line.price, 0) };
};
export default order;
`;
}

/** Each edition changes the schema of every tool in the file. */
export function writeSpecFile(dir, index, edition = 0) {
  const tools = Array.from({ length: TOOLS_PER_FILE }, (_, place) => toolSpec(index * TOOLS_PER_FILE + place, edition));
  const server = index === 0 ? "server:\n  name: large\n" : "";
  fs.writeFileSync(path.join(dir, `specs/part-${index}.yaml`), `${server}tools:\n${tools.join("")}`);
}

export function writeProject(dir, toolCount) {
  for (const folder of ["specs", "handlers"]) fs.mkdirSync(path.join(dir, folder), { recursive: true });
  for (let index = 0; index < toolCount / TOOLS_PER_FILE; index++) writeSpecFile(dir, index);
  for (let number = 0; number < toolCount; number++)
    fs.writeFileSync(path.join(dir, `handlers/order-${number}.ts`), handler(number));
}
