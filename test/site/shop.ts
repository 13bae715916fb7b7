import { makeFolder } from "../support/project.js";

export const MARKUP = `<img src=x onerror="alert(1)"></code></title><script>alert('2')</script> & --> $(true)`;

const tool = (description, hints, more) => ({ description, hints, handler: "../echo.ts", ...more });

/** A project with one of everything that the site shows. */
export function makeShop() {
  const spec = {
    server: { name: "shop", title: `Shop ${MARKUP}`, instructions: "Look first.\n\n- Then `buy`.\n- Then pay." },
    groups: {
      shelves: { description: "What is for sale." },
      office: { description: "The back office.", enabled: false },
    },
    config: {
      till: { type: "string", default: "till-of-the-spec", env: "SHOP_TILL", description: "Where money goes." },
      "key?": { type: "string", secret: true, env: "SHOP_KEY" },
      "ledger?": { type: "string", group: "office" },
    },
    tools: {
      "find-item": tool("Find an item. It looks in every aisle.", ["read-only"], {
        group: "shelves",
        aliases: ["seek"],
        outputFile: true,
        input: {
          text: { type: "string", description: MARKUP },
          "most?": "integer",
          "cheap?": "boolean",
          "colour?": { enum: ["red", "green"] },
          "tags?": "string[]",
          "note?": "string | null",
        },
        examples: [
          { description: "By name", files: { "stock.txt": "milk" }, input: { text: MARKUP, most: 2 }, text: "most" },
        ],
      }),
      "drop-stock": tool("Remove an item for good.", ["destructive"], {
        group: "shelves",
        input: { "list?": { type: "string", path: "read" } },
      }),
      weather: tool(MARKUP, ["read-only", "open-world"]),
      audit: tool("Count the money.", ["read-only"], { group: "office" }),
      wipe: tool("Start again.", ["read-only", "hidden"]),
    },
    resources: { hours: { uri: "shop://hours", description: "When it is open.", text: "Always.", group: "office" } },
    prompts: {
      haggle: {
        description: "Ask for less.",
        input: { price: "string", tone: { enum: ["kind", "firm"], default: "kind" } },
        template: "{{price}}?",
      },
    },
  };
  return makeFolder({ "specs/shop.yaml": JSON.stringify(spec), "echo.ts": "export default (input) => input;" });
}
