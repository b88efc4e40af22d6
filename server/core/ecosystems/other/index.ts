import type { Ecosystem } from "../ecosystem";
import { PREFETCH } from "../prefetch";
import { failures } from "./failures";

/** The little that is known of languages without a folder of their own, such as Ruby, and of the tools of no language. */
export const other: Ecosystem = {
  name: "other",
  packages: { manifests: [], dependenciesIn: () => [], formats: [], index: null, manager: null, lockfiles: {} },
  proposal: null,
  setup: {
    installCommands: [],
    unfreeze: [],
    shellFunctions: PREFETCH,
    provideTools: async () => [],
    scripts: [],
    packaging: [/(^|\/)Gemfile.*$/],
    installHooks: null,
    virtualEnvironment: null,
    warmUp: null,
  },
  env: { always: {}, installing: {}, relocking: {}, offline: {}, container: {} },
  registries: { hosts: [], gatewayEnv: () => ({}), configure: null, whyWithhold: null },
  toolchain: {
    programs: [],
    singleFiles: [],
    packages: { make: "make", just: "just" },
    shim: null,
    etc: [],
    binFolders: [],
    pins: null,
  },
  output: { litter: [], buildFolders: [], installFolders: [], generated: [], noise: [] },
  source: null,
  tools: {
    runners: [],
    checkingModes: [],
    keepGoingFlags: [],
    secondCauses: [],
    settingsFiles: [[/^make$/, /^(GNUmakefile|[Mm]akefile)$/]],
    sharedSettings: {},
    runnerHooks: [],
  },
  failures,
  patterns: {
    testFile: null,
    program: /(^|\/)(bin|scripts|dist|examples?|docs?|public|static|\.[^/]+)\/|(^|\/)(\.[^/]+|[^/]+\.config\.\w+)$/,
    thirdParty: /(^|\/)(vendor|third_party)\//,
    wrapsRunner: /^(env|exec|time|timeout|xvfb-run)$/,
    launcher: /^(env|exec|run)$|^(-|\w+=)/,
    interpreter: /^(sh|bash)$/,
    wellKnown: /^(make|sh|bash)$/,
    taskRunner: /^(sh|bash|zsh|g?make|just|task|rake|composer|xargs|parallel)$/,
    noCheck:
      /^(awk|cat|chmod|cp|curl|cut|date|e?grep|find|head|kill|ln|ls|mkdir|mv|nc|pg_isready|pkill|pwd|redis-cli|rm|rmdir|sed|sleep|sort|tail|tee|touch|tr|uniq|wc|wget|which)$/,
    measuresCoverage: /cov/,
    testGate: /\btest(\s|:|$)/,
    testStep: /test|\b(specs?|unit|e2e|integration)\b/i,
    formatter: /lint|format|fmt|style|\bfix\b/i,
    noTests: /no tests? (ran|found|files found)/i,
  },
};
