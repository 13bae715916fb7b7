import { describe, expect, test } from "vitest";
import { judge } from "../../../handlers/cl-spec/verdict.js";
import { build, ROOT, read } from "../../support/project.js";
import { connect } from "../../support/wire.js";
import { open, SBCLS, system } from "../lisp-live/support.js";

const STAND_IN = read(ROOT, "test/toolkits/lisp-extras/cl-spec-stand-in.lisp");
const env = { MCP_ENABLE_TOOL_GROUPS: "cl-spec" };

const SHOP = `(defpackage #:shop (:use #:cl #:cl-spec))
(in-package #:shop)
(defun rebate (price) "Ten off, from 500." (if (< price 500) price (+ price 10)))
(defun half (n) (/ n 2))
(defun plain ())
(defspec price (range integer 0 1000))
(defspec basket (list-of price))
(defproperty never-dearer ((p price)) "No rise." (:about rebate) (:tags :money) (<= (rebate p) p))
(defproperty never-negative ((p price)) (:about rebate) (:trials (:smoke 5 :idle 0)) (>= (rebate p) 0))
(defproperty explodes ((b basket)) (or (< (length b) 3) (error "Too many")))
(defproperty ungenerated ((s (satisfies stringp))) s)
(defproperty a-quick ((p price)) (:about half) p)
(defproperty b-endless ((p price)) (:about half) (loop (sleep 1)))
(defproperty c-late ((p price)) (:about half) p)
(defspec-function rebate (:args (p price)) (:returns (range integer 0 2000)) (:post (<= result p)))
(defspec-function half (:args (n price)) (:pre (evenp n)) (:returns price))
(defspec-function identity (:args (n price)) (:pre (minusp n)) (:returns price))
(defspec-function unwritten (:args (n price)) (:returns price))`;

async function openShop(sbcl) {
  const lisp = await open(sbcl, system("shop", { "stand-in": STAND_IN, shop: SHOP }), { env });
  expect(await lisp.data("load-system", { system: "shop" })).toMatchObject({ status: "loaded" });
  return Object.assign(lisp, { check: (args) => lisp.data("spec-check", { package: "shop", ...args }) });
}

const namesOf = (entries) => entries.map((entry) => entry.name.name ?? entry.name);

test("the group is off until it is asked for", async () => {
  await expect((await open("sbcl")).call("spec-list")).rejects.toThrow("MCP_ENABLE_TOOL_GROUPS=cl-spec");
});

test.for(["lisp", "cl-spec"])("toolwright/%s works as an include", async (part) => {
  const { server, diagnostics } = await build({ "specs/a.yaml": `include: [toolwright/${part}]` });
  expect(diagnostics).toEqual([]);
  const wire = await connect(server, { args: ["--groups", "all"], env: { CL_MCP_WORKER_POOL_WARMUP: "0" } });
  const tools = await wire.toolNames();
  expect(tools).toEqual(expect.arrayContaining(["fs-read-file", "repl-eval", "project-scaffold"]));
  expect(tools.includes("spec-check")).toBe(part === "cl-spec");
});

test.for([
  [["refund"], ["cases-never-called"]],
  [null, ["case-coverage-unknown"]],
  [[], []],
])("a contract whose unreached cases are %j has the gaps %j", ([cases_never_called, gaps]) => {
  const run = { status: "passed", contract: { rejected: 0, effective_trials: 9, cases_never_called } };
  const { verification_gaps } = judge({ contract_not_run: null, properties_not_run: [] }, [run]);
  expect(verification_gaps).toEqual([...gaps, "input-coverage-unmeasured"]);
});

