import { audio, embed, image, link, type ReadOnlyContext, result, text } from "toolwright/runtime";
import type { Config, CopyHandler, ShowHandler, SurveyHandler } from "../generated/types.js";

export function whoami(_input: unknown, { config, groups, principal }: ReadOnlyContext<Config>) {
  return { owner: config.owner, key: config.key, groups, id: principal.id, scopes: principal.scopes };
}

export const survey: SurveyHandler = async (_input, ctx) => {
  const { name, age } = await ctx.ask(
    "Who?",
    { name: { type: "string" }, "age?": { type: "integer" } },
    { key: "who" },
  );
  await ctx.confirm("Sure?");
  const [rhyme, roots] = await Promise.all([ctx.sample("Rhyme."), ctx.roots()]);
  return [name.toUpperCase(), age?.toFixed(1), rhyme.text, rhyme.model, roots.length].join(" ");
};

export const show: ShowHandler = () =>
  result({
    content: [
      text("a"),
      image(Buffer.from("b"), "image/png"),
      audio(Buffer.from("c"), "audio/wav"),
      link("desk://d", { name: "d" }),
      embed("desk://e", "e", "text/plain"),
    ],
  });

export const copy: CopyHandler = async ({ from, to }, { workspace, log }) => {
  await workspace.writeFile(
    await workspace.resolveForWrite(to),
    await workspace.readFile(await workspace.resolve(from)),
  );
  await workspace.update(to, (old) => `${old?.toString()} signed`);
  log("info", await workspace.readText(to));
  const names = (await workspace.list(await workspace.root())).map(({ name }) => name);
  return { path: await workspace.relative(to), size: (await workspace.stat(to))!.size, names };
};

export function fill(_input: unknown, { session }: ReadOnlyContext) {
  const items = (session.get<number>("items") ?? 0) + 1;
  session.set("items", items);
  session.onEnd(() => session.delete("items"));
  return { items };
}
