import { callOf, namedFunction, ofKind } from "@/server/core/syntax/query";
import { quote } from "@/server/core/text/quote";
import type { Ecosystem, LockfileFormat } from "../ecosystem";
import { SANDBOX_HOME } from "../paths";
import { lastSetting, urlsIn } from "../read-config";
import { flags, named, type Runner, withoutFlags } from "../runner";
import { FIX_FLAGS } from "../tool-rules";
import { goManager } from "./change-dependencies";
import { EMBEDDING_FILE } from "./embedded-builds";
import { failures } from "./failures";
import { goIndex } from "./look-up";
import { goMod } from "./manifest";
import { BUILD_LIBRARY, LINTER_SETTINGS, proposeGo } from "./propose";
import { goJsonToText, readGoJson } from "./read-go-json";
import { goPins } from "./toolchain";

const CHECKSUMS: LockfileFormat = {
  read(text) {
    const lines = [...text.matchAll(/^(\S+) (\S+) (\S+)/gm)];
    return lines.map(([, name = "", version = "", source = ""]) => ({ name, version, source }));
  },
  mergeAs: "lines",
};

function packageOf(file: string): string {
  return `./${file.replace(/[^/]*$/, "")}`;
}

const goTest: Runner = {
  ...named("go test"),
  files: /_test\.go$/,
  takesPaths: false,
  sharesProcess: true,
  switches: /^--?(v|race|cover|short|json|failfast|trimpath|a|x)$/,
  format: readGoJson,
  report: (args) => [...flags("-json"), ...withoutFlags(args, /^--?json$/)],
  toText: goJsonToText,
  select: (files) => [...new Set(files.map(packageOf))],
  selectsFolders: true,
  runAll: () => ({ add: [] }),
};

export const go: Ecosystem = {
  name: "go",
  packages: {
    manifests: ["go.mod", "go.work"],
    dependenciesIn(fileName, text) {
      const direct = fileName === "go.mod" ? [...text.matchAll(/^(?:require |\s+)(\S+) (v\S+)\s*$/gm)] : [];
      return direct.map(([, module = "", version]) => [module, `${module}@${version}`]);
    },
    formats: [goMod],
    index: goIndex,
    manager: goManager,
    lockfiles: { "go.sum": CHECKSUMS, "go.work.sum": CHECKSUMS },
  },
  proposal: {
    markers: ["go.mod", "go.work"],
    reads: [...LINTER_SETTINGS, EMBEDDING_FILE],
    workspaceSigns: { "go.work": /use/ },
    propose: proposeGo,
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
    // Some builds of Go switch this default off. With it, a release that conda-forge lacks comes from the module proxy.
    always: { GOFLAGS: "-modcacherw", GOTOOLCHAIN: "auto" },
    installing: {},
    relocking: {},
    offline: { GOPROXY: "off" },
    container: { GOPATH: `${SANDBOX_HOME}/go` },
  },
  registries: {
    hosts: ["proxy.golang.org", "sum.golang.org"],
    gatewayEnv: () => ({}),
    configure({ env, read }) {
      const setting = (name: string): string => env[name] ?? lastSetting(name, read("~/.config/go/env")) ?? "";
      // Set-up reaches modules only through a proxy, so it must not be given GOPRIVATE itself.
      const variables = {
        GOPROXY: urlsIn(setting("GOPROXY")).join(","),
        HOST_GOPRIVATE: setting("GONOPROXY") || setting("GOPRIVATE"),
      };
      return { env: variables, files: {} };
    },
    whyWithhold: null,
  },
  toolchain: {
    programs: [{ name: "go", locate: { args: ["env", "GOROOT"], prints: "root" } }],
    singleFiles: [],
    packages: { go: "go", gofmt: "go", "golangci-lint": "golangci-lint" },
    shim: null,
    etc: [],
    binFolders: ["go/bin"],
    pins: goPins,
  },
  output: {
    litter: [],
    buildFolders: [],
    installFolders: [],
    generated: [/[._]pb\.\w+$/],
    noise: [/(?<=\bgoroutine )\d+/],
  },
  source: {
    files: /\.go$/,
    grammar: "@ast-grep/lang-go",
    tests: {
      any: [
        namedFunction("function_declaration"),
        callOf(/^\w+\.Run$/, ofKind("interpreted_string_literal", "raw_string_literal"), [
          { has: { kind: "func_literal" } },
        ]),
      ],
    },
    checks: { kind: "call_expression" },
    holdsTests: () => false,
    exportsCode: () => false,
    riggingSigns: () => [/\btesting\.Testing\(\)|Lookup\("test\.v"\)/],
    inlineTests: null,
    imports: null,
    loadCommand: ({ path, text }) =>
      /^\/\/go:build /m.test(text) ? null : `go build -o /dev/null ${quote(packageOf(path))}`,
  },
  tools: {
    runners: [goTest],
    checkingModes: [
      {
        tool: /^golangci-lint run$/,
        mends: FIX_FLAGS,
        listsAll: () => ["--max-issues-per-linter=0", "--max-same-issues=0"],
      },
    ],
    keepGoingFlags: [],
    secondCauses: [
      [
        /^panic: [\s\S]*^goroutine \d+ \[|^fatal error: [\s\S]*^goroutine \d+ /m,
        "A Go test crashed, so the tests after it never ran",
      ],
    ],
    settingsFiles: [[/^golangci-lint$/, /^\.golangci\.\w+$/]],
    sharedSettings: {},
    runnerHooks: [[/_test\.go$/, /^func TestMain\(/]],
  },
  failures,
  patterns: {
    testFile: /_test\.go$/,
    reachesOtherTests: /^func (init|TestMain)\(|^var _ =/,
    wellKnown: /^go$/,
    noTests: /matched no packages/i,
    subtests: /^(Test|Fuzz)\w*\/\S+$/,
  },
};
