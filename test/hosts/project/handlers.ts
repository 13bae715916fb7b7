import { setTimeout } from "node:timers/promises";
import { image, result, ToolError } from "toolwright/runtime";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

export const echo = (input) => input;

export function draw(_input, ctx) {
  ctx.log("warning", "The ink is low.");
  return result({ content: ["A dot.", image(PIXEL, "image/png")], data: { width: 1 } });
}

export const warn = () => result({ content: ["Three are left.", "The disk is nearly full."], data: { left: 3 } });

export const list = () => [1, 2, 3];

export function fail() {
  throw new ToolError("The shelf is empty. Fill it first.", { code: "empty-shelf" });
}

export const settings = (_input, { config }) =>
  `key of ${config.key.length}, region ${config.region}, token ${typeof config.token}`;

export const lines = ({ count }) => Array.from({ length: count }, (_, index) => `L${index}\n`).join("");

export const wait = ({ seconds }) => setTimeout(seconds * 1000, "Here at last.");
