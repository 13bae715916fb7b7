import type { NowHandler } from "../generated/types.js";

const now: NowHandler = () => ({ time: new Date().toISOString() });
export default now;
