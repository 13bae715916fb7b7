// Runs a server until stdin ends. An HTTP server then goes with `dev` however that ends, and gently on Windows too.
import url from "node:url";

process.stdin.resume().on("end", () => {
  if (!process.emit("SIGTERM")) process.exit(0);
});
process.argv.splice(1, 1);
await import(url.pathToFileURL(process.argv[1]!).href);
