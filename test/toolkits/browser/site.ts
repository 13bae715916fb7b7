// The pages that the browser tests drive.
import { once } from "node:events";
import http from "node:http";
import url from "node:url";
import { buildSync } from "esbuild";

/** `?rows=` sets the length, `?period=` repeats the rows, and `?delay=` shows placeholders. The DOM has them in reverse. */
const LIST = `<div id="list" style="height: 500px; overflow: auto"><div id="rows" style="position: relative"></div></div>
<script>
  const query = new URLSearchParams(location.search);
  const [count, delay] = [Number(query.get("rows")), Number(query.get("delay"))];
  const period = Number(query.get("period") ?? Infinity);
  rows.style.height = count * 20 + "px";
  function draw(word) {
    const first = Math.floor(list.scrollTop / 20);
    rows.innerHTML = "";
    for (let i = first; i < Math.min(count, first + 26); i++)
      rows.innerHTML = '<div class="row" style="position: absolute; height: 20px; top: ' + i * 20 + 'px">' + word + "   " + (i % period) + "</div>" + rows.innerHTML;
  }
  list.onscroll = () => (delay ? (draw("Loading"), setTimeout(draw, delay, "Row")) : draw("Row"));
  draw("Row");
</script>`;

const PAGES = {
  "/plain": `<title>Plain</title><p id="p" style="color: red" onclick="1" data-k="v">Hello <b>there</b></p><script>1</script><svg></svg>`,
  "/form": `<title>Form</title><div id="root"></div><script src="/form.js"></script>`,
  "/editor": `<div id="editor" contenteditable style="white-space: pre-wrap"></div><script>
    model = "";
    const add = (event, text) => (event.preventDefault(), (editor.textContent = model += text));
    editor.onpaste = (event) => add(event, event.clipboardData.getData("text/plain"));
    editor.onbeforeinput = (event) => add(event, event.data);
  </script>`,
  "/list": LIST,
  "/chat": `<div id="list" style="height: 200px; overflow: auto"></div><script>
    let left = 90;
    const older = () => { for (let i = 0; i < 30 && left > 0; i++) list.insertAdjacentHTML("afterbegin", '<div class="row" style="height: 20px">Row ' + (--left % 7) + "</div>"); };
    older();
    list.onscroll = () => list.scrollTop === 0 && setTimeout(older, 20);
  </script>`,
  "/feed": `<script>
    const more = () => { for (let i = 0; i < 30; i++) document.body.appendChild(document.createElement("p")).append("Post " + document.querySelectorAll("p").length); };
    onload = more;
    onscroll = () => scrollY + innerHeight >= document.documentElement.scrollHeight - 1 && document.querySelectorAll("p").length < 90 && setTimeout(more, 20);
  </script><body>`,
  "/buttons": `<script>
      events = [];
      addEventListener("click", (event) => events.push([event.composedPath()[0].id, event.isTrusted]));
      addEventListener("keydown", (event) => events.push([event.key, event.isTrusted]));
      addLate = () => setTimeout(() => document.body.insertAdjacentHTML("beforeend", '<button id="late" style="position: fixed; top: 0; right: 0">Late</button>'), 300);
    </script>
    <a id="link" href="/slow">Onward</a> <button id="hidden" hidden>Hidden</button> <button id="off" disabled>Off</button>
    <div style="position: relative"><button id="under">Under</button><div id="veil" style="position: absolute; inset: 0"></div></div>
    <button id="odd" title="a'b&quot; >>> \${c}">Odd</button>
    <div><template shadowrootmode="open"><button id="shadowed">Shadowed</button></template></div>
    <button id="far" style="margin-top: 3000px; width: 120px; height: 40px">Far</button>`,
  "/slow": "<title>Slow</title>Arrived",
  "/dialog": `<button id="ask" onclick="answer = prompt('Name?', 'nobody')">Ask</button><button id="sure" onclick="answer = confirm('Sure?')">Sure</button>`,
  "/greets": `<script>alert("Welcome")</script>`,
  "/frames": `<h1>Outer</h1><iframe id="near" title="Near" src="/inner?near" style="border: 9px solid; padding: 20px"></iframe>
    <div style="height: 1500px"></div><iframe id="far" title="Far"></iframe>
    <script>far.src = "http://localhost:" + location.port + "/inner?far"</script>`,
  "/inner": `<input><button onclick="this.textContent = 'Got ' + document.querySelector('input').value"></button>
    <script>document.querySelector("button").textContent = "Press " + location.search.slice(1)</script>`,
};

/** `routes` has more pages, or functions that answer a request themselves. */
export async function serveSite(routes = {}) {
  const pages = { ...PAGES, ...routes };
  const [bundle] = buildSync({
    entryPoints: [url.fileURLToPath(new URL("form.jsx", import.meta.url))],
    bundle: true,
    write: false,
    jsx: "automatic",
    define: { "process.env.NODE_ENV": '"production"' },
  }).outputFiles;
  const server = http.createServer((request, response) => {
    const { pathname } = new URL(request.url, "http://site");
    if (pathname === "/form.js") return response.end(bundle.text);
    if (pathname === "/moved") return response.writeHead(302, { location: "/plain" }).end();
    if (typeof pages[pathname] === "function") return pages[pathname](request, response);
    response.writeHead(pages[pathname] ? 200 : 404, { "content-type": "text/html; charset=utf-8" });
    const send = () => response.end(`<!doctype html><link rel="icon" href="data:,">${pages[pathname] ?? "Nothing"}`);
    setTimeout(send, pathname === "/slow" ? 400 : 0);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** A port that was free a moment ago. */
export async function closedPort() {
  const server = http.createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
