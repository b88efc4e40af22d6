import { type EditedFile, linesOnlyIn } from "@/server/core/changes/edited-file";
import { namedFunction, ofKind } from "@/server/core/syntax/query";
import type { Ecosystem } from "../ecosystem";
import { SANDBOX_HOME } from "../paths";
import { lastSetting, readToml, urlsIn } from "../read-config";
import { dependencyTables, TOML_LOCKFILE } from "../read-packages";
import { flags, named, type Runner, withoutFlags } from "../runner";
import { FIX_FLAGS, formatterMode, LISTS_AS_WARNINGS } from "../tool-rules";
import { cargoManager } from "./change-dependencies";
import { failures } from "./failures";
import { cratesIndex } from "./look-up";
import { cargoToml } from "./manifest";
import { proposeRust } from "./propose";
import { readCargo } from "./read-cargo";
import { readNextest, withoutEvents } from "./read-nextest";
import { rustPins } from "./toolchain";

/** Doc tests count too. */
function changesInlineTests({ before, after = "" }: EditedFile): boolean {
  const added = linesOnlyIn(after, before);
  if (added.some((line) => /#\[(\w+::)?test\b|^\s*\/\/[/!].*(```|assert)/.test(line))) return true;
  return /#\[(\w+::)?test\b/.test(after) && added.some((line) => /\b(assert\w*!|should_panic)/.test(line));
}

const cargoTest: Runner = {
  ...named("cargo test"),
  files: /\.rs$/,
  takesPaths: false,
  sharesProcess: false,
  switches: /^(-[qv]|--|--(quiet|offline|locked|frozen|release|workspace|all|all-.*|no-.*|lib|tests|nocapture))$/,
  format: readCargo,
  report: (args) => withoutFlags(args, /^(-q|--(quiet|no-?capture))$/),
  select: (files) => files.flatMap((file) => ["--test", /([^/]+)(\/main)?\.rs$/.exec(file)?.[1] ?? file]),
  selectsBeforeDashes: true,
  runAll: () => ({ add: ["--no-fail-fast"] }),
};

const nextest: Runner = {
  ...cargoTest,
  ...named("cargo nextest run"),
  format: readNextest,
  report: (args) => [...flags("--message-format=libtest-json"), ...withoutFlags(args, /^--message-format/)],
  toText: withoutEvents,
  exitCodes: { testsFailed: 100, noTests: 4 },
};

function hasSilentFailure(output: string): boolean {
  const count = (pattern: RegExp): number => output.match(pattern)?.length ?? 0;
  return count(/^error: (doc)?test failed, to rerun/gm) > count(/^test result: FAILED/gm);
}

export const rust: Ecosystem = {
  name: "rust",
  packages: {
    manifests: ["Cargo.toml"],
    dependenciesIn: (_, text) => dependencyTables(readToml(text), 2),
    formats: [cargoToml],
    index: cratesIndex,
    manager: cargoManager,
    lockfiles: { "Cargo.lock": TOML_LOCKFILE },
  },
  proposal: {
    markers: ["Cargo.toml"],
    reads: [],
    workspaceSigns: { "Cargo.toml": /^\[workspace/m },
    propose: proposeRust,
  },
  setup: {
    installCommands: [/^cargo fetch( .*)?$/],
    unfreeze: [[/ --(locked|frozen)(?![\w=-])/g, ""]],
    shellFunctions: "",
    provideTools: async () => [],
    scripts: [],
    packaging: [/(^|\/)(\.cargo\/config|rust-toolchain)(\.toml)?$/],
    installHooks: null,
    virtualEnvironment: null,
    warmUp: null,
  },
  env: {
    always: { NEXTEST_EXPERIMENTAL_LIBTEST_JSON: "1" },
    installing: {},
    relocking: {},
    offline: { CARGO_NET_OFFLINE: "true" },
    container: { CARGO_HOME: `${SANDBOX_HOME}/.cargo` },
  },
  registries: {
    hosts: ["crates.io", "index.crates.io", "static.crates.io"],
    gatewayEnv: ({ certificate }) => ({ CARGO_HTTP_CAINFO: certificate }),
    configure({ env, read }) {
      const config = read(`${env.CARGO_HOME || "~/.cargo"}/config.toml`);
      const mirror = lastSetting("replace-with", config)?.replace(/["'\s]/g, "");
      const [url] = urlsIn(mirror && config.split(`[source.${mirror}]`)[1]?.match(/sparse\+(\S+)/)?.[1]);
      const text = `[source.crates-io]\nreplace-with = "mirror"\n[source.mirror]\nregistry = "sparse+${url}"\n`;
      return { env: {}, files: { ...(url && { ".cargo/config.toml": text }) } };
    },
    whyWithhold: null,
  },
  toolchain: {
    programs: [{ name: "rustc", locate: { args: ["--print", "sysroot"], prints: "root" } }],
    singleFiles: [],
    packages: { cargo: "rust" },
    shim: { program: "rustup", folder: ".cargo" },
    etc: [],
    binFolders: [".cargo/bin"],
    pins: rustPins,
  },
  output: {
    litter: [],
    buildFolders: [{ name: "target", beside: "Cargo.toml" }],
    installFolders: [],
    generated: [],
    noise: [/(?<=\bthread '[^'\n]{1,200}' \()\d+/],
  },
  source: {
    files: /\.rs$/,
    grammar: "@ast-grep/lang-rust",
    tests: namedFunction("function_item"),
    checks: {
      ...ofKind("call_expression", "macro_invocation", "await_expression"),
      not: { regex: /^(assert!\(true\)|vec!\[[^(]*\])$/.source },
    },
    holdsTests: (path) => /(^|\/)tests\/([^/]+|[^/]+\/main)\.rs$/.test(path) && !/(^|\/)src\//.test(path),
    exportsCode: () => false,
    riggingSigns: () => [],
    inlineTests: {
      language: "Rust",
      module: {
        kind: "mod_item",
        has: { kind: "declaration_list" },
        inside: { kind: "source_file" },
        follows: { regex: /^#\[cfg\(test\)\]$/.source },
      },
      areChanged: changesInlineTests,
    },
    imports: null,
    loadCommand: () => "cargo check --offline --quiet",
  },
  tools: {
    runners: [cargoTest, nextest],
    checkingModes: [
      formatterMode(/^cargo fmt$/),
      {
        tool: /^cargo clippy$/,
        mends: FIX_FLAGS,
        listsAll: (args) => [...(args.includes("--") ? [] : ["--"]), LISTS_AS_WARNINGS],
      },
    ],
    keepGoingFlags: [],
    secondCauses: [[{ test: hasSilentFailure }, "A test program failed without naming a test"]],
    settingsFiles: [],
    sharedSettings: {
      "Cargo.toml": {
        read: (text) => ({ cargo: text?.match(/^\s*(harness|test|doctest|autotests)\s*=.*/gm) ?? undefined }),
      },
    },
    runnerHooks: [[/(^|\/)((\.cargo\/config|rust-toolchain)(\.toml)?|\.config\/nextest\.toml)$/]],
  },
  failures,
  patterns: { testFile: null, wellKnown: /^cargo$/, sourcePath: /^(\/.*|[^\s:]+)\.rs$/ },
};
