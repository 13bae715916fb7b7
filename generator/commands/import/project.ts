// The project that an import adds to.
import path from "node:path";
import { Names } from "../../model/identifiers.js";
import { Diagnostics } from "../../spec/diagnostics.js";
import type { SpecDocument } from "../../spec/format.js";
import { loadSpecs } from "../../spec/load.js";

type Section = "tools" | "resources" | "groups" | "schemas" | "config" | "credentials";

export interface Project {
  serverName: string | undefined;
  hasServer: boolean;
  /** It has nothing yet whose behaviour an import could change. */
  isNew: boolean;
  /** The keys of `server` that are set. */
  serverKeys: string[];
  /** The names that are taken. */
  names: Record<Section, Names>;
}

export function readProject(dir: string): Project {
  const { packages } = loadSpecs(path.resolve(dir), new Diagnostics());
  const namesIn = (section: Section, reserved: readonly string[] = []): Names => {
    const taken = packages.flatMap(({ documents, prefix }) =>
      documents.flatMap(({ value }) =>
        Object.keys(value[section] ?? {}).map((name) => prefix + name.replace(/\?$/, "")),
      ),
    );
    return new Names([...reserved, ...taken]);
  };
  const servers = (packages[0]?.documents ?? []).flatMap(({ value }): NonNullable<SpecDocument["server"]>[] =>
    value.server ? [value.server] : [],
  );
  return {
    serverName: servers.find((server) => server.name)?.name,
    hasServer: servers.length > 0,
    isNew: servers.length === 0 && !packages.some(({ documents }) => documents.some(({ value }) => value.tools)),
    serverKeys: servers.flatMap((server) => Object.keys(server)),
    names: {
      tools: namesIn("tools", ["mcp"]),
      resources: namesIn("resources"),
      groups: namesIn("groups", ["all"]),
      schemas: namesIn("schemas"),
      config: namesIn("config"),
      credentials: namesIn("credentials"),
    },
  };
}
