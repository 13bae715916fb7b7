import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { hasProgram } from "../../support/programs.js";
import { BUNDLED_SERVER, makeFolder, writeFiles } from "../../support/project.js";
import { forThisTest, spawnServer } from "../../support/server.js";
import { errorCodeOf, StreamWire, textOf } from "../../support/wire.js";
import { decodePng, encodePng } from "../png.js";

const [RED, GREEN, BLUE, WHITE] = [
  [255, 0, 0, 255],
  [0, 160, 0, 255],
  [0, 0, 255, 255],
  [255, 255, 255, 255],
];
const is = (colour) => (pixel) => pixel.every((channel, index) => channel === colour[index]);
const isNot = (colour) => (pixel) => !is(colour)(pixel);

describe.skipIf(!hasProgram("chromium", "Install Debian's chromium."))("the image group", () => {
  let root, server, wire;
  beforeAll(async () => {
    const outer = makeFolder({
      "outside.png": encodePng(8, 8, () => RED),
      "root/green (it's) #1.png": encodePng(8, 8, () => GREEN),
      "root/notes.txt": "No picture.",
    });
    root = path.join(outer, "root");
    server = spawnServer(BUNDLED_SERVER, ["--groups", "image", "--workspace", root]);
    wire = await new StreamWire(server.child.stdout, server.child.stdin).open();
  });
  afterAll(() => server.close());

  const green = { input: "green (it's) #1.png", width: 500, height: 300 };
  let made = 0;
  async function draw(tool, input) {
    const data = await wire.data(`image_${tool}`, { output: `out/${++made}.png`, ...input });
    const png = fs.readFileSync(path.join(root, data.path));
    return { ...decodePng(png), data, png };
  }
  async function refusal(tool, input) {
    const result = await wire.call(`image_${tool}`, { output: "refused.png", ...input });
    expect(fs.existsSync(path.join(root, "refused.png"))).toBe(false);
    return `${errorCodeOf(result)}: ${textOf(result)}`;
  }

  test("a bubble sits where it is told, on a picture that covers the canvas", async () => {
    writeFiles(root, { "wide.png": encodePng(90, 10, (x) => (x < 30 || x >= 60 ? RED : GREEN)) });
    const usual = await draw("speech_bubble", { input: "wide.png", text: "Hi" });
    expect(usual.data).toEqual({ path: "out/1.png", width: 768, height: 1024, bytes: usual.png.length });
    expect(usual.find(isNot(GREEN))).toMatchObject({ left: 768 - 24 - 220, right: 768 - 24, top: 32 });
    expect([usual.at(640, 45), usual.at(640, 33)]).toEqual([WHITE, [28, 28, 36, 255]]);

    const text = "A few more words than fit on one line";
    const moved = await draw("speech_bubble", { ...green, text, bubbleX: 0, bubbleY: 0, fontSize: 24.5 });
    const bubble = moved.find(isNot(GREEN));
    expect(bubble).toMatchObject({ left: 140, right: 500, top: 0 });
    const tail = moved.find((pixel, _x, y) => y > bubble.bottom - 20 && isNot(GREEN)(pixel));
    expect(tail.right).toBeLessThan(240);
  });

  test("a caption bar is inset and translucent, with a gold name only if there is one", async () => {
    const isGold = is([255, 209, 102, 255]);
    const named = await draw("caption_bar", { ...green, text: "Hello", speaker: "Narrator" });
    expect(named.find(isNot(GREEN))).toMatchObject({ left: 32, right: 468, bottom: 268 });
    const [red, tint] = named.at(400, 250);
    expect([red < 15, tint > 25 && tint < 60]).toEqual([true, true]);
    expect(named.find(isGold).count).toBeGreaterThan(100);
    expect(named.find(isGold).bottom).toBeLessThan(named.find(is(WHITE)).top);
    expect((await draw("caption_bar", { ...green, text: "Hello" })).find(isGold).count).toBe(0);
  });

  test("text is drawn in its own script and direction", async () => {
    const texts = ["שלום", "ספרד", "мира"];
    const [peace, other, world] = await Promise.all(texts.map((text) => draw("caption_bar", { ...green, text })));
    // Missing glyphs would be four of the same box.
    expect(peace.png.equals(other.png)).toBe(false);
    expect(peace.find(is(WHITE)).left).toBeGreaterThan(300);
    expect(world.find(is(WHITE)).right).toBeLessThan(200);
  });

  test("markup and placeholders in the text stay text", async () => {
    const markup = "</p><style>*{background:red!important}</style>{{NOPE}} $&";
    const bar = await draw("caption_bar", { ...green, text: markup, speaker: markup, fontSize: 14 });
    expect([bar.find(is(RED)).count, bar.at(5, 5)]).toEqual([0, GREEN]);

    writeFiles(root, {
      "design/own.html": `<link rel=stylesheet href=own.css><body title={{TEXT}}>
        <img src="data:image/png;base64,{{CHAR_B64}}" width={{FONT_SIZE}} height={{BUBBLE_Y}}>`,
      "design/own.css":
        'body { margin: 0 } img { display: block } [title="日本 style=background:red"] { background: blue }',
    });
    const own = await draw("speech_bubble", {
      ...green,
      text: "日本 style=background:red",
      templatePath: "design/own.html",
    });
    expect(own.find(is(GREEN))).toMatchObject({ right: 56, bottom: 32 });
    expect(own.at(200, 200)).toEqual(BLUE);
  });

  test("HTML is as tall as its content, and may be transparent", async () => {
    const html = '<body style="margin: 0"><div style="width: 50px; height: 3000px; background: blue">';
    const tall = await draw("html_to_png", { html, width: 100 });
    expect([tall.height, tall.at(10, 2999), tall.at(99, 10)]).toEqual([3000, BLUE, WHITE]);
    const clear = await draw("html_to_png", { html, width: 100, height: 40, transparent: true });
    expect([clear.height, clear.at(10, 10), clear.at(99, 10)[3]]).toEqual([40, BLUE, 0]);
  });

  test("a page gets the workspace's files, and no script, network or other file", async () => {
    let connections = 0;
    const listener = forThisTest(net.createServer((socket) => (connections++, socket.destroy())));
    await once(listener.listen(0, "127.0.0.1"), "listening");
    const far = `http://127.0.0.1:${listener.address().port}`;
    writeFiles(root, {
      "site/dot.png": encodePng(8, 8, () => BLUE),
      "site/page.html": `<link rel=preconnect href=${far}><link rel=prefetch href=${far}/next>
        <meta http-equiv=refresh content="0; url=${far}/away"><style>@import "${far}/a.css";</style>
        <img src=dot.png loading=lazy><img src=${far}/a.png><img src="..%2F..%2Foutside.png">
        <img src="file://${root}/../outside.png"><iframe src=${far}/frame></iframe>
        <script>document.body.style.background = "red"; new WebSocket("${far.replace("http", "ws")}")</script>`,
    });
    const page = await draw("html_to_png", { input: "site/page.html", width: 400, height: 200 });
    expect([page.find(is(BLUE)).count, page.find(is(RED)).count, connections]).toEqual([64, 0, 0]);
    expect(page.data.notLoaded).toContain(`${far}/a.png: There is no network.`);
    expect(page.data.notLoaded).toContainEqual(expect.stringMatching(/outside\.png: .*outside/));
  });

  test("a cut-out keeps what the subject encloses, and a subject that touches the border", async () => {
    const ring = (x, y) => Math.max(Math.abs(x - 20), Math.abs(y - 20));
    const colourAt = (x, y) =>
      ring(x, y) === 8 || (x === 20 && y > 28) ? RED : x < 3 && y < 3 ? [240, 240, 240] : WHITE;
    writeFiles(root, { "ring.png": encodePng(40, 40, colourAt) });
    const cut = await draw("remove_background", { input: "ring.png" });
    expect([cut.at(20, 20), cut.at(20, 39), cut.at(0, 0)[3], cut.at(39, 39)[3]]).toEqual([WHITE, RED, 0, 0]);
    expect(cut.data).toMatchObject({ method: "flood-fill", clearedPixels: 40 * 40 - 17 * 17 - 11 });
    const strict = await draw("remove_background", { input: "ring.png", threshold: 250 });
    expect(strict.data.clearedPixels).toBe(cut.data.clearedPixels - 9);
    const again = await draw("remove_background", { input: cut.data.path });
    expect(again.png.equals(cut.png)).toBe(true);
  });

  test("a cut-out follows a gradient, and stops at a soft outline", async () => {
    const darkness = (x, y) => Math.min(Math.max(40 - Math.hypot(x - 60, y - 60), 0), 15) * 10;
    writeFiles(root, { "soft.png": encodePng(120, 120, (x, y) => [250 - darkness(x, y), 100 + y, 200]) });
    const kept = (await draw("remove_background", { input: "soft.png" })).find((pixel) => pixel[3] > 0);
    for (const edge of [kept.left, kept.top, 121 - kept.right, 121 - kept.bottom])
      expect(Math.abs(edge - 22)).toBeLessThan(3);
  });

  test("bad input is refused with its cause, and writes nothing", async () => {
    writeFiles(root, { "odd.html": "{{SPEAKER}}" });
    const words = { ...green, text: "Hello" };
    for (const [tool, input, expected] of [
      ["speech_bubble", { ...words, input: "notes.txt" }, /^bad-image: "notes.txt"/],
      ["speech_bubble", { ...words, input: "../outside.png" }, /^outside-workspace/],
      ["speech_bubble", { ...words, output: "../new.png" }, /^outside-workspace/],
      ["speech_bubble", { ...words, text: "word ".repeat(40) }, /^text-does-not-fit.*fontSize/],
      ["speech_bubble", { ...words, templatePath: "odd.html" }, /^bad-template.*\{\{SPEAKER\}\}.*BUBBLE_X/],
      ["caption_bar", { ...words, text: "line\n".repeat(20) }, /^text-does-not-fit/],
      ["remove_background", { input: "none.png" }, /^not-found/],
      ["remove_background", { input: green.input }, /^no-subject/],
      ["html_to_png", {}, /^invalid-arguments: Give either/],
      ["html_to_png", { html: '<div style="height: 20000px">' }, /^needs-height.*200\d\d pixels/],
    ])
      expect(await refusal(tool, input)).toMatch(expected);
  });
});
