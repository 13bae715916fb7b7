// Connections to other MCP servers, as `toolwright/upstream`.
export type { UpstreamTarget } from "./backends/upstream/connect.js";
export { findUpstream, upstreamFor } from "./backends/upstream/of-session.js";
export type { Upstream, UpstreamResult, UpstreamTool } from "./backends/upstream/upstream.js";
