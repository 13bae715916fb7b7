// The bundled server after `mcp install` and nothing else: what it costs, and a real job.
import { createRequire } from "node:module";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { hasProgram } from "../support/programs.js";
import { makeFolder, read, ROOT } from "../support/project.js";
import { startChat } from "./support/chat.js";
import { ALL_HOSTS, HOSTS, MODULES, titled } from "./support/hosts.js";

const { countTokens } = createRequire(path.join(MODULES, "any.js"))("gpt-tokenizer/encoding/o200k_base");
const hasLisp = hasProgram("sbcl", "Install SBCL and FiveAM: apt-get install sbcl cl-fiveam.");

const SHOP = {
  "shop.asd": `(defsystem "shop" :components ((:file "shop")))
(defsystem "shop/tests" :depends-on ("shop" "fiveam") :components ((:file "tests")))`,
  "shop.lisp": `(defpackage :shop (:use :cl) (:export #:rebate))
(in-package :shop)

(defun rebate (total)
  "A tenth, from 500 on."
  (if (> total 500) (/ total 10) 0))
`,
  "tests.lisp": `(defpackage :shop/tests (:use :cl :fiveam))
(in-package :shop/tests)
(def-suite* :shop/tests)
(test rebates (is (= 50 (shop:rebate 500))))
`,
};

/** 300 KB, with characters that take more room in JSON and in UTF-8. */
const LINES = Array.from({ length: 20_000 }, (_, index) => `L${index} "é" 日`);
const LARGE = LINES.join("\n");

describe.for(ALL_HOSTS.map(titled))("%s", ([, host]) => {
  let chat;
  let cwd;
  const say = async (name, input) => (await chat.call(name, input)).text;
  beforeAll(async () => {
    cwd = makeFolder({ ...SHOP, "large.txt": LARGE, "other/note.txt": "In the other folder." });
    // The Lisp worker and FiveAM are compiled once for all hosts.
    const flags = ["--dotenv", path.join(makeFolder({ env: `XDG_CACHE_HOME=${process.env.XDG_CACHE_HOME}` }), "env")];
    chat = await startChat(host, { cwd, flags });
  });
  afterAll(() => chat?.stop());

  test("sends the default tools with all their arguments, in under 4,000 tokens", () => {
    const { tools } = JSON.parse(read(ROOT, "generated/catalog.json"));
    const served = tools.filter(({ group }) => group === "files" || group === "lisp");
    const missing = served.flatMap(({ name, inputSchema }) =>
      Object.keys(inputSchema.properties).filter(
        (field) => !new RegExp(`\\b${field}("|\\??):`).test(JSON.stringify(chat.tool(name).sent)),
      ),
    );
    expect([served.length, missing]).toEqual([23, []]);

    const whole = countTokens(JSON.stringify(chat.tools.map(({ sent }) => sent)));
    // Codex shows a script's model one line at the start, and then the tools that the script prints.
    const counted =
      host === "Codex"
        ? chat.opening.match(/mcp__toolwright.*?(?=\\n|")/g)
        : chat.tools.map(({ name, description, schema }) => ({ name, description, schema }));
    expect(chat.opening.includes("old_text")).toBe(!host.startsWith("Codex"));
    const tokens = countTokens(
      JSON.stringify(counted, (key, value) => (key === "wait_for_previous" ? undefined : value)),
    );
    console.log(`${host}: ${tokens} tokens, and ${whole} with all that the host adds.`);
    expect(tokens).toBeLessThan(4000);
  });

  test.runIf(HOSTS[host].client)("leads with a line that stands alone", () => {
    expect(chat.prompt).toMatch(/Tools for a project's files and for Common Lisp: [^\n]*too\.\n/);
  });

  test.runIf(HOSTS[host].client)("keeps each page of a large file whole", async () => {
    let [offset, whole] = [0, ""];
    while (offset !== undefined) {
      const text = await say("fs-read-file", { path: "large.txt", offset });
      const json = /\{"text":.*\}/.exec(text)?.[0];
      const page = json ? JSON.parse(json).text : text.slice(text.indexOf(LARGE.slice(offset, offset + 20)));
      whole += page.replace(/\n(\[TRUNCATED:|<\/).*/s, "");
      const [, next] = /(?:Use offset=|"next_offset":)(\d+)/.exec(text) ?? [];
      offset = next && Number(next);
    }
    expect(whole === LARGE, `${whole.length} of ${LARGE.length} characters`).toBe(true);
  });

  test.runIf(HOSTS[host].client && hasLisp)("reads a file, patches a Lisp function and runs its tests", async () => {
    expect(await say("fs-read-file", { path: "shop.lisp" })).toContain("(> total 500)");
    expect(await say("run-tests", { system: "shop/tests" })).toMatch(/FAIL|"verdict":"fail"/);
    const patch = { form_type: "defun", form_name: "rebate", old_text: "(> total", new_text: "(>= total" };
    await say("lisp-patch-form", { file_path: "shop.lisp", ...patch });
    expect(read(cwd, "shop.lisp")).toContain("(>= total 500)");
    expect(await say("run-tests", { system: "shop/tests" })).toMatch(/\bPASS\b|"verdict":"pass"/);
  });

  test.runIf(HOSTS[host].client && hasLisp)(
    "keeps the root that the model chose, and its image, with no handle",
    async () => {
      await say("fs-set-project-root", { path: path.join(cwd, "other") });
      expect(await say("fs-read-file", { path: "note.txt" })).toContain("In the other folder.");
      expect(await say("repl-eval", { code: "(shop:rebate 12340)" })).toContain("1234");
    },
  );

  test("ends its turn", async () => {
    expect(await chat.finish()).toBe(0);
  });
});
