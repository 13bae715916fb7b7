import { ALL_CAPABILITIES, message, stateless } from "./project.js";

export const REVISIONS = ["2025-11-25", "2025-03-26", "2025-06-18", "2024-11-05"];

const ODD_VALUES = [
  ..."null true 0 -1 1.5 1e308 9007199254740993 [] {} [null] [[]]".split(" "),
  ...String.raw`"" "\u0000" "\ud800" "\u2028" "%" "__proto__" "constructor" "file://%" "stress://page/%ff"`.split(" "),
  '{"toString":null,"valueOf":null}',
  '[{"toString":null}]',
  '{"__proto__":{"length":1}}',
  `${"[".repeat(990)}${"]".repeat(990)}`,
].map((json) => JSON.parse(json));

const call = (name, args, more) => ["tools/call", { name, arguments: args, ...more }];

function validRequests({ taskId = "none", requestState, session }) {
  const uri = "stress://page/one";
  const inputResponses = { 0: { action: "accept", content: { name: "Ada" } } };
  const argument = { name: "name", value: "A" };
  return [
    ["initialize", { protocolVersion: REVISIONS[0], capabilities: {}, clientInfo: { name: "a" }, rootUri: "" }],
    ...["ping", "server/discover", "tools/list", "prompts/list"].map((method) => [method, { cursor: "" }]),
    ...["list", "templates/list", "read", "subscribe", "unsubscribe"].map((name) => [`resources/${name}`, { uri }]),
    ...["get", "update", "cancel"].map((name) => [`tasks/${name}`, { taskId, inputResponses }]),
    ["logging/setLevel", { level: "info" }],
    ["prompts/get", { name: "greet", arguments: { name: "Ada" } }],
    ["completion/complete", { ref: { type: "ref/prompt", name: "greet" }, argument, context: { arguments: {} } }],
    ["completion/complete", { ref: { type: "ref/resource", uri: "stress://page/{name}" }, argument }],
    ["subscriptions/listen", { notifications: { resourceSubscriptions: [uri], taskIds: [taskId] } }],
    ["notifications/cancelled", { requestId: "none", reason: "" }],
    call("echo", { text: "é😀" }, { _meta: { progressToken: 1, "io.modelcontextprotocol/logLevel": "info" } }),
    call("open", { session }),
    call("nap", {}),
    call("question", {}),
    call("question", {}, { requestState, inputResponses }),
  ];
}

/** Replaces, removes or adds one member, at any depth. */
function mutate(root, { pick, below }) {
  const places = [];
  const visit = (holder, depth) => {
    for (const [key, value] of Object.entries(holder)) {
      places.push([holder, key]);
      if (typeof value === "object" && value !== null && depth < 5) visit(value, depth + 1);
    }
  };
  visit(root, 0);
  const [holder, key] = pick(places);
  const value = JSON.parse(JSON.stringify(pick(ODD_VALUES)));
  if (below(5) === 0) delete holder[key];
  else holder[below(6) === 0 && !Array.isArray(holder) ? pick(["toString", "result", "error", "toJSON"]) : key] = value;
}

/** `headers` are there only under 2026-07-28. */
export function mutatedRequest(random, known, nextId) {
  const one = (mayBeStateless) => {
    const request = message(...random.pick(validRequests(known)), nextId());
    const [body, headers] = mayBeStateless && random.below(3) > 0 ? stateless(request, ALL_CAPABILITIES) : [request];
    return { body: JSON.parse(JSON.stringify(body)), headers };
  };
  if (random.below(20) === 0) {
    // The first member stays a request, so that the batch is owed an answer.
    const [first, second] = [one(false).body, one(false).body];
    mutate(second, random);
    return { body: [first, second] };
  }
  const request = one(true);
  for (let count = random.below(3); count > 0; count--) mutate(request.body, random);
  return request;
}

const ODD_BYTES = [[0xff], [0xc3], [0xed, 0xa0, 0x80], [0xef, 0xbb, 0xbf], [0], [0x0d], [0x22], [0x5c], [0x7d]];

/** Mostly the JSON itself, and never more than one line. */
export function asBytes(body, { pick, below }) {
  const bytes = Buffer.from(JSON.stringify(body));
  const at = 1 + below(bytes.length);
  const insert = (added) => Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at)]);
  const spoilers = [
    () => bytes.subarray(0, at),
    () => insert(pick(ODD_BYTES)),
    () => insert("[".repeat(2000)),
    () => insert('"'.repeat(21_000)),
    () => Buffer.concat([bytes, bytes]),
  ];
  return (spoilers[below(spoilers.length * 8)] ?? (() => bytes))();
}
