import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { hasProgram } from "../../support/programs.js";
import { build, copyOf, makeFolder, ROOT, read, typeErrors } from "../../support/project.js";
import { forThisTest } from "../../support/server.js";
import { connect, errorCodeOf } from "../../support/wire.js";
import { sitAt, startChromium } from "./person.js";

let sheet;
beforeAll(async () => (sheet = await build(copyOf("docs/examples/sheet"))));

const start = (cwd = makeFolder(), options = {}) => connect(sheet.server, { cwd, ...options });
const shapesOf = async (wire) => (await wire.data("list_shapes")).shapes;
const BOX = { kind: "rect", x: 100, y: 100 };

test("the example has no warnings and no type errors", () => {
  expect([sheet.diagnostics, typeErrors(sheet.dir)]).toEqual([[], ""]);
});

test("the tools change one thing each, and an id is never used again", async () => {
  const agent = await start();
  const { id } = await agent.data("add_shape", BOX);
  await agent.data("move_shape", { id, x: 0, y: 10.5 });
  await agent.data("resize_shape", { id, w: 30, h: 40 });
  await agent.data("set_text", { id, text: "日本語" });
  await agent.data("set_color", { id, color: "#0af" });
  expect(await shapesOf(agent)).toEqual([
    { id, kind: "rect", x: 0, y: 10.5, w: 30, h: 40, text: "日本語", color: "#0af" },
  ]);
  expect(errorCodeOf(await agent.call("set_color", { id, color: "url(x)" }))).toBe("invalid-arguments");
  const points = [0, -5].map((x) => ({ x, y: 0 }));
  expect(errorCodeOf(await agent.call("add_shape", { kind: "pen", x: 0, y: 0, points }))).toBe("bad-points");
  expect(await agent.data("clear_all")).toEqual({ deleted: 1 });
  expect((await agent.data("add_shape", BOX)).id).toBe(id + 1);
  expect(errorCodeOf(await agent.call("move_cell", { id, x: 1, y: 1 }))).toBe("no-shape");
});

test("deleted shapes come back in their order, and a key adds one shape", async () => {
  const agent = await start(makeFolder({ "board.json": '{"revision":3,"lastId":0,"shapes":[]}' }));
  for (const key of ["a", "b", "a", "c"]) await agent.data("add_shape", { ...BOX, key });
  const shapes = await shapesOf(agent);
  expect(shapes.map(({ id }) => id)).toEqual([1, 2, 3]);
  expect(await agent.data("delete_shapes", { ids: [2, 9] })).toEqual({ deleted: 1 });
  await agent.data("clear_all");
  expect(errorCodeOf(await agent.call("restore_shapes", { ids: [1, 9] }))).toBe("no-shape");
  expect(await agent.data("restore_shapes", { ids: [3, 2, 1] })).toEqual({ restored: 3 });
  expect(await agent.data("restore_shapes", { ids: [1] })).toEqual({ restored: 0 });
  expect(await shapesOf(agent)).toEqual(shapes);
});

test("two servers share a board, lose nothing, and hear of each other's changes", async () => {
  const folder = makeFolder();
  const [one, other] = await Promise.all([start(folder), start(folder)]);
  await other.request("resources/subscribe", { uri: "sheet://board" });
  await other.request("resources/read", { uri: "sheet://board" });
  const waiting = other.data("wait_for_change", { revision: 0 });
  await one.data("add_shape", BOX);
  expect((await waiting).shapes).toHaveLength(1);
  await expect.poll(() => other.notifications("resources/updated")).toContainEqual({ uri: "sheet://board" });
  await Promise.all([one, other].flatMap((wire) => Array.from({ length: 20 }, () => wire.data("add_shape", BOX))));
  expect(new Set((await shapesOf(one)).map(({ id }) => id)).size).toBe(41);
});

