import { once } from "node:events";
import { request } from "toolwright/http";
import { headOf, parse, symbolName } from "toolwright/parsers/lisp";
import { findUpstream, upstreamFor } from "toolwright/upstream";
import type { AddApartHandler, AskPeerHandler, NameFunctionsHandler, PostHandler } from "../generated/types.js";

export const addApart: AddApartHandler = async (_input, { workers: { adder }, spawn }) => {
  const sum = await adder.call<number>("add", { a: 1, b: 2 });
  const { max } = await adder.status();
  const [exitCode] = await once(await spawn([process.execPath, "-e", "setTimeout(process.exit, 100, 7)"]), "exit");
  return { sum, max, exitCode, killed: (await adder.kill({ replace: false })).killed };
};

export const nameFunctions: NameFunctionsHandler = ({ code }) =>
  parse(code).forms.flatMap((form) => (headOf(form) === "DEFUN" && symbolName(form.forms[1])) || []);

export const post: PostHandler = async ({ url }, { signal }) => {
  const { status, bytes } = await request(url, {
    signal,
    method: "PUT",
    body: "hello",
    maxBytes: 100,
    mayRetry: false,
  });
  return { status, body: bytes.toString() };
};

export const askPeer: AskPeerHandler = async (_input, ctx) => {
  const peer = upstreamFor(ctx, "mine", "The peer", () => ({ url: ctx.config.peer!, headers: {} }));
  const isListed = (await peer.tools()).some(({ name }) => name === "add-note");
  const { structuredContent } = await peer.call(ctx, "add-note", { title: "Far" });
  const seen = {
    isListed,
    name: await peer.serverName(),
    note: structuredContent,
    isKept: findUpstream(ctx, "mine") === peer,
  };
  await peer.close();
  return seen;
};
