import fs from "node:fs";
import path from "node:path";
import { getMcpConfigForManifest, unpackExtension } from "@anthropic-ai/mcpb";
import { beforeAll, describe, expect, test } from "vitest";
import { pack } from "../../generator/commands/pack/index.js";
import { collectPackages } from "../../generator/commands/pack/packages.js";
import { makeFolder, ROOT, read, run, toolwright } from "../support/project.js";
import { connect } from "../support/wire.js";

const npmPackage = (folder, code, more = {}) => ({
  [`${folder}/package.json`]: JSON.stringify({ name: path.basename(folder), ...more }),
  [`${folder}/index.js`]: `module.exports = ${code};`,
});

const PROJECT = {
  "package.json": JSON.stringify({ description: "Shows its settings.", author: "The Example Team <team@example.com>" }),
  "specs/a.yaml": `
server: { name: my/shower, version: 1.2.3, external: [outer, inner] }
groups:
  extra: { enabled: false, enabledBy: extraUrl }
config:
  apiKey: { type: string, secret: true, env: SHOW_KEY, description: The key. }
  pageSize: { type: integer, default: 20, minimum: 1 }
  verbose?: boolean
  label?: string
  region?: { enum: [eu, us], env: SHOW_REGION }
  tags: { type: "string[]", default: [a] }
  template: { type: string, default: "\${HOME}" }
  extraUrl: { type: string, default: here, env: SHOW_EXTRA }
tools:
  show:
    description: Show the settings. All of them.
    hints: [read-only]
    handler: h.ts
    input:
      file?: { type: string, path: read }
    output: object
  more: { description: d, group: extra, hints: [read-only], handler: h.ts, isolate: true, output: object }
`,
  "specs/h.ts": `
import inner from "inner";
import outer from "outer";
export default ({ file }, { config: { apiKey, ...config } }) => ({ config, keyLength: apiKey.length, file, versions: [outer, inner] });
`,
  ...npmPackage("node_modules/outer", 'require("inner")', {
    dependencies: { inner: "2" },
    optionalDependencies: { absent: "1" },
  }),
  ...npmPackage("node_modules/outer/node_modules/inner", 2),
  ...npmPackage("node_modules/inner", 1),
  ...npmPackage("node_modules/unused", 0),
  "node_modules/inner/.env": "private",
};

describe("a bundle", () => {
  let dir;
  let bundle;
  let unpacked;
  let manifest;
  beforeAll(async () => {
    [dir, unpacked] = [makeFolder(PROJECT), makeFolder({}, "with space ")];
    ({ file: bundle } = (await pack(dir)).bundle);
    await unpackExtension({ mcpbPath: bundle, outputDir: unpacked, silent: true });
    manifest = JSON.parse(read(unpacked, "manifest.json"));
  });

  async function start(userConfig, inherited) {
    const systemDirs = { HOME: "/home" };
    const { command, args, env } = await getMcpConfigForManifest({
      manifest,
      extensionPath: unpacked,
      systemDirs,
      userConfig,
      pathSeparator: path.sep,
    });
    expect(command).toBe("node");
    return connect(args[0], { args: args.slice(1), env: { ...inherited, ...env }, cwd: makeFolder() });
  }

  test("passes the official validator, and holds only what it needs", () => {
    const validated = run(path.join(ROOT, "node_modules/@anthropic-ai/mcpb/dist/cli/cli.js"), [
      "validate",
      path.join(unpacked, "manifest.json"),
    ]);
    expect(validated.status, validated.stdout + validated.stderr).toBe(0);
    expect(bundle).toBe(path.join(dir, "my-shower-1.2.3.mcpb"));
    expect(fs.readdirSync(path.join(unpacked, "node_modules"))).toEqual(["inner", "outer"]);
    expect(fs.readdirSync(path.join(unpacked, "node_modules/inner"))).toEqual(["index.js", "package.json"]);
    expect(manifest).toMatchObject({
      author: { name: "The Example Team" },
      tools: [{ name: "show", description: "Show the settings." }],
      user_config: {
        apiKey: { type: "string", title: "Api key", description: "The key.", required: true, sensitive: true },
        pageSize: { type: "number", default: 20, min: 1, required: false },
        verbose: { type: "boolean" },
        region: { description: "One of: eu, us." },
      },
    });
  });

  test("leaves a setting's own variable to the person's environment", async () => {
    const wire = await start({ apiKey: "a long secret" }, { SHOW_REGION: "us" });
    expect((await wire.data("show")).config.region).toBe("us");
  });

  test("starts with its optional settings left alone or left empty", async () => {
    const wire = await start({ apiKey: "a long secret", label: "" });
    expect(await wire.data("show")).toEqual({
      config: { pageSize: 20, tags: ["a"], template: "${HOME}", extraUrl: "here" },
      keyLength: 13,
      versions: [2, 1],
    });
    expect(await wire.toolNames()).toEqual(["show"]);
  });

  test("gives the server each setting with its type", async () => {
    const workspace = makeFolder({ "a.txt": "" });
    const given = { pageSize: 5, verbose: false, label: '--x="1 2"', region: "eu" };
    const wire = await start({
      ...given,
      apiKey: "a long secret",
      tags: "b, c",
      _workspace: workspace,
      _groups: "extra",
    });
    expect(await wire.data("show", { file: "a.txt" })).toMatchObject({
      config: { ...given, tags: ["b", "c"] },
      file: path.join(workspace, "a.txt"),
    });
    expect(await wire.toolNames()).toEqual(["more", "show"]);
  });

  test("under an Electron host, starts its processes with a real Node", async () => {
    const files = { "host.cjs": 'process.versions.electron = "39"; process.execPath = "/no/Host Helper";' };
    const env = {
      NODE_OPTIONS: `--require ${JSON.stringify(path.join(makeFolder(files), "host.cjs"))}`,
      PATH: path.dirname(process.execPath),
    };
    const wire = await start({ apiKey: "a long secret", _groups: "extra" }, env);
    expect(await wire.data("more")).toMatchObject({ keyLength: 13 });
  });

  test("is the same bytes from a later copy of the project, in another time zone", () => {
    const out = path.join(makeFolder(), "again.mcpb");
    expect(
      toolwright(["pack", "--dir", makeFolder(PROJECT), "--out", out], { env: { TZ: "Pacific/Kiritimati" } }).status,
    ).toBe(0);
    expect(fs.readFileSync(out).equals(fs.readFileSync(bundle))).toBe(true);
  });
});

