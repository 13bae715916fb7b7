import type { AddHandler } from "../generated/types.js";

const add: AddHandler = ({ a, b }) => ({ sum: a + b });
export default add;
