import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { type HttpReply, request, type RequestOptions } from "toolwright/http";
import * as lisp from "toolwright/parsers/lisp";
import * as runtime from "toolwright/runtime";
import { createContext } from "toolwright/testing";
import {
  findUpstream,
  type Upstream,
  upstreamFor,
  type UpstreamResult,
  type UpstreamTarget,
  type UpstreamTool,
} from "toolwright/upstream";
import type { createServer, ServerOptions } from "../generated/server.js";
import type * as generated from "../generated/types.js";

/** It also refuses `any`, which is what a broken declaration file turns into under `skipLibCheck`. */
type Has<Type, Members> = 0 extends 1 & Type ? false : [Members] extends [keyof Type] ? true : false;
type Takes<Type, Value> = 0 extends 1 & Type ? false : [Value] extends [Type] ? true : false;
type All<Checks extends true[]> = Checks;

export type Types = All<
  [
    Has<runtime.CompletionRequest<"a">, "argument" | "value" | "arguments">,
    Takes<runtime.Content, { type: "text"; text: "a" } | { type: "image"; data: "a"; mimeType: "b" }>,
    Has<
      runtime.ReadOnlyContext<generated.Config, generated.Services, "adder">,
      | "ask"
      | "changed"
      | "config"
      | "confirm"
      | "groups"
      | "log"
      | "principal"
      | "progress"
      | "roots"
      | "sample"
      | "services"
      | "session"
      | "signal"
      | "spawn"
      | "startTask"
      | "workers"
      | "workspace"
    >,
    Takes<runtime.ReadOnlyContext, runtime.Context<generated.Config, generated.Services, "adder">>,
    Takes<runtime.FormField, { type: "integer"; minimum: 1 }>,
    Takes<runtime.LogLevel, "debug" | "info" | "notice" | "warning" | "error">,
    Takes<runtime.Principal, { id: "a"; scopes: []; claims: {} }>,
    Takes<runtime.PromptBody, runtime.PromptMessage[]>,
    Takes<runtime.PromptMessage, "a" | { role: "user"; content: "a" }>,
    Has<
      runtime.ReadOnlyWorkspace,
      "allowRead" | "findRoot" | "list" | "readFile" | "readText" | "relative" | "resolve" | "root" | "setRoot" | "stat"
    >,
    Takes<runtime.ResourceBody, "a" | Uint8Array | undefined>,
    Has<runtime.Result<number>, "content" | "data" | "isError">,
    Has<runtime.Sample, "text" | "content" | "model" | "stopReason">,
    Takes<runtime.SampleRequest, { messages: [{ role: "user"; content: "a" }]; maxTokens: 1 }>,
    Has<runtime.Session, "id" | "get" | "set" | "delete" | "onEnd">,
    Has<runtime.Worker, "call" | "kill" | "status">,
    Has<Parameters<runtime.WorkerSetup>[1], "folder" | "cacheFolder" | "spawn" | "warn">,
    Has<runtime.Workspace, "resolveForWrite" | "update" | "writeFile" | "readText">,
    Has<HttpReply, "status" | "headers" | "bytes">,
    Has<RequestOptions, "signal" | "method" | "headers" | "body" | "maxBytes" | "mayRetry">,
    Has<Upstream, "call" | "close" | "onChange" | "serverName" | "toolCount" | "tools">,
    Has<UpstreamResult, "content" | "structuredContent" | "isError">,
    Takes<UpstreamTarget, { command: ["a"]; env: {}; cwd: "b" } | { url: "a"; headers: {} }>,
    Has<UpstreamTool, "name" | "description" | "inputSchema">,
    Has<lisp.Node, "kind" | "start" | "end" | "text" | "token" | "children" | "forms">,
    Takes<lisp.NodeKind, "list">,
    Has<lisp.ParseOptions, "customSyntax">,
    Has<lisp.Position, "offset" | "line" | "column">,
    Has<lisp.Problem, "kind" | "offset" | "message">,
    Has<lisp.Tree, "text" | "children" | "forms" | "problems">,
    Takes<ServerOptions, { redis: "a"; replica: "b"; allowUnauthenticated: true; rateLimit: false }>,
    Has<
      ServerOptions<generated.Config>,
      | "groups"
      | "readOnly"
      | "deny"
      | "confirm"
      | "config"
      | "workspace"
      | "requireSession"
      | "compat"
      | "search"
      | "docs"
      | "token"
      | "auth"
      | "allowOrigins"
      | "allowHosts"
      | "allowUnauthenticated"
      | "rateLimit"
      | "metrics"
      | "redis"
      | "replica"
      | "limits"
      | "env"
    >,
    Has<
      NonNullable<ServerOptions["limits"]>,
      | "maxJsonDepth"
      | "maxMessageBytes"
      | "maxRequests"
      | "maxSessions"
      | "maxTasks"
      | "sessionIdleSeconds"
      | "taskTtlSeconds"
    >,
    Has<ReturnType<typeof createServer>, "start" | "stop" | "connect" | "handleRequest">,
    Takes<generated.AddNoteInput, { title: "a"; color: "red" }>,
    Takes<generated.AddNoteOutput, generated.Note>,
  ]
>;

// @ts-expect-error A read-only tool cannot write.
export const writes: generated.ShowHandler = (_input, ctx) => ctx.workspace.writeFile("a", "b");
// @ts-expect-error The output is checked.
export const lacksId: generated.AddNoteHandler = (input) => input;

test("each entry has its values", () => {
  const { audio, embed, image, link, result, text, ToolError } = runtime;
  for (const value of [audio, embed, image, link, result, text, createContext, request, findUpstream, upstreamFor])
    assert.equal(typeof value, "function");
  const error = new ToolError("No.", { code: "no", data: { a: 1 } });
  assert.deepEqual([error instanceof Error, error.name, error.code, error.data], [true, "ToolError", "no", { a: 1 }]);
  const require = createRequire(import.meta.url);
  assert.equal(require("toolwright/package.json").name, "toolwright");
  assert.ok(require("toolwright/spec.schema.json").properties.tools);
});

test("the Lisp parser reads and prints", () => {
  const text = "; One.\n(defun one () 1)\n(";
  const tree = lisp.parse(text);
  const [form] = tree.forms;
  assert.deepEqual(
    [lisp.headOf(form), lisp.symbolName(form.forms[1]), new lisp.Lines(text).lineAt(form.start)],
    ["DEFUN", "ONE", 2],
  );
  assert.deepEqual([lisp.print(tree), tree.problems[0].kind, typeof lisp.MAX_NESTING], [text, "unclosed", "number"]);
});
