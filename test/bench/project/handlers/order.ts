import type { OrderHandler } from "../generated/types.js";

const order: OrderHandler = ({ id, lines }) => ({
  id,
  total: lines.reduce((sum, line) => sum + line.quantity * line.price, 0),
});
export default order;
