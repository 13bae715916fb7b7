// How each host is started without a person, and pointed at the mock model. Nothing here names the server.
import fs from "node:fs";
import path from "node:path";
import { makeFolder, read, ROOT } from "../../support/project.js";
import { generateContent, messages, responses } from "./apis.js";

export const NODE = process.env.HOSTS_NODE;
export const MODULES = path.join(process.env.HOSTS_FOLDER, "node_modules");

const codex = (model) => ({
  client: "codex",
  api: responses,
  launch({ url, isTrusted }) {
    const settings = ['model_provider="mock"', `model_providers.mock={name="mock",base_url="${url}/v1"}`];
    const flags = [...settings.flatMap((each) => ["-c", each]), ...model, ...(isTrusted ? ["--trust"] : [])];
    // Nobody is there to approve a call of a tool that writes.
    const unattended = ["--skip-git-repo-check", "--sandbox", "danger-full-access", "-c", 'approval_policy="never"'];
    return {
      command: [NODE, path.join(MODULES, "@openai/codex/bin/codex.js"), "exec", ...unattended, ...flags, "Go."],
    };
  },
});

const program = (name) => ({
  api: responses,
  launch({ url, serverCommand }) {
    const dir = makeFolder({ [name]: read(ROOT, `test/hosts/apps/${name}`) });
    fs.symlinkSync(MODULES, path.join(dir, "node_modules"));
    return {
      command: [NODE, path.join(dir, name), ...serverCommand],
      env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: "mock" },
    };
  },
});

export const HOSTS = {
  /** Its current models write scripts that call the tools, and are shown each as a TypeScript declaration. */
  Codex: {
    ...codex([]),
    async tools(ask) {
      const script = (code) => ask("exec", `// @exec: {"max_output_tokens": 100000}\ntext(${code})`);
      const lastLine = ({ text }) => JSON.parse(text.split("\n").at(-1));
      const names = lastLine(
        await script('ALL_TOOLS.map(({ name }) => name).filter((name) => name.startsWith("mcp__"))'),
      );
      const tools = [];
      // Codex cuts what a script prints.
      for (let from = 0; from < names.length; from += 5) {
        const some = JSON.stringify(names.slice(from, from + 5));
        tools.push(...lastLine(await script(`ALL_TOOLS.filter(({ name }) => ${some}.includes(name))`)));
      }
      return tools.map((sent) => ({ ...sent, sent }));
    },
    call: (ask, { name }, input) =>
      ask(
        "exec",
        `// @exec: {"yield_time_ms": 400000}
const result = await tools.${name}(${JSON.stringify(input)});
for (const block of result.content) block.type === "image" ? image(block) : text(block.text);`,
      ),
  },
  /** This model searches for tools, and then calls them itself. */
  "Codex with gpt-5.5": {
    ...codex(["--model", "gpt-5.5"]),
    async tools(ask, listed, server) {
      await ask("tool_search", { query: `mcp__${server} ${server}`, limit: 200 });
      return listed().filter(({ namespace }) => namespace?.startsWith("mcp__"));
    },
  },
  "Gemini CLI": {
    client: "gemini",
    api: generateContent,
    prefix: "mcp_",
    // What its first start would ask the person.
    home: {
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
      }),
    },
    launch({ url, isTrusted }) {
      return {
        command: [
          NODE,
          path.join(MODULES, "@google/gemini-cli/bundle/gemini.js"),
          "--yolo",
          "--model",
          "gemini-3-pro-preview",
          "--prompt",
          "Go.",
        ],
        env: {
          GEMINI_API_KEY: "mock",
          GOOGLE_GEMINI_BASE_URL: url,
          GEMINI_CLI_TRUST_WORKSPACE: String(isTrusted),
          GEMINI_CLI_NO_RELAUNCH: "true",
        },
      };
    },
  },
  opencode: {
    client: "opencode",
    api: messages,
    launch: ({ url }) => ({
      command: [
        path.join(MODULES, `opencode-linux-${process.arch}/bin/opencode`),
        "run",
        "--pure",
        "--title",
        "Test",
        "--model",
        "anthropic/claude-sonnet-4-5",
        "Go.",
      ],
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify({
          provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: "mock" } } },
        }),
        OPENCODE_DISABLE_MODELS_FETCH: "1",
        OPENCODE_DISABLE_AUTOUPDATE: "1",
      },
    }),
  },
  "Claude Code": {
    client: "claude-code",
    api: messages,
    prefix: "mcp__",
    launch: ({ url, server }) => ({
      command: [
        path.join(MODULES, `@anthropic-ai/claude-code-linux-${process.arch}/claude`),
        "--print",
        "Go.",
        "--allowedTools",
        `mcp__${server}`,
      ],
      env: {
        ANTHROPIC_API_KEY: "mock",
        ANTHROPIC_BASE_URL: url,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        // Or it would send a tool only once the model has searched for it.
        ENABLE_TOOL_SEARCH: "false",
      },
    }),
  },
  "Vercel AI SDK": { ...program("vercel.mjs"), prefix: "" },
  "OpenAI Agents SDK": { ...program("agents.mjs"), prefix: "" },
};

export const ALL_HOSTS = Object.keys(HOSTS);
export const COMMAND_LINE_HOSTS = ALL_HOSTS.filter((name) => HOSTS[name].client);

/** `--short` runs the tests that are marked so. It takes each host with one model. */
export const titled = (name) => [name.includes(" with ") ? name : `${name} (short)`, name];
