import http from "node:http";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ArgumentList } from "../../runtime/backends/command/arguments.js";
import { requestOf } from "../../runtime/backends/http/request.js";
import { isToolError } from "../../runtime/contract/errors.js";
import { Secrets } from "../../runtime/core/secrets.js";
import { PATIENT, report, SEED, sized, tally } from "./scale.js";

const RUNS = { seed: SEED, numRuns: sized(500, 40_000) };
const PIECES = [
  ..."./\\?#@:;=&,%-\"' \t\r\n\0\x7f\x85\u2028aé😀\ud800".split(""),
  ..."..,../,%2e,%2f,//,--,-x,\r\nX-Added: 1,example.org,__proto__".split(","),
];
const text = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 4 });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    { weight: 4, arbitrary: text },
    fc.constantFrom(undefined, null, true, false, 0, -1, -1e21, ".", ".."),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(text, tie("value"), { maxKeys: 2 }),
  ),
}));
const input = fc.record({ a: value, b: value }).map((each) => JSON.parse(JSON.stringify(each)));
const field = fc.constantFrom({ field: "a" }, { field: "b" });
const styled = (...styles) =>
  fc.record({ style: fc.constantFrom(...styles), explode: fc.boolean() }, { requiredKeys: [] });

const parts = { secrets: new Secrets(), definition: { name: "test", version: "1" } };
const request = (plan, given) =>
  requestOf(parts, { method: "POST", origin: ["http://127.0.0.1:1/api"], ...plan }, { input: given, config: {} });
const wordsOf = (elements, given) => new ArgumentList("", []).add(elements, { input: given, config: {} }).words;

/** Each sample is either refused by name, or passes `judge`. Both must happen. */
async function fuzz(title, plans, fill, judge) {
  const counts = {};
  const property = fc.asyncProperty(plans, input, async (plan, given) => {
    let filled;
    try {
      filled = await fill(plan, given);
    } catch (error) {
      if (!isToolError(error) || !/^The argument "[ab]"/.test(error.message)) throw error;
      return tally(counts, "refused");
    }
    await judge(filled, plan, given);
    tally(counts, "filled");
  });
  await fc.assert(property, RUNS);
  report(title, counts);
  return Object.keys(counts).toSorted();
}

test("no argument becomes an option", PATIENT, async () => {
  const word = fc
    .tuple(fc.array(fc.oneof(field, fc.constantFrom("x", "=", "-")), { maxLength: 2 }), field)
    .map(([rest, first]) => ({ text: [first, ...rest] }));
  const element = fc.oneof(
    word,
    fc.array(word, { maxLength: 2 }).map((words) => ({ together: ["--own", ...words] })),
    fc.record({ when: field, use: fc.tuple(word), otherwise: fc.tuple(word) }),
  );
  const outcomes = await fuzz("command", fc.array(element, { maxLength: 3 }), wordsOf, (words) => {
    expect(words.filter((each) => (each.startsWith("-") && each !== "--own") || each.includes("\0"))).toEqual([]);
  });
  expect(outcomes).toEqual(["filled", "refused"]);
});

test("no argument changes the host, climbs the path or adds to the query", PATIENT, async () => {
  const part = fc
    .tuple(field, styled("simple", "label", "matrix", "json"), fc.boolean())
    .map(([named, style, keepsSlashes]) => ({ ...named, name: "n", ...(keepsSlashes ? { keepsSlashes } : style) }));
  const plans = fc.tuple(part, fc.constantFrom("", "/", ".", "-"), part).map((parts) => ({
    path: ["/items/", ...parts, "/end"],
    search: ["first=", parts[0], "&last=1"],
  }));
  const outcomes = await fuzz("url", plans, request, ({ url }, { path }) => {
    const again = new URL(url.href);
    expect([again.origin, again.username, again.hash]).toEqual(["http://127.0.0.1:1", "", ""]);
    expect(again.pathname).toMatch(/^\/api\/items\/.*\/end$/);
    // Some servers drop what follows ";" in a segment before they resolve the dots.
    expect(again.pathname).not.toMatch(/\/\.\.?;/);
    if (!path.some((each) => each.keepsSlashes))
      expect(again.pathname.split("/").filter(Boolean)).toHaveLength(path[2] === "/" ? 5 : 4);
    expect([...again.searchParams.keys()]).toEqual(["first", "last"]);
  });
  expect(outcomes).toEqual(["filled", "refused"]);
});

test("no argument adds a header, a cookie or a part of a form", PATIENT, async () => {
  const parameter = (name, style) =>
    fc.tuple(field, style).map(([of, how]) => ({ name, value: { text: [of] }, ...how }));
  const joined = styled("form", "json", "pipeDelimited", "tabDelimited").map((how) => ({ ...how, explode: false }));
  const plans = fc.record({
    headers: fc.tuple(parameter("x-own", styled("simple", "json"))),
    cookies: fc.tuple(parameter("own", joined)),
    query: fc.tuple(
      parameter(
        "own",
        styled("deepObject").filter(({ style }) => style),
      ),
    ),
    multipart: fc.tuple(parameter("own", styled("form", "deepObject", "json"))),
  });
  const outcomes = await fuzz("headers", plans, request, ({ url, headers, body }) => {
    for (const [name, sent] of Object.entries(headers)) {
      expect(["user-agent", "content-type", "x-own", "cookie"]).toContain(name);
      http.validateHeaderValue(name, sent);
    }
    expect(headers.cookie ?? "own=").toMatch(/^own=[^; ]*$/);
    for (const name of url.searchParams.keys()) expect(name).toMatch(/^own(\[|$)/);
    const parts = body.toString().split(`--${headers["content-type"].split("boundary=")[1]}`);
    for (const part of parts.slice(1, -1))
      expect(part).toMatch(/^\r\nContent-Disposition: form-data; name="[^"\r\n]*"\r\n(Content-Type: [a-z/]+\r\n)?\r\n/);
  });
  expect(outcomes).toEqual(["filled", "refused"]);
});

test("a long text that would be repeated for each of many items is refused, and never built", async () => {
  const [long, many] = ["x".repeat(1_000_000), Array(100_000).fill(1)];
  const [a, b] = [{ field: "a" }, { field: "b" }];
  expect(() => wordsOf([{ text: [a, "=", b] }], { a: long, b: many })).toThrow(/"a" or "b".*16 MiB/);
  expect(() => wordsOf([{ text: [a, b] }], { a: Array(100_000).fill("x".repeat(500)), b: many })).toThrow("16 MiB");
  for (const [place, style] of Object.entries({ query: "form", multipart: "deepObject" })) {
    const plan = { [place]: [{ name: "q", value: { text: [a] }, style }] };
    await expect(request(plan, { a: { [long]: many } })).rejects.toThrow(/"q".*16 MiB/);
  }
});
