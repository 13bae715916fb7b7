import type * as types from "../generated/types.js";

const NAME = { name: { type: "string" } } as const;
const OPTIONS = ["option1", "option2", "option3"];
const TITLED = ["value1", "value2", "value3"].map((value) => ({ const: value, title: value.toUpperCase() }));

export const sampling: types.TestSamplingHandler = async ({ prompt }, ctx) => (await ctx.sample(prompt)).text;

export const elicitation: types.TestElicitationHandler = ({ message }, ctx) =>
  ctx.ask(message, { username: { type: "string" }, email: { type: "string" } });

export const withDefaults: types.TestElicitationSep1034DefaultsHandler = (_input, ctx) =>
  ctx.ask("Check these.", {
    name: { type: "string", default: "John Doe" },
    age: { type: "integer", default: 30 },
    score: { type: "number", default: 95.5 },
    status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
    verified: { type: "boolean", default: true },
  });

export const withChoices: types.TestElicitationSep1330EnumsHandler = (_input, ctx) =>
  ctx.ask("Choose.", {
    untitledSingle: { type: "string", enum: OPTIONS },
    titledSingle: { type: "string", oneOf: TITLED },
    legacyEnum: { type: "string", enum: ["opt1", "opt2", "opt3"], enumNames: ["A", "B", "C"] },
    untitledMulti: { type: "array", items: { type: "string", enum: OPTIONS } },
    titledMulti: { type: "array", items: { anyOf: TITLED } },
  });

export const askName: types.TestInputRequiredResultElicitationHandler = async (_input, ctx) =>
  `Hello, ${(await ctx.ask("Your name?", NAME, { key: "user_name" })).name}!`;

export const askModel: types.TestInputRequiredResultSamplingHandler = async (_input, ctx) =>
  (await ctx.sample("Name a city.")).text;

export const listRoots: types.TestInputRequiredResultListRootsHandler = (_input, ctx) => ctx.roots();

export const askYesOrNo: types.TestInputRequiredResultRequestStateHandler = async (_input, ctx) => {
  const { ok } = await ctx.ask("Go on?", { ok: { type: "boolean" } }, { key: "confirm" });
  return ok ? "state-ok" : "Stopped.";
};

export const askTogether: types.TestInputRequiredResultMultipleInputsHandler = (_input, ctx) =>
  Promise.all([ctx.ask("Your name?", NAME), ctx.sample("Greet me."), ctx.roots()]);

export const askInTurn: types.TestInputRequiredResultMultiRoundHandler = async (_input, ctx) => {
  const { name } = await ctx.ask("Your name?", NAME);
  const { color } = await ctx.ask(`Your colour, ${name}?`, { color: { type: "string" } });
  return `${name} likes ${color}.`;
};
