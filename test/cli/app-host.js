// A host in a browser: the official bridge between an app and a real client. It reports what the app shows.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { AppBridge, getToolUiResourceUri, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

async function host() {
  const client = new Client({ name: "host", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(new URLSearchParams(location.search).get("server"))));
  const tool = (await client.listTools()).tools.find(({ name }) => name === "list-contacts");
  const { contents } = await client.readResource({ uri: getToolUiResourceUri(tool) });

  const frame = document.body.appendChild(document.createElement("iframe"));
  const bridge = new AppBridge(client, { name: "host", version: "1" }, { serverTools: {} });
  const initialized = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = contents[0].text;
  await initialized;

  const names = () => Array.from(frame.contentDocument.querySelectorAll("td:first-child"), (cell) => cell.textContent);
  const namesAfter = async (change) => {
    const before = String(names());
    await change();
    while (String(names()) === before) await new Promise((resolve) => setTimeout(resolve, 10));
    return names();
  };
  await bridge.sendToolInput({ arguments: {} });
  const received = await namesAfter(async () => bridge.sendToolResult(await client.callTool({ name: tool.name })));
  const filtered = await namesAfter(() => frame.contentDocument.querySelector('button[value="work"]').click());
  return { received, filtered };
}

const report = await host().catch((error) => ({ error: String(error.stack) }));
await fetch("/report", { method: "POST", body: JSON.stringify(report) });
