// One example's calls, on a server that lives for nothing else.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import {
  counted,
  errorMessage,
  getOwn,
  type JsonObject,
  LONGEST_TIMER_MS,
  type ToolResult,
  wholeResult,
} from "toolwright/internal/compiler";
import type { Tool } from "../../model/model.js";
import type { ExampleSpec } from "../../spec/format.js";

export interface PlannedCall {
  tool: Tool;
  input: JsonObject;
}

export interface CallResult {
  content: { type: string; text?: string }[];
  structuredContent?: JsonObject;
  isError?: boolean;
  _meta?: JsonObject;
}

/** `log` is what the server wrote on stderr. */
export type CallOutcome = { log: string[] } & ({ result: CallResult } | { fault: string });

export const NO_START = "The server did not start";
/** For a tool with no deadline of its own. */
const LONGEST_SECONDS = 600;
/** The server answers for its own deadline, unless a handler never yields. */
const GRACE_SECONDS = 5;
const LOG_CHARACTERS = 20_000;
/** They would make one person's run differ from another's, or mix it into a real log. */
const OPERATOR_VARIABLES = /^MCP_(ENABLE_TOOL_GROUPS|PROJECT_ROOT|LOG_FILE)$/;

/** The outcome is the last call's. Those before it must succeed. */
export async function callOnNewServer(
  command: readonly string[],
  workspace: string,
  calls: readonly PlannedCall[],
  example: ExampleSpec,
  variables: Record<string, string>,
): Promise<CallOutcome> {
  const groups = calls.flatMap(({ tool }) => tool.group?.name ?? []);
  const caller = example.as ? [`--principal=${JSON.stringify(example.as)}`] : [];
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [...command, ...caller, "--stdio", `--groups=${groups.join(",")}`, `--workspace=${workspace}`],
    // A relative path in a setting or a handler then stays in the scratch folder too.
    cwd: workspace,
    env: Object.fromEntries(
      Object.entries({ ...process.env, ...variables }).filter(([name]) => !OPERATOR_VARIABLES.test(name)),
    ) as {},
    stderr: "pipe",
  });
  const stderr: Buffer[] = [];
  transport.stderr!.on("data", (chunk: Buffer) => stderr.push(chunk));
  const answers = [...(example.answers ?? [])];
  const client = new Client(
    { name: "toolwright-test", version: "1" },
    { capabilities: example.answers && { elicitation: { form: {} } } },
  );
  if (example.answers) {
    client.setRequestHandler("elicitation/create", ({ params }) => {
      const answer = answers.shift();
      if (answer === undefined) throw new Error(`The example's "answers" has none left for: ${params.message}`);
      return answer === false
        ? { action: "decline" }
        : { action: "accept", content: answer === true ? {} : (answer as {}) };
    });
  }
  // A server finishes its call before it leaves, which may be never.
  const abandon = (): unknown => transport.pid && process.kill(transport.pid, "SIGKILL");
  process.prependListener("exit", abandon);
  let stage = NO_START;
  let outcome: { result: CallResult } | { fault: string };
  try {
    await client.connect(transport);
    let result!: CallResult;
    for (const [index, { tool, input }] of calls.entries()) {
      const isLast = index === calls.length - 1;
      stage = isLast ? "The call got no result" : `The earlier call of ${tool.name} failed`;
      const timeout = Math.min(LONGEST_TIMER_MS, (secondsFor(tool, input) + GRACE_SECONDS) * 1000);
      const first = await client.callTool({ name: tool.name, arguments: input }, { timeout }).catch(asDenial);
      result = await wholeResult(first as ToolResult, tool.name, (params) => client.callTool(params));
      if (result.isError && !isLast) throw new Error(result.content.flatMap((block) => block.text ?? []).join("\n"));
    }
    const isUnasked = answers.length > 0 && (!result.isError || example.error !== undefined);
    outcome = isUnasked
      ? { fault: `Nobody was asked for ${counted(answers.length, "answer")} of the example.` }
      : { result };
  } catch (error) {
    outcome = { fault: `${stage}: ${errorMessage(error)}` };
  }
  await transport.close();
  process.off("exit", abandon);
  return { ...outcome, log: logLines(Buffer.concat(stderr).toString()) };
}

/** A missing scope is an error of the protocol, which an example may expect as it does a tool's own. */
function asDenial(error: unknown): CallResult {
  if (!getOwn(getOwn(error, "data"), "requiredScopes")) throw error;
  return {
    isError: true,
    content: [{ type: "text", text: errorMessage(error) }],
    _meta: { "toolwright/error": { code: "denied" } },
  };
}

function secondsFor({ timeout }: Tool, input: JsonObject): number {
  if (typeof timeout !== "object") return timeout ?? LONGEST_SECONDS;
  const given = Number(input[timeout.field]);
  return given > 0 ? given : (timeout.otherwise ?? LONGEST_SECONDS);
}

/** A record of an exception is shown as its stack. */
function logLines(stderr: string): string[] {
  const readable = (line: string): string => {
    try {
      const error = getOwn(JSON.parse(line), "error");
      return typeof error === "string" ? error : line;
    } catch {
      return line;
    }
  };
  return stderr.split(/\r?\n/).map(readable).join("\n").slice(-LOG_CHARACTERS).split("\n").filter(Boolean);
}
