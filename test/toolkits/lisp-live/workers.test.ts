import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { isRunning } from "../../support/processes.js";
import { makeFolder, ROOT } from "../../support/project.js";
import { descendantsOf, hasSandbox, outerPid } from "../../support/sandbox.js";
import { dial, errorCodeOf, textOf } from "../../support/wire.js";
import { open, SBCLS, system, withLisp } from "./support.js";

const CRASH = { code: '(format sb-sys:*stderr* "last words~%") (sb-ext:exit :code 3)' };
const another = async (lisp) => withLisp(await dial(lisp.server.url));

test("with no SBCL the server is quiet, and the tools say how to get one", async () => {
  const lisp = await open(path.join(makeFolder(), "sbcl"), {}, { env: { CL_MCP_WORKER_POOL_WARMUP: "1" } });
  expect(await lisp.text("repl-eval", { code: "1" })).toMatch(/apt install sbcl.*--sbcl PATH.*not-executed/s);
  expect((await lisp.data("pool-status")).bound_count).toBe(0);
  expect(lisp.server.stderr).not.toMatch(/"level":"(warn|error)"/);
});

test("a program that is no SBCL fails with what it printed", async () => {
  const lisp = await open(process.execPath);
  expect(await lisp.text("repl-eval", { code: "1" })).toMatch(/could not be built.*bad option/s);
});

const CONFINED = hasSandbox ? SBCLS.slice(0, 1).map((sbcl) => [sbcl, ["--sandbox"]]) : [];