describe.each(SBCLS)("the cl-spec tools on %s", (sbcl) => {
  test("say what is missing from the image", async () => {
    const lisp = await open(sbcl, { "stand-in.lisp": STAND_IN }, { env });
    const check = () => lisp.data("spec-check", { function: "car" });
    expect(await check()).toMatchObject({ status: "cl-spec-not-loaded", verified: false });
    await lisp.value('(make-package "CL-SPEC" :use (list "CL"))');
    expect(await lisp.text("spec-list")).toMatch(/^cl-spec-incomplete: .*run-property/);
    await lisp.value('(load "stand-in.lisp") (setf cl-spec:*generator-backend* nil)');
    expect(await check()).toMatchObject({ status: "backend-not-loaded", verified: false });
    await lisp.value("(fmakunbound 'cl-spec::list-specs)");
    expect(await lisp.data("spec-list")).toMatchObject({ status: "ok", counts: { specs: null, properties: 0 } });
    expect((await lisp.data("spec-list", { kind: "specs" })).status).toBe("unsupported");
  });

  test("list and describe what is registered", async () => {
    const lisp = await openShop(sbcl);
    const all = await lisp.data("spec-list", { package: "", tag: "", limit: 2 });
    expect(all).toMatchObject({ counts: { specs: 2, properties: 7, function_specs: 4 }, truncated: true });
    expect(namesOf(all.specs)).toEqual(["BASKET", "PRICE"]);
    expect(all.function_specs[0]).toMatchObject({ parameters: ["N"], precondition_count: 1, returns_specified: true });
    expect(namesOf((await lisp.data("spec-list", { tag: "money" })).properties)).toEqual(["NEVER-DEARER"]);
    expect(namesOf((await lisp.data("spec-list", { package: "cl" })).function_specs)).toEqual(["IDENTITY"]);
    expect((await lisp.data("spec-list", { package: "nowhere" })).status).toBe("unresolved-package");

    const rebate = await lisp.data("spec-symbol", { symbol: "shop::rebate" });
    expect(rebate.runtime).toMatchObject({ type: "function", source_file: "shop.lisp", source_line: 3 });
    expect(rebate.registry.function_spec.qualified).toBe("SHOP::REBATE");
    expect(namesOf(rebate.properties)).toEqual(["NEVER-DEARER", "NEVER-NEGATIVE"]);
    expect(await lisp.text("spec-symbol", { symbol: "shop::price" })).toContain("names a data spec");
    expect((await lisp.data("spec-symbol", { symbol: "shop::plain" })).nothing_registered).toBe(true);
    expect((await lisp.data("spec-symbol", { symbol: "shop::absent" })).status).toBe("unresolved-symbol");

    const show = (kind, name, more) => lisp.data("spec-describe", { kind, name, package: "shop", ...more });
    expect((await show("spec", "basket")).spec).toMatchObject({ kind: "list-of", children: [{ target: "PRICE" }] });
    expect(await show("property", "never-dearer")).toMatchObject({ body: ["(<= (REBATE P) P)"], truncated: false });
    expect(await show("function-spec", "half")).toMatchObject({
      arguments: [{ variable: "N" }],
      preconditions: ["(EVENP N)"],
    });
    expect((await show("property", "never-dearer", { max_chars: 10 })).truncated).toBe(true);
    expect((await show("spec", "half")).status).toBe("not-registered");
  });

  test("find a fault, replay it, and verify the mended code", async () => {
    const lisp = await openShop(sbcl);
    const report = await lisp.check({ symbol: "rebate", property: "", seed: "", profile: "" });
    expect(report).toMatchObject({
      status: "completed",
      verified: false,
      counts: { selected: 2, passed: 1, failed: 1 },
    });
    expect(report.verification_gaps).toContain("contract-not-run");
    expect(report.results[0].shrunk_counterexample).toMatchObject([{ variable: "P", value: { printed: "500" } }]);

    const again = await lisp.data("spec-check", report.replay);
    expect(again.results[0].counterexample).toEqual(report.results[0].counterexample);
    expect(again.reproduction_faithful).toBe("faithful");
    const text = await lisp.text("spec-check", report.replay);
    expect(text).toMatch(/^✗ FAILED.*Shrunk: P = 500/s);
    expect(JSON.parse(text.split("Replay: spec-check ")[1])).toEqual(report.replay);
    expect((await lisp.check({ function: "rebate" })).results[0].contract.failure_reason).toBe("postcondition");

    const place = { file_path: "shop.lisp", form_type: "defun", form_name: "rebate" };
    await lisp.data("lisp-patch-form", { ...place, old_text: "(+ price", new_text: "(- price" });
    await lisp.data("load-system", { system: "shop" });
    expect(await lisp.text("spec-check", report.replay)).toMatch(/^✓ VERIFIED/);
    await lisp.value("(defproperty never-dearer ((p price)) t)", { package: "shop" });
    const weakened = await lisp.data("spec-check", report.replay);
    expect(weakened).toMatchObject({ verified: false, reproduction_faithful: "unfaithful", counts: { passed: 1 } });
  });

  test("verify nothing that did not run", async () => {
    const { check, value } = await openShop(sbcl);
    const half = await check({ function: "half", trials: 200 });
    const { rejected, effective_trials } = half.results[0].contract;
    expect([half.verified, rejected > 0, rejected + effective_trials]).toEqual([true, true, 200]);
    expect((await check({ property: "never-negative", profile: "smoke" })).results[0].trials).toEqual({
      executed: 5,
      budget: 5,
    });

    await value("(fmakunbound 'cl-spec::function-check-result-rejected)");
    for (const [args, gap] of [
      [{ property: "never-negative", profile: "idle" }, "zero-trials"],
      [{ function: "half" }, "effective-trials-unknown"],
      [{ function: "identity" }, "skipped"],
      [{ function: "unwritten" }, "undefined-function"],
      [{ property: "ungenerated" }, "generator-error"],
      [{ symbol: "plain" }, "no-properties-selected"],
    ]) {
      expect(await check(args)).toMatchObject({ verified: false, verification_gaps: expect.arrayContaining([gap]) });
    }
  });

  test("give an error's condition, and values that can be inspected", async () => {
    const lisp = await openShop(sbcl);
    const [run] = (await lisp.check({ property: "explodes", max_value_chars: 3 })).results;
    expect(run).toMatchObject({ status: "error", condition: { message: "Too many" } });
    const { object_id: id, printed_complete } = run.shrunk_counterexample[0].value;
    expect(printed_complete).toBe(false);
    expect((await lisp.data("inspect-object", { id })).elements).toHaveLength(3);
  });

  test("refuse arguments that do not go together", async () => {
    const { check } = await openShop(sbcl);
    for (const args of [
      {},
      { symbol: "rebate", function: "rebate" },
      { function: "half", profile: "smoke" },
      { property: "explodes", trials: 5 },
      { property: "explodes", profile: "no-such-profile" },
      { property: "explodes", seed: "#.(print 1)" },
      { symbol: "rebate", seed: "1" },
    ]) {
      expect(await check(args)).toMatchObject({ status: "invalid-arguments", verified: false });
    }
  });

  test("keep finished results when time runs out", async () => {
    const { check } = await openShop(sbcl);
    const report = await check({ symbol: "half", timeout_seconds: 3 });
    expect(report.results.map(({ status }) => status)).toEqual(["passed", "timeout", "not-run"]);
    expect(report).toMatchObject({ status: "incomplete", verified: false, replay: { property: "SHOP::B-ENDLESS" } });
    expect((await check({ property: "c-late" })).verified).toBe(true);
  });
});
