// A call of each bundled tool. Their behaviour is tested in test/toolkits: here they only have to work where they ship.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect } from "vitest";
import { EVERYTHING, FILESYSTEM, node } from "../gateway/servers.js";
import { mockApi } from "../support/mock-api.js";
import { hasProgram } from "../support/programs.js";
import { makeFolder, read, ROOT } from "../support/project.js";
import { forThisTest } from "../support/server.js";
import { textOf } from "../support/wire.js";
import { startChrome } from "../toolkits/browser/users-chrome.mjs";
import { ComfyStandIn } from "../toolkits/comfyui/stand-in.js";
import { system } from "../toolkits/lisp-live/support.js";
import { encodePng } from "../toolkits/png.js";

const hasChromium = hasProgram("chromium", "Install Debian's chromium.");
const hasSbcl = hasProgram("sbcl", "Install Debian's sbcl and cl-fiveam.");
const hasX11 = ["Xvfb", "xdotool", "maim"].every((name) =>
  hasProgram(name, "Install xvfb, xdotool and maim.", ["-help"]),
);

/** The groups that need a system program. */
export const CAN_RUN = {
  browser: hasChromium,
  chrome: hasChromium,
  image: hasChromium,
  desktop: hasX11,
  lisp: hasSbcl,
  "cl-spec": hasSbcl,
};

const PAGE = "data:text/html,<title>Hello</title><input><ul><li>one</ul><button onclick=\"alert('Hi')\">Go</button>";
const PICTURE = { "a.png": encodePng(64, 64, () => [255, 255, 255, 255]) };
const AREA = "(defun area (side)\n  (* side side))\n";

/**
 * By group. Each gets `start(files, flags)`, which serves the group in a workspace of those files, and gives
 * `call(tool, input)`, which must succeed and gives the data. `call.text` gives the text, and `call.refused` must fail.
 */