test("a kill in the middle of a write leaves the board as it was", async () => {
  const folder = makeFolder({
    "die.mjs": `import fs from "node:fs";
      const write = fs.writeFileSync;
      fs.writeFileSync = (file, data, options) => {
        const isFatal = String(data).includes("fatal");
        write(file, isFatal ? data.slice(0, data.length / 2) : data, options);
        if (isFatal) process.kill(process.pid, "SIGKILL");
      };`,
  });
  const env = { NODE_OPTIONS: `--import=${pathToFileURL(path.join(folder, "die.mjs"))}` };
  const doomed = await start(folder, { env });
  const kept = await doomed.data("add_shape", BOX);
  void doomed.call("add_shape", { ...BOX, text: "fatal" });
  await doomed.server.exited;
  expect(() => JSON.parse(read(folder, "board.json.draft"))).toThrow(SyntaxError);
  const next = await start(folder);
  expect(await shapesOf(next)).toEqual([kept]);
  expect((await next.data("add_shape", BOX)).id).toBe(2);
});

test("a file that is no board is not written over", async () => {
  const folder = makeFolder({ "board.json": '{"mine":1}' });
  expect(errorCodeOf(await (await start(folder)).call("clear_all"))).toBe("bad-board");
  expect(fs.readFileSync(path.join(folder, "board.json"), "utf8")).toBe('{"mine":1}');
});

