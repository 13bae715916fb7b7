// A preload that appends each file that a process or thread loads to $LOADS_FILE. It writes at once, so a kill loses none.
const fs = require("node:fs");
const { Session } = require("node:inspector");

const session = new Session();
session.connect();
session.on("Debugger.scriptParsed", ({ params: { url } }) => {
  if (url.startsWith("file:")) fs.appendFileSync(process.env.LOADS_FILE, `${url}\n`);
});
session.post("Debugger.enable");
