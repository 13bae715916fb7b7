// Toolwright's compiled validators, for the peers that are built on them.
export const validators = {
  add: () => import("../project/generated/validators/validate-tools-add.mjs"),
  order: () => import("../project/generated/validators/validate-tools-order.mjs"),
};
