// What `toolwright dev` stands on. It is no public API.
export type { CoreLimits } from "../core/options.js";
export { httpFront, stdioFront } from "../features/dev/front.js";
export type { BuildReport, FromServer, ToServer } from "../features/dev/messages.js";
export { Router, type Server } from "../features/dev/router.js";
export { parseCommandLine, SERVER_FLAGS } from "../shell/flags.js";
export { portNumber, startOptions } from "../shell/options.js";
export { DEFAULT_HOST, DEFAULT_PORTS } from "../transports/host.js";
export type { Address, Listener } from "../transports/listener.js";
