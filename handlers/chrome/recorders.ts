// A tab's console and requests. Pages can detect these domains, so each is enabled only when its tool is first called.
import {
  describeException,
  describeObject,
  type ExceptionDetails,
  type RemoteObject,
} from "../devtools/remote-object.js";
import { shortened } from "../devtools/shortened.js";
import type { Tab } from "../devtools/tab.js";

const MOST_ENTRIES = 1000;
const MOST_CHARACTERS = 2000;

export interface ConsoleMessage {
  level: "debug" | "info" | "warning" | "error";
  text: string;
  source?: string;
}

export interface Request {
  method: string;
  url: string;
  type: string;
  status?: number;
  bytes?: number;
  ms?: number;
  error?: string;
}

/** Keeps the newest entries that `listen` finds, for each tab from the first time that it is asked for. */
class Recorder<Entry> {
  readonly #records = new WeakMap<Tab, Entry[]>();

  constructor(
    private readonly domains: string[],
    private readonly listen: (tab: Tab, add: (entry: Entry) => void) => void,
  ) {}

  async read(tab: Tab): Promise<{ entries: Entry[]; isNew: boolean }> {
    const known = this.#records.get(tab);
    const entries = known ?? [];
    if (!known) {
      this.#records.set(tab, entries);
      this.listen(tab, (entry) => {
        if (entries.push(entry) > MOST_ENTRIES) entries.shift();
      });
    }
    // Enabling again changes nothing, and its answer comes after the events that the page has sent so far.
    for (const domain of this.domains) await tab.main.send(`${domain}.enable`);
    return { entries, isNew: !known };
  }
}

type Place = { url?: string; lineNumber?: number };
type Logged = { type: string; args: RemoteObject[]; stackTrace?: { callFrames: Place[] } };

const LEVELS: Record<string, ConsoleMessage["level"]> = {
  debug: "debug",
  verbose: "debug",
  warning: "warning",
  error: "error",
  assert: "error",
};

export const consoleRecorder = new Recorder<ConsoleMessage>(["Runtime", "Log"], ({ channel }, add) => {
  const note = (kind: string, text: string, { url, lineNumber }: Place = {}): void => {
    const source = url && shortened(lineNumber === undefined ? url : `${url}:${lineNumber + 1}`, MOST_CHARACTERS);
    add({ level: LEVELS[kind] ?? "info", text: shortened(text, MOST_CHARACTERS), source: source || undefined });
  };
  channel.on<Logged>("Runtime.consoleAPICalled", ({ type, args, stackTrace }) => {
    note(type, formatted(args), stackTrace?.callFrames[0]);
  });
  channel.on<{ exceptionDetails: ExceptionDetails & Place }>("Runtime.exceptionThrown", ({ exceptionDetails }) => {
    note("error", `Uncaught ${describeException(exceptionDetails)}`, exceptionDetails);
  });
  channel.on<{ entry: Place & { level: string; text: string } }>("Log.entryAdded", ({ entry }) => {
    note(entry.level, entry.text, entry);
  });
});

/** The browser leaves `%s` and its like for the console to fill in. */
function formatted(args: RemoteObject[]): string {
  const [first = "", ...rest] = args.map(describeObject);
  const filled = first.replace(/%[sdifoOc]/g, (mark) => {
    const value = rest.shift();
    return value === undefined ? mark : mark === "%c" ? "" : value;
  });
  return [filled, ...rest].join(" ");
}

interface NetworkEvent {
  requestId: string;
  timestamp: number;
  type?: string;
  request: { method: string; url: string };
  response: { status: number };
  redirectResponse?: { status: number };
  encodedDataLength: number;
  errorText: string;
}

export const networkRecorder = new Recorder<Request>(["Network"], ({ channel }, add) => {
  const pending = new Map<string, { entry: Request; started: number }>();
  const finish = ({ requestId, timestamp }: NetworkEvent, outcome: Partial<Request>): void => {
    const sent = pending.get(requestId);
    if (sent) Object.assign(sent.entry, outcome, { ms: Math.round((timestamp - sent.started) * 1000) });
    pending.delete(requestId);
  };
  channel.on<NetworkEvent>("Network.requestWillBeSent", (event) => {
    // A redirect goes on under the same id.
    if (event.redirectResponse) finish(event, { status: event.redirectResponse.status });
    const entry = {
      method: event.request.method,
      url: shortened(event.request.url, MOST_CHARACTERS),
      type: event.type ?? "Other",
    };
    pending.set(event.requestId, { entry, started: event.timestamp });
    if (pending.size > MOST_ENTRIES) pending.delete(pending.keys().next().value!);
    add(entry);
  });
  channel.on<NetworkEvent>("Network.responseReceived", ({ requestId, response }) => {
    const sent = pending.get(requestId);
    if (sent) sent.entry.status = response.status;
  });
  channel.on<NetworkEvent>("Network.loadingFinished", (event) => finish(event, { bytes: event.encodedDataLength }));
  channel.on<NetworkEvent>("Network.loadingFailed", (event) => finish(event, { error: event.errorText }));
});
