// Chooses the windowing system. It runs before any tool of the group, so where there is none, each says so.
import { ToolError } from "toolwright/runtime";
import type { Desktop } from "./desktop.js";
import { macos } from "./macos.js";
import { X11 } from "./x11.js";

export default function setup({ desktopDisplay }: { desktopDisplay?: string }): { desktop: Desktop } {
  const { platform, env } = process;
  if (platform === "darwin") return { desktop: macos };
  if (platform !== "linux") throw unsupported(`on ${platform}. They need Linux with X11, or macOS`);
  if (desktopDisplay) return { desktop: new X11(desktopDisplay) };
  // There, DISPLAY leads to a server that has only some of the windows, and input to the rest would vanish.
  if (env.WAYLAND_DISPLAY) throw unsupported("under Wayland. To use an X11 display anyway, name it with --display");
  if (!env.DISPLAY) throw unsupported("with no display. Set DISPLAY, or start the server with --display");
  return { desktop: new X11(env.DISPLAY) };
}

function unsupported(where: string): ToolError {
  return new ToolError(`The desktop tools are unsupported ${where}.`, { code: "unsupported" });
}
