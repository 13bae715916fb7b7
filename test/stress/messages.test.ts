// Valid requests of every method and revision, mutated as values and as bytes, and cut into chunks anywhere.
import { once } from "node:events";
import readline from "node:readline";
import { expect, test } from "vitest";
import { forThisTest, listen, spawnServer } from "../support/server.js";
import { HttpWire, STATELESS } from "../support/wire.js";
import { asBytes, mutatedRequest, REVISIONS } from "./mutations.js";
import { message, postHead, socketTo, useStressProject } from "./project.js";
import { dice, heapCap, PATIENT, report, sized, tally } from "./scale.js";

const project = useStressProject();
const ARGS = ["--max-message-bytes", "20000", "--task-ttl", "5"];
const INTERNAL_ERROR = -32603;
const isId = (id) => typeof id === "string" || Number.isSafeInteger(id);
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

function parsed(bytes) {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    return undefined;
  }
}

/** By JSON-RPC's own rules, only a valid notification or response goes unanswered. */
function wantsAnswer(sent) {
  if (!isObject(sent) || sent.jsonrpc !== "2.0") return true;
  if (!("method" in sent)) return !("result" in sent || "error" in sent);
  return (
    sent.id !== undefined || typeof sent.method !== "string" || !(sent.params === undefined || isObject(sent.params))
  );
}

function judge(reply, counts) {
  for (const { jsonrpc, id, result, error } of [reply].flat()) {
    expect(jsonrpc).toBe("2.0");
    if (error) {
      expect([typeof error.message, Number.isInteger(error.code), result]).toEqual(["string", true, undefined]);
      expect(error.code, error.message).not.toBe(INTERNAL_ERROR);
    } else expect([isId(id), isObject(result)]).toEqual([true, true]);
    tally(counts, error ? error.code : result.isError ? "tool error" : (result.resultType ?? "complete"));
  }
}

function expectHealthy(server, counts) {
  expect(server.stderr.split("\n").filter((line) => /"level":"error"|^\s+at /.test(line))).toEqual([]);
  expect([server.child.exitCode, server.child.signalCode]).toEqual([null, null]);
  expect(Object.keys(counts)).toEqual(expect.arrayContaining(["complete", "task", "-32700", "-32600", "-32602"]));
}

async function writeInPieces(output, bytes, { below }) {
  for (let at = 0; at < bytes.length; ) {
    const end = at + 1 + below(below(4) ? bytes.length : 20);
    await new Promise((resolve) => output.write(bytes.subarray(at, end), resolve));
    at = end;
  }
}

/** What a later request may name: a task, a handle and the state of a round trip. */
function remember(known, { result }) {
  known.taskId = result?.taskId ?? known.taskId;
  known.requestState = result?.requestState ?? known.requestState;
  known.session = result?.structuredContent?.session ?? known.session;
}

test.for(["stdio", "tcp"])("on %s each message gets exactly the answer that it is due", PATIENT, async (transport) => {
  const [random, counts] = [dice(), {}];
  const options = { env: heapCap(128) };
  const shared = transport === "tcp" && forThisTest(await listen(project.server, "tcp", ARGS, options));
  const revisions = transport === "tcp" ? REVISIONS : REVISIONS.slice(0, sized(1, undefined));
  for (const revision of revisions) {
    const server = shared || forThisTest(spawnServer(project.server, ARGS, options));
    const socket = shared && (await socketTo(shared));
    const [input, output] = socket ? [socket, socket] : [server.child.stdout, server.child.stdin];
    const lines = readline.createInterface({ input })[Symbol.asyncIterator]();
    const known = {};
    let nextId = 0;
    const exchange = async (messages) => {
      const owed = messages.map(parsed).filter(wantsAnswer);
      await writeInPieces(
        output,
        Buffer.concat(messages.flatMap((each) => [each, Buffer.from(random.pick(["\n", "\r\n", "\n\n"]))])),
        random,
      );
      const ids = [];
      while (ids.length < owed.length) {
        const reply = JSON.parse((await lines.next()).value);
        // A listener has no reply until the input ends.
        const listener = reply.method === "notifications/subscriptions/acknowledged";
        if (reply.method && !listener) continue;
        if (!listener) judge(reply, counts);
        remember(known, reply);
        ids.push(listener ? reply.params._meta["io.modelcontextprotocol/subscriptionId"] : reply.id);
        if (listener)
          output.write(
            `${JSON.stringify({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: ids.at(-1) } })}\n`,
          );
      }
      // One that cannot be read may still be refused by the id at its start.
      const unread = messages.filter((each) => parsed(each) === undefined);
      const unmatched = [
        ...owed.map((sent) => sent?.id),
        ...unread.map((each) => Number(/"id":(\d+)/.exec(each)?.[1])),
      ];
      for (const id of ids.filter(isId)) {
        expect(unmatched, messages.join("\n")).toContain(id);
        unmatched.splice(unmatched.indexOf(id), 1);
      }
    };
    await exchange([Buffer.from(JSON.stringify(message("initialize", { protocolVersion: revision }, "hello")))]);
    for (let round = 0; round < sized(40, 2000); round++) {
      const one = () => asBytes(mutatedRequest(random, known, () => ++nextId).body, random);
      await exchange(Array.from({ length: 1 + random.below(9) }, one));
    }
    // Whatever was answered twice is still in the stream, before the reply to this.
    output.write(`${JSON.stringify(message("ping", {}, "last"))}\n`);
    expect(JSON.parse((await lines.next()).value)).toMatchObject({ id: "last", result: {} });
    expectHealthy(server, counts);
  }
  report(`messages on ${transport}`, counts);
});