describe.skipIf(!hasProgram("chromium", "Install Debian's chromium."))("in Chromium", () => {
  let chromium;
  beforeAll(async () => (chromium = await startChromium()));
  afterAll(() => chromium.stop());

  async function openPage(agent) {
    return forThisTest(await sitAt(chromium, new URL("/", agent.url).href));
  }

  async function openApp(agent) {
    // Any document of the server's origin can be the host.
    const person = forThisTest(await sitAt(chromium, new URL("/host", agent.url).href));
    const entryPoints = [path.join(ROOT, "test/toolkits/sheet/host.js")];
    const [script] = buildSync({ entryPoints, bundle: true, globalName: "host", write: false }).outputFiles;
    await person.run(`${script.text}; host.start()`);
    return person;
  }

  test.for([
    ["page", openPage],
    ["app", openApp],
  ])("a person drags a shape in the %s while an agent adds one", async ([, open]) => {
    const agent = await start(undefined, { transport: "http" });
    const { id } = await agent.data("add_shape", BOX);
    const person = await open(agent);
    await expect.poll(person.sees).toEqual(["rect 100 100"]);

    await person.down(120, 120);
    await person.move(220, 170);
    await expect.poll(() => shapesOf(agent)).toMatchObject([{ x: 200, y: 150 }]);
    await agent.data("add_shape", { kind: "sticky", x: 600, y: 40, text: "<img src=x> & more" });
    await agent.data("set_text", { id, text: "Mine" });
    await expect.poll(person.sees).toEqual(["rect 200 150 Mine", "sticky 600 40 <img src=x> & more"]);
    await person.move(320, 220);
    await person.up(320, 220);
    await expect.poll(() => shapesOf(agent)).toMatchObject([{ x: 300, y: 200, text: "Mine" }, { x: 600 }]);
  });

  test("a person draws, resizes, colours, writes, deletes and undoes", async () => {
    const agent = await start(undefined, { transport: "http" });
    const person = await openPage(agent);
    const becomes = (shapes) => expect.poll(() => shapesOf(agent)).toMatchObject(shapes);
    await person.click("[value=ellipse]");
    await person.drag([300, 200], [100, 100]);
    await becomes([{ kind: "ellipse", x: 100, y: 100, w: 200, h: 100 }]);
    await person.click("[data-id='1']");
    await person.drag([300, 200], [340, 260]);
    await person.click("[value=pink]");
    await person.doubleClick(200, 180);
    await person.type("Café");
    await person.press("Backspace");
    await person.press("Enter");
    await becomes([{ w: 240, h: 160, color: "pink", text: "Caf" }]);

    await person.press("Delete");
    await person.click("[value=pen]");
    await person.drag([500, 100], [450, 150], [550, 200]);
    await becomes([{ kind: "pen", x: 450, y: 100, w: 100, h: 100 }]);
    const [[x, y]] = await person.all("#clear", "(button) => [button.offsetLeft + 9, -20]");
    await person.doubleClick(x, y);
    expect([await person.all("dialog[open]", "() => 1"), await person.sees()]).toEqual([[1], ["pen 450 100"]]);
    await person.click("#confirm");
    await becomes([]);

    for (let count = 0; count < 3; count++) await person.press("Control+z");
    await becomes([{ id: 1, w: 240, color: "pink", text: "Caf" }]);
    await agent.data("move_shape", { id: 1, x: 5, y: 5 });
    for (let count = 0; count < 3; count++) await person.click("#undo");
    await becomes([{ x: 5, w: 200, color: "green", text: "" }]);
    await person.click("#redo");
    await becomes([{ w: 240, color: "green" }]);
  });

  test("what a person does while the server is away is told, outlasts a reload, and is saved once", async () => {
    const folder = makeFolder();
    const agent = await start(folder, { transport: "http" });
    await agent.data("add_shape", BOX);
    const person = await openPage(agent);
    await expect.poll(person.sees).toEqual(["rect 100 100"]);
    await agent.server.close();
    await expect.poll(person.status).toMatch(/out of date.*Trying again/);
    await person.drag([120, 120], [220, 170]);
    await person.click("[value=sticky]");
    await person.drag([500, 50]);
    await person.type("At once");
    await person.press("Enter");
    expect(await person.sees()).toEqual(["rect 200 150", "sticky 500 50 At once"]);
    expect(await person.status()).toContain("3 changes are not saved yet");
    // From here on no reply to a call arrives, although the server acts on it.
    await person.run("const real = fetch; fetch = (...sent) => real(...sent).then(() => Promise.reject()); 0");
    const next = await start(folder, { transport: "http", args: ["--port", new URL(agent.url).port] });
    await expect.poll(() => shapesOf(next)).toMatchObject([{ x: 200 }]);
    await person.run('addEventListener("beforeunload", (event) => event.stopImmediatePropagation(), true)');
    await person.reload();
    await expect.poll(person.status).toBe("Saved");
    expect(await shapesOf(next)).toMatchObject([{ x: 200, y: 150 }, { text: "At once" }]);
  });

  test("a text outlasts its shape's deletion, and a long one stays inside", async () => {
    const agent = await start(undefined, { transport: "http" });
    const { id } = await agent.data("add_shape", BOX);
    const person = await openApp(agent);
    await expect.poll(person.sees).toHaveLength(1);
    await person.doubleClick(120, 120);
    await agent.data("delete_shape", { id });
    const text = "word ".repeat(200);
    await person.type(text);
    await expect.poll(() => shapesOf(agent)).toMatchObject([{ id, text }]);
    await expect.poll(() => person.all(".cut", "(words) => words.style.fontSize")).toEqual(["11px"]);
  });

  test("seven tabs all work, one by keyboard and one by touch", async () => {
    const agent = await start(undefined, { transport: "http" });
    await agent.data("add_shape", { ...BOX, x: 2000 });
    const people = [];
    while (people.length < 7) people.push(await openPage(agent));
    const person = people.at(-1);
    await expect.poll(person.status).toBe("Saved");
    for (const key of ["Tab", "Tab", "Enter", "Enter", "ArrowRight", "Shift+ArrowDown", "Enter", "a", "Enter"])
      await person.press(key);
    await expect.poll(() => shapesOf(agent)).toMatchObject([{}, { kind: "rect", x: 58, y: 48, h: 100, text: "a" }]);

    const scrolled = async () => (await person.all("main", "(main) => main.scrollLeft"))[0];
    await person.touch([800, 300], [700, 300], [500, 300]);
    await expect.poll(scrolled).toBe(300);
    for (const key of ["Space", "Delete"]) await person.press(key);
    expect(await scrolled()).toBeGreaterThan(1000);
    await people[0].tab.wake();
    await expect.poll(people[0].sees).toEqual(["rect 58 48 a"]);
  });
});
