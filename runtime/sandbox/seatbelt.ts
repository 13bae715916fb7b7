// macOS. The process sees the real file system, and a profile says what it may do there.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { type Layout, layOut } from "./layout.js";
import { type Mechanism, probe, unavailable } from "./mechanism.js";

/** Never one from PATH. */
const PROGRAM = "/usr/bin/sandbox-exec";

const READING = "file-read* file-map-executable";
const WRITING = "file-write* file-link";

const BASE = `(version 1)
(deny default)
(allow process-fork process-exec ipc-posix-sem file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name-prefix "kern.max") (sysctl-name "kern.argmax" "kern.hostname" "kern.version" "kern.usrstack64" "vm.loadavg"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/" "/dev/random" "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null" "/dev/zero") (subpath "/dev/fd"))`;

/** With the services that resolve names and check certificates. */
const NETWORK = `(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow sysctl-read (sysctl-name-prefix "net.routetable."))
(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.SystemConfiguration.DNSConfiguration"))`;

export async function seatbelt(): Promise<Mechanism> {
  const problem = await probe(run, layOut({}));
  if (problem === undefined) return run;
  throw unavailable(`${PROGRAM} said: ${problem}\nIt is part of macOS, and does not work inside another sandbox.`);
}

const run: Mechanism = async ({ command, env, cwd, stdio, layout }, start) => {
  const temporary = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "toolwright-sandbox-")));
  const remove = (): void => fs.rm(temporary, { recursive: true, force: true }, () => {});
  const rules = [...layout.rules, { path: temporary, isWritable: true }];
  try {
    const words = [PROGRAM, ...seatbeltArguments({ ...layout, rules }), "--", ...command];
    const child = await start(words, { env: { TMPDIR: temporary, ...env }, cwd: cwd ?? temporary, stdio });
    return child.once("close", remove);
  } catch (error) {
    remove();
    throw error;
  }
};

/** A later rule wins, as in a layout. Paths are parameters, so that none is read as part of the profile. */
export function seatbeltArguments({ rules, sockets, network }: Layout): string[] {
  const paths: string[] = [];
  const parameter = (file: string): string => `(param "P${paths.push(file) - 1}")`;
  const lines = rules.map(({ path: file, isWritable, isGuard, isPin }) => {
    if (isPin) return `(deny file-write-unlink (literal ${parameter(file)}))`;
    if (isGuard) return `(deny ${WRITING} (subpath ${parameter(file)}))`;
    return `(allow ${isWritable ? `${READING} ${WRITING}` : READING} (subpath ${parameter(file)}))`;
  });
  const reachable = sockets.map((file) => `(allow network-outbound (literal ${parameter(file)}))`);
  const profile = [BASE, ...(network ? [NETWORK] : []), ...lines, ...reachable].join("\n");
  return ["-p", profile, ...paths.map((file, index) => `-DP${index}=${file}`)];
}
