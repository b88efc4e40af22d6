import type { Ecosystem, LockfileFormat } from "../ecosystem";
import { SANDBOX_HOME } from "../paths";
import { lastSetting, urlsIn } from "../read-config";
import { source } from "./source";
import { tools } from "./tools";

/** Testing one small standard package compiles the standard library once, rather than in every workspace. */
const BUILD_LIBRARY = "go test -run NONE container/ring && go vet container/ring";
const GATES = [
  { name: "lint", run: "go vet ./..." },
  { name: "test", run: "go test ./..." },
];
const CHECKSUMS: LockfileFormat = {
  read: (text) =>
    [...text.matchAll(/^(\S+) (\S+) (\S+)/gm)].map(([, name = "", version = "", source = ""]) => ({
      name,
      version,
      source,
    })),
  mergeAs: "lines",
};

export const go: Ecosystem = {
  name: "go",
  packages: {
    manifests: ["go.mod", "go.work"],
    dependenciesIn(fileName, text) {
      const direct = fileName === "go.mod" ? [...text.matchAll(/^(?:require |\s+)(\S+) (v\S+)\s*$/gm)] : [];
      return direct.map(([, module = "", version]) => [module, `${module}@${version}`]);
    },
    lockfiles: { "go.sum": CHECKSUMS, "go.work.sum": CHECKSUMS },
  },
  proposal: {
    markers: ["go.mod"],
    reads: [],
    propose: ({ paths }) =>
      paths.includes("go.mod") ? { setup: `go mod download && ${BUILD_LIBRARY}`, gates: GATES } : null,
  },
  setup: {
    installCommands: [/^go (-C \S+ )?mod download( .*)?$/, /^go (test -run NONE|vet) container\/ring$/],
    unfreeze: [
      [/\b(go (?:-C \S+ )?)mod download\b/g, "$1list -mod=mod -e -deps -test ./... >/dev/null && $1mod download"],
    ],
    shellFunctions: "",
    provideTools: async () => [],
    scripts: [],
    packaging: [],
    installHooks: null,
    virtualEnvironment: null,
    warmUp: { ending: "_test.go", command: `cd / && ${BUILD_LIBRARY}` },
  },
  env: {
    always: { GOFLAGS: "-modcacherw" },
    installing: {},
    relocking: {},
    offline: { GOPROXY: "off" },
    container: { GOPATH: `${SANDBOX_HOME}/go` },
  },
  registries: {
    // The proxy redirects to Google's storage for large modules.
    hosts: ["proxy.golang.org", "sum.golang.org", "storage.googleapis.com"],
    gatewayEnv: () => ({}),
    configure: ({ env, read }) => ({
      env: { GOPROXY: urlsIn(env.GOPROXY ?? lastSetting("GOPROXY", read("~/.config/go/env"))).join(",") },
      files: {},
    }),
    whyWithhold: null,
  },
  toolchain: {
    programs: [{ name: "go", locate: { args: ["env", "GOROOT"], prints: "root" } }],
    singleFiles: [],
    shim: null,
    etc: [],
    binFolders: ["go/bin"],
    pins: null,
  },
  output: {
    litter: [],
    buildFolders: [],
    installFolders: [],
    generated: [/[._]pb\.\w+$/],
    noise: [/(?<=\bgoroutine )\d+/],
  },
  source,
  tools,
};