export const GROUPS = {
  async files(start) {
    const call = await start();
    await call("fs-set-project-root", { path: (await call("fs-get-project-info")).project_root });
    await call("fs-write-file", { path: "a.txt", content: "Milk" });
    expect((await call("fs-list-directory", { path: "." })).entries).toHaveLength(1);
    expect((await call("fs-read-file", { path: "a.txt" })).text).toBe("Milk");
  },

  async gateway(start) {
    const mcpServers = { disk: node(FILESYSTEM, makeFolder()), all: node(EVERYTHING) };
    const call = await start({ "mcp.json": JSON.stringify({ mcpServers }) }, ["--gateway-config", "mcp.json"]);
    await call("mcp__servers");
    for (const tool of ["connect", "tools"]) await call(`mcp__${tool}`, { server: "disk" });
    expect(await call.text("mcp__call", { server: "disk", tool: "list_allowed_directories" })).toContain("folder-");
    await call("mcp__disconnect", { server: "disk" });
    const [{ uri }] = (await call("mcp__resources", { server: "all" })).resources;
    await call("mcp__read_resource", { server: "all", uri });
    const [{ name }] = (await call("mcp__prompts", { server: "all" })).prompts;
    await call("mcp__get_prompt", { server: "all", prompt: name });
    await call("mcp__complete", { server: "all", prompt: "completable-prompt", argument: "department" });
  },

  async comfyui(start) {
    const call = await start(PICTURE, ["--comfy", forThisTest(await ComfyStandIn.start()).url]);
    await call("comfyui_status");
    const [ckpt] = (await call("comfyui_models")).result.filter((name) => name.includes("sdxl"));
    await call("comfyui_upload_image", { input: "a.png" });
    await call("comfyui_img2img", { input: "a.png", prompt: "a cat", ckpt });
    const drawn = { prompt: "a cat", ckpt, width: 64, height: 64, outputPath: "cat.png" };
    expect(await call.text("comfyui_txt2img", drawn)).toContain("cat.png");
    const workflow = {
      1: {
        class_type: "LoadImage",
        inputs: { image: (await call("comfyui_upload_image", { input: "cat.png" })).name },
      },
      2: { class_type: "SaveImage", inputs: { images: ["1", 0], filename_prefix: "copy" } },
    };
    const { prompt_id } = await call("comfyui_submit_workflow", { workflow });
    for (const tool of ["wait", "cancel"]) await call(`comfyui_${tool}`, { prompt_id });
  },

  async browser(start) {
    const call = await start();
    await call("browser_open");
    await call("browser_navigate", { url: PAGE });
    await call("browser_wait_for", { selector: "input" });
    await call("browser_click_xy", { x: 1, y: 1 });
    await call("browser_fill", { selector: "input", text: "a" });
    await call("browser_click", { selector: "input" });
    await call("browser_press", { key: "b" });
    expect(await call.text("browser_evaluate", { expression: "document.querySelector('input').value" })).toContain(
      "ab",
    );
    for (const tool of ["tabs", "get_html", "get_text", "snapshot", "screenshot", "close"])
      await call(`browser_${tool}`);
  },

  async chrome(start) {
    const call = await start({}, ["--cdp", forThisTest(await startChrome(makeFolder())).url]);
    const { id: targetId } = await call("chrome_new_tab");
    const inTab = (tool, input) => call(`chrome_${tool}`, { targetId, ...input });
    await inTab("navigate", { url: PAGE });
    await call("chrome_targets");
    expect(await call.text("chrome_find_tab", { titlePattern: "Hello" })).toContain(targetId);
    await inTab("wait_for_selector", { selector: "input" });
    await inTab("fill", { selector: "input", text: "a" });
    await inTab("press", { key: "b" });
    await inTab("evaluate", { expression: "1" });
    await inTab("scroll_collect", { containerSelector: "ul", itemSelector: "li", maxScrolls: 1 });
    await inTab("click", { selector: "button" });
    await inTab("dialog", { accept: true });
    for (const tool of ["console", "network", "get_html", "snapshot", "screenshot", "close_tab"]) await inTab(tool);
  },

  async image(start) {
    const call = await start(PICTURE);
    await call("image_html_to_png", { html: "Open", output: "sign.png" });
    for (const tool of ["caption_bar", "speech_bubble"])
      await call(`image_${tool}`, { input: "a.png", text: "Hello", output: `${tool}.png` });
    expect(
      (await call("image_remove_background", { input: "sign.png", output: "cut.png" })).clearedPixels,
    ).toBeGreaterThan(0);
  },

  async desktop(start) {
    const flags = ["-displayfd", "1", "-screen", "0", "320x200x24", "-nolisten", "tcp", "-noreset"];
    const xvfb = spawn("Xvfb", flags, { stdio: ["ignore", "pipe", "ignore"] });
    forThisTest({ close: () => void xvfb.kill() });
    const call = await start({}, ["--display", `:${parseInt((await once(xvfb.stdout, "data"))[0])}`]);
    expect(await call.text("desktop_screen_size")).toMatch(/320.*200/);
    for (const tool of ["backend", "screenshot"]) await call(`desktop_${tool}`);
    for (const tool of ["move_xy", "click_xy"]) await call(`desktop_${tool}`, { x: 1, y: 1 });
    await call("desktop_drag", { x: 1, y: 1, toX: 9, toY: 9 });
    await call("desktop_scroll", { direction: "down" });
    await call("desktop_type", { text: "a" });
    await call("desktop_key_press", { key: "Enter" });
  },

  async lisp(start) {
    const pages = {
      "/Data/Map_Sym.txt": "CAR\n../Body/f_car_c.htm\n",
      "/Body/f_car_c.htm": "<BODY>The first half.</BODY>",
    };
    const site = await mockApi(({ url }, response) => response.end(pages[url]));
    const tests =
      "(fiveam:def-suite :shapes) (fiveam:in-suite :shapes) (fiveam:test square (fiveam:is (= 9 (area 3))))";
    const call = await start(system("shapes", { area: AREA, tests }, ["fiveam"]), ["--clhs-url", `${site.url}/`]);
    const form = { form_type: "defun", form_name: "area" };
    await call("lisp-edit-form", {
      ...form,
      file_path: "area.lisp",
      operation: "replace",
      content: "(defun area (side) side)",
    });
    await call("lisp-patch-form", {
      ...form,
      file_path: "area.lisp",
      old_text: "(side) side",
      new_text: "(side) (expt side 2)",
    });
    for (const tool of ["lisp-read-file", "lisp-check-parens"]) await call(tool, { path: "area.lisp" });
    expect((await call("clgrep-search", { pattern: "expt" })).matches).toMatchObject([{ file: "area.lisp" }]);
    await call.refused("fs-write-file", { path: "area.lisp", content: "(" });
    await call("load-system", { system: "shapes" });
    expect(await call("run-tests", { system: "shapes" })).toMatchObject({ passed: 1, failed: 0 });
    await call("inspect-object", { id: (await call("repl-eval", { code: "(list (area 2))" })).result_object_id });
    for (const tool of ["code-describe", "code-find", "code-find-references"])
      await call(tool, { symbol: "cl-user::area" });
    await call("clos-describe", { symbol: "cl:simple-error" });
    await call("lisp-macroexpand", { code: "(return 7)" });
    await call("clhs-lookup", { query: "car" });
    await call("project-scaffold", { name: "more", framework: "fiveam" });
    for (const tool of ["pool-status", "pool-kill-worker"]) await call(tool);

    const attached = await start({}, ["--lisp-attach", "no address"]);
    expect(textOf(await attached.refused("repl-eval", { code: "1" }))).toContain("PORT/SECRET");
  },

  async "cl-spec"(start) {
    const library = read(ROOT, "test/toolkits/lisp-extras/cl-spec-stand-in.lisp");
    const shop =
      "(defpackage #:shop (:use #:cl #:cl-spec)) (in-package #:shop) (defproperty whole ((n (range integer 0 9))) (integerp n))";
    const call = await start(system("shop", { library, shop }));
    await call("load-system", { system: "shop" });
    await call("spec-list");
    await call("spec-symbol", { symbol: "shop::whole" });
    await call("spec-describe", { kind: "property", name: "shop::whole" });
    expect((await call("spec-check", { property: "shop::whole" })).verified).toBe(true);
  },
};
