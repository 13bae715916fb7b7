import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as SdkTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ToolError } from "toolwright/runtime";
import { createClient, type Tools } from "../generated/client.js";
import type { AddNoteArguments, Note } from "../generated/types.js";

const INFO = { name: "mine", version: "1" };
const launch = () => ({
  command: process.execPath,
  args: ["dist/server.js", "--workspace", fs.mkdtempSync("workspace-")],
});

async function use(tools: Tools): Promise<void> {
  const milk: AddNoteArguments = { title: "Milk" };
  const note: Note = await tools.addNote(milk);
  assert.deepEqual(note, { id: 1, title: "Milk", color: "red" });
  const notes: Note[] = await tools.listNotes();
  assert.deepEqual(notes, [note]);
  assert.equal((await tools.listNotes({ outputFile: "notes.json" })).outputFile.path, "notes.json");
  await assert.rejects(tools.addNote(milk), (error) => error instanceof ToolError);
  await assert.rejects(tools.addNote(milk), {
    message: "Milk is noted already.",
    code: "known",
    data: { title: "Milk" },
  });
  // @ts-expect-error
  await assert.rejects(tools.addNote({ title: "Tea", color: "blue" }), { code: "invalid-arguments" });
  assert.deepEqual(await tools.wipeNotes().then(({ text, content }) => [text, content.length]), ["Wiped 1.", 1]);
  const { session } = await tools.openBasket();
  assert.equal((await tools.fillBasket({ session })).items, 2);

  const stop = new AbortController();
  const slow = { shelf: "a", ms: 60_000 };
  await assert.rejects(
    tools.recount(slow, { signal: stop.signal, onprogress: ({ message }) => stop.abort(message) }),
    /Half way/,
  );
  await assert.rejects(tools.recount(slow, { timeout: 20 }), /timed out/i);
}

test("with @modelcontextprotocol/sdk", async (t) => {
  const client = new SdkClient(INFO);
  t.after(() => client.close());
  await client.connect(new SdkTransport(launch()));
  await use(createClient(client));
});

test("with @modelcontextprotocol/client", async (t) => {
  const client = new Client(INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  t.after(() => client.close());
  await client.connect(new StdioClientTransport(launch()));
  await use(createClient(client));
});
