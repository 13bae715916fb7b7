// What the docs site's scripts share with a server. It is no public API.
export { rank, type Words } from "../features/search/rank.js";
