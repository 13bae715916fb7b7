// A host in a browser: the official bridge between the app, in a frame with no network, and a real client.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { AppBridge, getToolUiResourceUri, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

export async function start() {
  const client = new Client({ name: "host", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", location.href)));
  const tool = (await client.listTools()).tools.find(({ name }) => name === "list_shapes");
  const { contents } = await client.readResource({ uri: getToolUiResourceUri(tool) });
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.style.cssText = "position: fixed; inset: 0; width: 100%; height: 100%; border: 0";
  const bridge = new AppBridge(client, { name: "host", version: "1" }, { serverTools: {} });
  const initialized = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  const policy = `<meta http-equiv="content-security-policy" content="default-src 'unsafe-inline' data:">`;
  frame.srcdoc = contents[0].text.replace("<title>", `${policy}<title>`);
  await initialized;
}
