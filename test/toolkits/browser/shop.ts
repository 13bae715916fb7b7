// A site on which the tests finish whole tasks.
import { Readable } from "node:stream";
import { serveSite } from "./site.js";

const attachment =
  (name, body, delayMs = 0) =>
  (_request, response) =>
    setTimeout(() => {
      const disposition = `attachment; filename*=UTF-8''${encodeURIComponent(name)}`;
      response.writeHead(200, { "content-disposition": disposition }).end(body);
    }, delayMs);

export const PDF = "%PDF-1.4\n%%EOF\n";

const PAGES = {
  "/shop": `<title>Shop</title><button id="sign-in" onclick="open('/sign-in', 'sign-in', 'width=400,height=400')">Sign in</button>
    <p id="who"></p><a href="/claim">Make a claim</a>
    <script>onmessage = ({ data }) => (who.textContent = "Signed in as " + data)</script>`,
  "/sign-in": `<title>Sign in</title><form onsubmit="document.cookie = 'user=' + user.value; opener.postMessage(user.value); window.close(); return false">
    <input id="user" aria-label="User"></form>`,
  "/claim": `<title>Claim</title><form method="post" action="/claimed" enctype="multipart/form-data" onsubmit="return confirm('Send the claim?')">
    <select id="parts" name="parts" multiple><option value="a" selected>Arm<option value="b">Back<option value="c">Cushion</select>
    <input id="photo" name="photo" type="file" hidden><button id="attach" type="button" onclick="photo.click()">Attach</button>
    <input id="terms" name="terms" type="checkbox" style="position: absolute; left: -9999px">
    <label for="terms">I accept <a href="/plain">the long terms of this shop</a> too</label>
    <button id="send">Send</button></form>`,
  "/controls": `<script>events = []; for (const type of ["dblclick", "contextmenu"]) addEventListener(type, (e) => (e.preventDefault(), events.push([type, e.shiftKey])))</script>
    <style>#menu a { display: none } #menu:hover a { display: inline } .box { width: 80px; height: 40px }</style>
    <div id="menu">Menu <a id="item" href="#item">Item</a></div><p id="cell">Cell</p>
    <label><input id="none" type="checkbox" hidden>None</label>
    <label style="position: relative"><input id="clipped" type="radio" style="position: absolute; clip: rect(0 0 0 0)">Clipped</label>
    <label><input id="off" type="checkbox" hidden disabled>Off</label><input id="bare" type="checkbox" hidden>
    <input id="one" type="file" hidden><label id="pick">Pick<input id="many" type="file" multiple hidden></label>
    <input id="checked" type="file" hidden onchange="alert('Got it')"><button id="check" onclick="document.all.checked.click()">Check</button>
    <button id="twice" onclick="answers = [prompt('Name?'), confirm('Sure?')]">Twice</button>
    <button id="later" onclick="setTimeout(() => (answers = confirm('Later?')), 300)">Later</button>
    <div id="card" class="box" draggable="true" ondragstart="event.dataTransfer.setData('text/plain', 'card')">Card</div>
    <div id="knob" class="box" onpointerdown="window.onpointerup = (e) => events.push(['released', e.target.id])" style="user-select: none">Knob</div>
    <div id="bin" class="box" style="margin-top: 2000px" ondragover="return false" ondrop="events.push(['dropped', event.dataTransfer.getData('text/plain')]); return false">Bin</div>
    <input id="low" type="checkbox" hidden><label for="low">Low</label>`,
  "/links": `<title>Links</title><a id="tab" href="/slow" target="_blank">Tab</a> <a id="plain" href="/plain">Plain</a> <a id="same" href="/links">Same</a>
    <a id="file" href="/file">File</a> <a id="blank" href="/file" target="_blank">Blank</a> <a id="broken" href="/broken">Broken</a>
    <a id="huge" href="/huge">Huge</a> <a id="greets" href="/greets" target="_blank">Greets</a>
    <a id="named" href="data:text/plain,named" download="../../.named.txt">Named</a>
    <button id="export" onclick="confirm('Export?') && (location = '/file')">Export</button>`,
  "/framed": `<iframe id="far" width="600"></iframe><script>far.src = "http://localhost:" + location.port + "/claim"</script>`,
  "/parts": `<h1>Top</h1><p>Say <span><template shadowrootmode="open"><style>b {}</style><b>in</b> <slot></slot><i hidden>no</i></template>slot<u slot="none">no</u></span>.</p>
    <iframe srcdoc="<p>Near</p>"></iframe><iframe hidden srcdoc="no"></iframe><iframe id="far"></iframe><pre>a  b</pre>
    <script>far.src = "http://localhost:" + location.port + "/plain"</script>`,
  "/file": attachment("../report é.csv", "a,b\n", 100),
  "/shown.pdf": (_request, response) => response.writeHead(200, { "content-type": "application/pdf" }).end(PDF),
  "/huge": (_request, response) =>
    response.writeHead(200, { "content-disposition": "attachment", "content-length": 2 ** 30 }).write("x".repeat(4096)),
  "/broken": (_request, response) => {
    response.writeHead(200, { "content-disposition": "attachment", "content-length": 9000 }).write("x".repeat(4096));
    setTimeout(() => response.destroy(), 50);
  },
};

export async function serveShop() {
  const claims = [];
  const site = await serveSite({
    ...PAGES,
    async "/claimed"(request, response) {
      const form = await new Response(Readable.toWeb(request), { headers: request.headers }).formData();
      const photo = form.get("photo");
      const bytes = Buffer.from(await photo.arrayBuffer());
      claims.push({
        cookie: request.headers.cookie,
        parts: form.getAll("parts"),
        terms: form.get("terms"),
        photo: [photo.name, bytes],
      });
      response.writeHead(200, { "content-type": "text/html" }).end('<title>Done</title><a href="/receipt">Receipt</a>');
    },
    "/receipt": (request, response) => attachment("receipt.txt", `For ${request.headers.cookie}`)(request, response),
  });
  return { ...site, claims };
}
