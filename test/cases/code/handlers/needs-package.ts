export { default } from "left-out";