/** Resolves with the first message that answers a request, or that acknowledges a listener. */
async function readResponse(socket) {
  let text = "";
  for await (const chunk of socket.setEncoding("utf8")) {
    text += chunk;
    if (text.includes("subscriptions/acknowledged")) return { status: 200 };
  }
  const body = text.slice(text.indexOf("\r\n\r\n") + 4);
  const events = Array.from(body.matchAll(/^data: (.*)$/gm), ([, data]) => JSON.parse(data));
  const replies = /^content-type: application\/json/im.test(text)
    ? [JSON.parse(body)]
    : events.filter((each) => !each.method);
  return { status: Number(text.slice(9, 12)), replies };
}

const HEADER_VALUES = [undefined, "", "x", "é", "=?base64?/w==?=", "*/*", "null", STATELESS, ...REVISIONS];

test("on HTTP each request gets one answer or a clean refusal", PATIENT, async () => {
  const [random, counts, known] = [dice(), {}, {}];
  const server = forThisTest(await listen(project.server, "http", ARGS, { env: heapCap(128) }));
  const sessions = await Promise.all(REVISIONS.map((revision) => new HttpWire(server.url, { revision }).open()));
  let nextId = 0;
  for (let round = 0; round < sized(200, 20_000); round++) {
    const request = mutatedRequest(random, known, () => ++nextId);
    const { revision, headers: ofSession } = random.pick(sessions);
    const headers = { ...(request.headers ?? random.pick([{}, { ...ofSession, "mcp-protocol-version": revision }])) };
    const spoilt = random.below(8) === 0 && random.pick([...Object.keys(headers), "accept", "origin", "content-type"]);
    if (spoilt) headers[spoilt] = random.pick(HEADER_VALUES);
    const body = asBytes(request.body, random);
    const isChunked = random.below(4) === 0;
    const framing = isChunked && { "transfer-encoding": "chunked" };
    const head = postHead(isChunked ? undefined : body.length, { ...headers, ...framing, connection: "close" });
    const parts = isChunked ? [head, `${body.length.toString(16)}\r\n`, body, "\r\n0\r\n\r\n"] : [head, body];

    const socket = await socketTo(server, { isKept: false });
    const reading = readResponse(socket);
    const bytes = Buffer.concat(parts.map((part) => Buffer.from(part)));
    // Writing on after an early refusal would reset the connection, and could lose the refusal.
    if (spoilt || body.length > 10_000) socket.write(bytes);
    else await writeInPieces(socket, bytes, random);
    const { status, replies } = await reading;
    const sent = parsed(body);
    expect([200, 202, 400, 403, 404, 413, 415], `${head}${body}`).toContain(status);
    if (status === 202) expect([sent].flat().some(wantsAnswer), String(body)).toBe(false);
    else if (replies) {
      expect(replies, `${head}${body}`).toHaveLength(1);
      judge(replies[0], counts);
      if (isId(replies[0].id)) expect(replies[0].id).toBe(sent.id);
      remember(known, replies[0]);
    }
  }
  expectHealthy(server, counts);
  report("messages on HTTP", counts);
});

test("bytes that are not HTTP end only their own connection", PATIENT, async () => {
  const random = dice();
  const server = forThisTest(await listen(project.server, "http", ["--docs", "--metrics"]));
  const paths = ["/mcp", "/", "/%", "//", "/docs/%ff", "/docs/../..", "/metrics", "*", "http://[", "/\u00e9"];
  for (let round = 0; round < sized(60, 5000); round++) {
    const start = `${random.pick(["GET", "POST", "DELETE", "OPTIONS", "HEAD", "PUT", "CONNECT"])} ${random.pick(paths)}`;
    const head = postHead(2, { "mcp-session-id": "x", connection: "close" }).replace("POST /mcp", start);
    const bytes = Buffer.from(`${head}{}`);
    for (let flips = random.below(3); flips > 0; flips--) bytes[random.below(bytes.length)] = random.below(256);
    const socket = await socketTo(server, { isKept: false });
    let text = "";
    await once(socket.on("data", (chunk) => (text += chunk)).end(bytes), "close").catch(() => {});
    expect(text, String(bytes)).toMatch(/^$|^HTTP\/1.1 ([234]\d\d|505) /);
  }
  expect(await new HttpWire(server.url, { revision: STATELESS }).toolNames()).toContain("echo");
  expect(server.stderr).not.toContain('"level":"error"');
});
