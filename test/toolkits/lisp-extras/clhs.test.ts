import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { sectionFile } from "../../../handlers/lisp/clhs/edition.js";
import { makeFolder } from "../../support/project.js";
import { errorCodeOf, textOf } from "../../support/wire.js";
import { open, SBCLS } from "../lisp-live/support.js";

const page = (body) => `<HTML><HEAD><TITLE>CLHS: a test page</TITLE></HEAD><BODY><!-- unseen -->${body}</BODY></HTML>`;

/** Made-up pages in the HyperSpec's layout. */
const PAGES = {
  "Data/Map_Sym.txt": "CAR\r\n../Body/f_car_c.htm\r\n1+\r\n../Body/f_1pl_1_.htm\r\n",
  "Body/f_car_c.htm": page(
    '<B>Syntax:</B><P><A HREF="x.htm">car</A>\n<I>pair</I> =&gt; half<P><B>Description:</B><P>Left &amp;lt; right.<PRE>\n(car\n  pair)</PRE>',
  ),
  "Body/f_1pl_1_.htm": page("One more."),
  "Body/03_ab.htm": page(`${"word ".repeat(2000)}last`),
};
const CAR = "Syntax:\n\ncar pair => half\n\nDescription:\n\nLeft &lt; right.\n\n(car\n  pair)";

async function serveSite(pages) {
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push(request.url);
    const body = pages[request.url.replace("/spec/", "")];
    response.writeHead(body === undefined ? 404 : 200).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}/spec/`, requests, close };
}

async function closedSite() {
  const site = await serveSite({});
  await site.close();
  return site;
}

/** Every server gets a site on loopback, so that no test reaches the public one. */
async function reader(site, { sbcl = "sbcl", args = [], env } = {}) {
  const lisp = await open(sbcl, {}, { args: ["--clhs-url", site.url, ...args], env });
  return Object.assign(lisp, { lookUp: (query, more) => lisp.data("clhs-lookup", { query, ...more }) });
}

const ownCache = () => ({ env: { XDG_CACHE_HOME: makeFolder() } });

test("section numbers become file names", () => {
  const files = ["22", "3.1", "22.3.1", "0", "3.27"].map(sectionFile);
  expect(files).toEqual(["Body/22_.htm", "Body/03_a.htm", "Body/22_ca.htm", undefined, undefined]);
});

test("a local copy is read, whole or in part, without the site", async () => {
  const site = await serveSite(PAGES);
  const lisp = await reader(site, { args: ["--clhs", makeFolder(PAGES)] });
  const { lookUp, text } = lisp;
  expect(await lookUp("cl:car")).toEqual({
    symbol: "CAR",
    source: "local",
    url: expect.stringMatching(/^file:/),
    text: CAR,
  });
  expect((await lookUp("car", { brief: true })).text).toBe("Syntax:\n\ncar pair => half");
  expect(await lookUp("car", { include_content: false })).not.toHaveProperty("text");
  expect((await lookUp("1+")).text).toBe("One more.");

  expect((await lookUp("3.1.2", { brief: true })).text).toHaveLength(1500);
  expect(await text("clhs-lookup", { query: "3.1.2" })).toContain("offset 8000");
  expect((await lookUp("3.1.2", { offset: 8000 })).text).toBe(`${"word ".repeat(400)}last`);

  for (const query of ["no-such-thing", "3.9", "99", " "])
    expect(errorCodeOf(await lisp.call("clhs-lookup", { query }))).toBe("not-found");
  expect(site.requests).toEqual([]);
});

test("a copy in the home folder is found, and a wrong --clhs is reported", async () => {
  const site = await closedSite();
  const home = makeFolder(Object.fromEntries(Object.entries(PAGES).map(([file, text]) => [`HyperSpec/${file}`, text])));
  expect((await (await reader(site, { env: { HOME: home } })).lookUp("car")).text).toBe(CAR);
  const misled = await reader(site, { args: ["--clhs", makeFolder()] });
  expect(errorCodeOf(await misled.call("clhs-lookup", { query: "car" }))).toBe("no-hyperspec");
});

test("a page of the site is fetched once, and outlasts the server", async () => {
  const site = await serveSite(PAGES);
  const cache = ownCache();
  const expected = { symbol: "CAR", source: "remote", url: `${site.url}Body/f_car_c.htm`, text: CAR };
  expect(await (await reader(site, cache)).lookUp("car")).toEqual(expected);
  expect(await (await reader(site, cache)).lookUp("car")).toEqual(expected);
  expect(site.requests).toEqual(["/spec/Data/Map_Sym.txt", "/spec/Body/f_car_c.htm"]);
});

test("a page that is not the HyperSpec's is neither shown nor kept", async () => {
  const pages = { "Body/03_a.htm": "<title>Log in</title>" };
  const lisp = await reader(await serveSite(pages), ownCache());
  expect((await lisp.lookUp("3.1")).note).toContain("not a part of the HyperSpec");
  pages["Body/03_a.htm"] = page("Here now.");
  expect((await lisp.lookUp("3.1")).text).toBe("Here now.");
});

describe.each(SBCLS)("with no copy and no site, on %s", (sbcl) => {
  test("a section gets its address, and a symbol what SBCL knows", async () => {
    const site = await closedSite();
    const lisp = await reader(site, { sbcl });
    const note = expect.stringContaining("--clhs DIR");
    expect(await lisp.lookUp("22.3")).toEqual({
      section: "22.3",
      source: "remote",
      url: `${site.url}Body/22_c.htm`,
      note,
    });
    const text = expect.stringMatching(/^MAPCAR \(function\) \(FUNCTION LIST.*\n\w/);
    expect(await lisp.lookUp("mapcar")).toEqual({ symbol: "MAPCAR", source: "image", url: null, note, text });
    expect((await lisp.lookUp("list")).text).toContain("LIST (type)");
    expect((await lisp.lookUp("if")).text).toContain("special operator");
    expect(errorCodeOf(await lisp.call("clhs-lookup", { query: "quit" }))).toBe("not-found");
  });
});

test("with no SBCL either, the failure says how to get the text", async () => {
  const lisp = await reader(await closedSite(), { sbcl: path.join(makeFolder(), "sbcl") });
  const failure = await lisp.call("clhs-lookup", { query: "mapcar" });
  expect(errorCodeOf(failure)).toBe("no-hyperspec");
  expect(textOf(failure)).toContain("--clhs DIR");
});