describe.each([...SBCLS.map((sbcl) => [sbcl, []]), ...CONFINED])("the pool on %s %s", (sbcl, args) => {
  const start = (options) => open(sbcl, {}, { ...options, args });

  test("each session has its own image, and a full pool refuses", async () => {
    const env = { CL_MCP_WORKER_POOL_WARMUP: "many", CL_MCP_MAX_POOL_SIZE: "2" };
    const first = await start({ transport: "tcp", env });
    await first.value('(defvar *mine* 1) (sb-thread:make-thread (lambda () (sleep 999)) :name "web")');
    await expect
      .poll(() => first.data("pool-status"))
      .toMatchObject({ pool_running: true, bound_count: 1, standby_count: 1 });
    expect(await first.myWorker()).toMatchObject({ state: "bound", leaked_threads: 0, running_threads: ["web"] });
    const abandons = "(sb-thread:join-thread (sb-thread:make-thread (lambda () (sleep 999))))";
    await first.call("repl-eval", { code: abandons, timeout_seconds: 0.3 });
    expect((await first.myWorker()).leaked_threads).toBe(1);
    expect((await first.data("fs-get-project-info")).workers).toEqual({ total: 2, bound: 1, standby: 1, max: 2 });
    expect(await (await another(first)).value("(boundp '*mine*)")).toBe("NIL");
    expect(await (await another(first)).text("repl-eval", { code: "1" })).toContain("Pool size limit reached");
    expect(first.server.logged("worker.setup")[0].message).toContain("CL_MCP_WORKER_POOL_WARMUP");
  });

  test("a crash is told once, three open the breaker, and pool-kill-worker closes it", async () => {
    const lisp = await start();
    expect((await lisp.data("pool-kill-worker")).killed).toBe(false);
    for (let crash = 0; crash < 3; crash++)
      expect(await lisp.text("repl-eval", CRASH)).toMatch(/exit code 3.*last words.*load-system.*execution-unknown/s);
    expect(errorCodeOf(await lisp.call("repl-eval", { code: "1" }))).toBe("breaker-open");
    await lisp.data("pool-kill-worker");
    const workerPid = async () => outerPid(lisp, Number(await lisp.value("(sb-posix:getpid)")));
    const pid = await workerPid();
    expect(await lisp.data("pool-kill-worker", { reset: true })).toMatchObject({ killed: true, reset: true });
    expect(isRunning(pid)).toBe(false);
    const [next, { pid: listed }] = [await workerPid(), await lisp.myWorker()];
    // For a confined worker, the pool lists the sandbox's own process.
    expect(args.length > 0 ? descendantsOf(listed).at(-1).pid : listed).toBe(next);
  });

  test("a busy worker and its child end with a server that is killed", async () => {
    const lisp = await start();
    const child = Number(
      await lisp.value(`(sb-ext:process-pid (sb-ext:run-program "sleep" '("999") :search t :wait nil))`),
    );
    const pids = [(await lisp.myWorker()).pid, outerPid(lisp, child)];
    void lisp.send("tools/call", {
      name: "repl-eval",
      arguments: { code: '(open "on" :direction :output) (sb-sys:without-interrupts (loop))' },
    });
    await expect.poll(() => fs.existsSync(path.join(lisp.root, "on"))).toBe(true);
    lisp.server.child.kill("SIGKILL");
    await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  });

  test("MCP_NO_WORKER_POOL shares one image, and turns the init hook off", async () => {
    const first = await start({ transport: "tcp", env: { MCP_NO_WORKER_POOL: "1", MCP_WORKER_INIT_SYSTEM: "app" } });
    await first.value("(defvar *ours* 1)");
    expect((await first.data("pool-kill-worker")).killed).toBe(false);
    expect(await (await another(first)).value("*ours*")).toBe("1");
    expect((await first.data("pool-status")).pool_running).toBe(false);
    expect((await first.data("fs-get-project-info")).workers).toBeNull();
    expect(first.server.logged("worker.setup")[0].message).toContain("needs the worker pool");
  });

  test("the person's set-up is loaded, a fault in it is survived, and the token is withheld", async () => {
    const HOME = makeFolder({ ".sbclrc": '(defvar *rc* 1) (error "Oops")', "quicklisp/setup.lisp": "(defvar *ql* 2)" });
    const lisp = await start({ env: { HOME, MCP_TOKEN: "a-token-for-this-test" } });
    expect(await lisp.value('(list *rc* *ql* (uiop:getenv "MCP_TOKEN"))')).toBe("(1 2 NIL)");
    expect((await lisp.myWorker()).setup_error).toContain("Oops");
  });

  test("servers that start together on an empty cache leave one core", async () => {
    const env = { XDG_CACHE_HOME: makeFolder({}, "cache [1]-") };
    const servers = await Promise.all([start({ env }), start({ env })]);
    expect(await Promise.all(servers.map((lisp) => lisp.value("1", { timeout_seconds: 2 })))).toEqual(["1", "1"]);
    expect(
      fs.readdirSync(path.join(env.XDG_CACHE_HOME, "toolwright/worker-lisp")).filter((name) => name !== "confined"),
    ).toEqual([expect.stringMatching(/\.core$/)]);
  });

  test("Swank listens on the port that pool-status gives", async () => {
    const HOME = path.join(process.env.TOOLWRIGHT_TEST_SCRATCH, "swank-home");
    const lisp = await start({ env: { MCP_WORKER_SWANK: "1", HOME } });
    await lisp.value("(defvar *seen* 4321)");
    await expect.poll(async () => Object.keys(await lisp.myWorker()).join(), { timeout: 100_000 }).toContain("swank");
    const worker = await lisp.myWorker();
    expect(worker.swank_error).toBeUndefined();
    const socket = net.connect(worker.swank_port, "127.0.0.1").on("error", () => {});
    onTestFinished(() => void socket.destroy());
    let heard = "";
    socket.on("data", (text) => (heard += text));
    const request = '(:emacs-rex (cl:symbol-value (cl:quote cl-user::*seen*)) "CL-USER" t 1)';
    socket.write(request.length.toString(16).padStart(6, "0") + request);
    await expect.poll(() => heard).toContain("(:ok 4321)");
  }, 120_000);
});

