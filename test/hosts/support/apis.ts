// The model APIs that hosts speak: what a request shows the model, and how to answer it.
// An answer is a call, `{ id, tool, input }`, or nothing, which ends the turn.

const events = (list) =>
  list.map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`).join("");

const blocksOf = (content) => (typeof content === "string" ? [{ text: content }] : (content ?? []));
const textOf = (blocks) => blocks.flatMap(({ text }) => text ?? []).join("\n");

export const responses = {
  path: /\/responses$/,
  tools: ({ tools = [], input }) =>
    [...tools, ...input.flatMap((item) => item.tools ?? [])]
      .flatMap((tool) =>
        tool.type === "namespace"
          ? tool.tools.map((each) => ({ sent: each, namespace: tool.name, about: tool.description }))
          : { sent: tool },
      )
      .map(({ sent, ...group }) => ({
        ...sent,
        name: sent.name ?? sent.type,
        schema: sent.parameters,
        ...group,
        sent,
      })),
  prompt: ({ instructions, input }) => textOf([instructions, ...input.map(({ content }) => content)].flatMap(blocksOf)),
  result({ input }, id) {
    const blocks = input.filter((item) => item.call_id === id).flatMap(({ output }) => blocksOf(output));
    return { text: textOf(blocks), images: blocks.flatMap(({ image_url: url }) => url?.split(",")[1] ?? []) };
  },
  answer(call, { stream }) {
    const item = { id: `item_${call?.id}`, status: "completed", ...responseItem(call) };
    const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
    const response = {
      id: `resp_${call?.id}`,
      object: "response",
      created_at: 1,
      model: "mock",
      output: [item],
      usage,
    };
    if (!stream) return response;
    return events([
      { type: "response.created", response: { ...response, output: [] } },
      { type: "response.output_item.added", output_index: 0, item },
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response },
    ]);
  },
};

function responseItem(call) {
  if (!call)
    return { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done.", annotations: [] }] };
  const {
    id: call_id,
    tool: { type, name, namespace },
    input,
  } = call;
  if (type === "tool_search") return { type: "tool_search_call", call_id, execution: "client", arguments: input };
  if (type === "custom") return { type: "custom_tool_call", call_id, name, namespace, input };
  return { type: "function_call", call_id, name, namespace, arguments: JSON.stringify(input) };
}

export const messages = {
  path: /\/messages$/,
  tools: ({ tools = [] }) => tools.map((sent) => ({ ...sent, schema: sent.input_schema, sent })),
  prompt: (request) => textOf([request.system, ...request.messages.map(({ content }) => content)].flatMap(blocksOf)),
  result(request, id) {
    const result = request.messages
      .flatMap(({ content }) => blocksOf(content))
      .find((block) => block.tool_use_id === id);
    const blocks = blocksOf(result?.content);
    return { text: textOf(blocks), images: blocks.flatMap(({ source }) => source?.data ?? []) };
  },
  answer(call, { model }) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [content_block, delta] = call
      ? [
          { type: "tool_use", id: call.id, name: call.tool.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: "Done." },
        ];
    return events([
      {
        type: "message_start",
        message: { id: `msg_${call?.id}`, type: "message", role: "assistant", model, content: [], usage },
      },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ]);
  },
};

export const generateContent = {
  path: /:streamGenerateContent$/,
  tools: ({ tools = [] }) =>
    tools
      .flatMap((tool) => tool.functionDeclarations ?? [])
      .map((sent) => ({ ...sent, schema: sent.parametersJsonSchema ?? sent.parameters, sent })),
  prompt: ({ systemInstruction, contents }) =>
    textOf([systemInstruction, ...contents].flatMap((each) => each?.parts ?? [])),
  result({ contents }) {
    const parts = contents.at(-1).parts.flatMap((part) => [part, ...(part.functionResponse?.parts ?? [])]);
    const { output, error } = parts.find((part) => part.functionResponse)?.functionResponse.response ?? {};
    return { text: output ?? error, images: parts.flatMap(({ inlineData }) => inlineData?.data ?? []) };
  },
  answer(call) {
    const part = call ? { functionCall: { name: call.tool.name, args: call.input } } : { text: "Done." };
    const usageMetadata = { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 };
    return events([
      { candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }], usageMetadata },
    ]);
  },
};
