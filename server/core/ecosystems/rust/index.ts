import type { Ecosystem } from "../ecosystem";
import { SANDBOX_HOME } from "../paths";
import { lastSetting, readToml, urlsIn } from "../read-config";
import { dependencyTables, TOML_LOCKFILE } from "../read-packages";
import { source } from "./source";
import { tools } from "./tools";

const GATES = [{ name: "test", run: "cargo test --workspace --offline" }];

export const rust: Ecosystem = {
  name: "rust",
  packages: {
    manifests: ["Cargo.toml"],
    dependenciesIn: (_, text) => dependencyTables(readToml(text), 2),
    lockfiles: { "Cargo.lock": TOML_LOCKFILE },
  },
  proposal: {
    markers: ["Cargo.toml"],
    reads: [],
    propose: ({ paths }) => (paths.includes("Cargo.toml") ? { setup: "cargo fetch", gates: GATES } : null),
  },
  setup: {
    installCommands: [/^cargo fetch( .*)?$/],
    unfreeze: [[/ --(locked|frozen)(?![\w=-])/g, ""]],
    shellFunctions: "",
    provideTools: async () => [],
    scripts: [],
    packaging: [],
    installHooks: null,
    virtualEnvironment: null,
    warmUp: null,
  },
  env: {
    always: {},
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
    shim: { program: "rustup", folder: ".cargo" },
    etc: [],
    binFolders: [".cargo/bin"],
    pins: null,
  },
  output: {
    litter: [],
    buildFolders: [{ name: "target", beside: "Cargo.toml" }],
    installFolders: [],
    generated: [],
    noise: [/(?<=\bthread '[^'\n]{1,200}' \()\d+/],
  },
  source,
  tools,
};