describe.each(SBCLS)("the init hook on %s", (sbcl) => {
  const app = system("app", {
    a: "(defpackage :app (:use :cl)) (in-package :app) (defvar *port* 1) (defun start () *port*)",
  });
  const openHooked = (env) => open(sbcl, app, { transport: "tcp", env: { MCP_WORKER_INIT_SYSTEM: "app", ...env } });

  test("runs in the first session's worker alone, again after a kill, and for another once that session ends", async () => {
    const env = {
      MCP_WORKER_INIT_EVAL: "(setf *port* 8080)",
      MCP_WORKER_INIT_PACKAGE: "app",
      MCP_WORKER_INIT_ENTRY: "app:start",
    };
    const owner = await openHooked(env);
    const other = await another(owner);
    expect(await owner.value('(uiop:getenv "MCP_WORKER_INIT_SYSTEM")')).toBe("NIL");
    await expect.poll(owner.myWorker).toMatchObject({ init_state: "running", init_port: 8080 });
    expect((await owner.data("pool-status")).init_owner_worker).toBe((await owner.myWorker()).id);
    await owner.data("pool-kill-worker");
    await other.value("1");
    expect((await other.myWorker()).init_state).toBeUndefined();
    await owner.value("1");
    await expect.poll(owner.myWorker).toMatchObject({ init_state: "running" });
    owner.close();
    await expect.poll(() => other.value('(and (find-package "APP") t)')).toBe("T");
  });

  test("a call that comes while it loads is told so", async () => {
    const lisp = await openHooked({ MCP_WORKER_INIT_EVAL: "(loop until (get :hook :go) do (sleep 0.01))" });
    expect(await lisp.text("repl-eval", { code: "(later)" })).toContain("init hook is still loading app");
    expect(await lisp.text("code-find", { symbol: "none:later" })).toContain("init hook is still loading app");
    await lisp.value("(setf (get :hook :go) t)");
    expect((await lisp.data("load-system", { system: "app" })).notices).toBeUndefined();
  });

  test("a failure leaves a REPL, and turns the hook off until a kill", async () => {
    const lisp = await openHooked({ MCP_WORKER_INIT_EVAL: '(error "No database")' });
    await lisp.value("1");
    await expect.poll(() => lisp.text("pool-status")).toMatch(/init_state failed.*No database.*off until/s);
    expect(await lisp.value("(app::start)")).toBe("1");
    await lisp.data("pool-kill-worker");
    expect(await lisp.data("pool-status")).toMatchObject({ init_disabled: false, init_failures: 0 });
  });

  test("its crashes do not open the breaker", async () => {
    const lisp = await openHooked({
      MCP_WORKER_INIT_EVAL: "(sb-ext:exit :abort t)",
      MCP_WORKER_INIT_MAX_FAILURES: "3",
    });
    for (let crash = 0; crash < 3; crash++)
      expect(errorCodeOf(await lisp.call("repl-eval", { code: "(sleep 50)" }))).toBe("worker-lost");
    expect(await lisp.value("1")).toBe("1");
    expect(await lisp.data("pool-status")).toMatchObject({ init_disabled: true, init_failures: 3 });
  });
});

describe.each(SBCLS)("--lisp-attach on %s", (sbcl) => {
  test("works in a person's image, which needs the secret and outlives the server", async () => {
    const file = path.join(ROOT, "handlers/lisp/worker/toolwright.lisp");
    const image = spawn(sbcl, ["--noinform", "--no-userinit", "--load", file, "--eval", "(toolwright:start-listener)"]);
    onTestFinished(() => void image.kill("SIGKILL"));
    let said = "";
    for (const stream of [image.stdout, image.stderr]) stream.on("data", (text) => (said += text));
    await expect
      .poll(() => said, { timeout: 50_000 })
      .toMatch(/^Start the server with MCP_LISP_ATTACH=127\.0\.0\.1:\d+\/\w{32}\n/);
    const address = /=(\S+)/.exec(said)[1];
    const attached = (to) =>
      open("no-sbcl-needed", system("shop", { a: "(defun price () 5)" }), { args: ["--lisp-attach", to] });

    const stranger = await attached(address.replace(/\w{32}$/, "0".repeat(32)));
    expect(await stranger.text("repl-eval", { code: "1" })).toContain("did not accept the secret");
    expect(await (await attached("4005")).text("repl-eval", { code: "1" })).toContain("127.0.0.1:PORT/SECRET");

    const lisp = await attached(address);
    expect(await lisp.value("(sb-posix:getpid)")).toBe(String(image.pid));
    expect((await lisp.data("load-system", { system: "shop" })).status).toBe("loaded");
    expect((await lisp.evaluate("(break)")).error_context.restarts[0].name).toBe("CONTINUE");
    expect(errorCodeOf(await lisp.call("repl-eval", { code: "(loop)", timeout_seconds: 0.3 }))).toBe("timeout");
    const stuck = await lisp.call("repl-eval", { code: "(sb-sys:without-interrupts (sleep 4))", timeout_seconds: 0.3 });
    expect(textOf(stuck)).toContain("was disconnected");
    expect(await lisp.value("(price)")).toBe("5");
    expect((await lisp.data("pool-kill-worker")).killed).toBe(false);
    await lisp.server.close();

    image.stdin.write('(toolwright:stop-listener) (format t "price ~D~%" (price))\n');
    await expect.poll(() => said).toContain("price 5");
    expect(await (await attached(address)).text("repl-eval", { code: "1" })).toContain("No Lisp image listens");
    image.stdin.end();
    expect(await once(image, "exit")).toEqual([0, null]);
    expect(said).not.toContain("debugger");
  });
});