test("linked packages are copied with what they need, and native code is noticed", () => {
  const dir = makeFolder({
    ...npmPackage("store/node_modules/@scope/a", 0, { dependencies: { b: "1" } }),
    ...npmPackage("store/node_modules/b", 0, { dependencies: { "@scope/a": "1" } }),
    "store/node_modules/b/addon.node": "",
    "node_modules/@scope/.keep": "",
  });
  fs.symlinkSync(path.join(dir, "store/node_modules/@scope/a"), path.join(dir, "node_modules/@scope/a"), "junction");
  const { files, native, problems } = collectPackages(dir, ["@scope/a/deep.js", "fs"]);
  expect([[...files.keys()].filter((file) => file.endsWith("index.js")), native, problems]).toEqual([
    ["node_modules/@scope/a/index.js", "node_modules/b/index.js"],
    ["b"],
    [],
  ]);
});

test("what the bundle would lack is refused with its cause", async () => {
  const dir = makeFolder({
    "specs/a.yaml":
      "server: { external: [not-installed] }\nworkers:\n  w: { command: [node, w.mjs] }\ntools:\n  t: { description: d, hints: [read-only] }",
    "specs/w.mjs": "",
  });
  const messages = (await pack(dir)).diagnostics.map(({ severity, message }) => `${severity} ${message}`).join("\n");
  for (const cause of [
    'error "not-installed" is not installed',
    'error The worker "w" runs w.mjs',
    "error handlers/t.ts does not exist",
  ])
    expect(messages).toContain(cause);
  expect(fs.readdirSync(dir)).toEqual(["specs"]);
});

test("a bundle whose tools act for a caller asks who that is", async () => {
  const tool = { description: "Name the caller.", hints: ["read-only"] };
  const command = [process.execPath, "-p", "process.argv[1]", "{principal.claims.tenant}"];
  const dir = makeFolder({ "specs/a.yaml": JSON.stringify({ tools: { who: { ...tool, command } } }) });
  const extensionPath = makeFolder();
  await unpackExtension({ mcpbPath: (await pack(dir)).bundle.file, outputDir: extensionPath, silent: true });
  const { args, env } = await getMcpConfigForManifest({
    manifest: JSON.parse(read(extensionPath, "manifest.json")),
    extensionPath,
    systemDirs: {},
    userConfig: { _principal: '{"id":"ada","claims":{"tenant":"north"}}' },
    pathSeparator: path.sep,
  });
  expect((await (await connect(args[0], { env })).call("who")).content[0].text.trim()).toBe("north");
});
