import type { Ecosystem } from "../ecosystem";
import { tools } from "./tools";

/** The little that is known of languages without a folder of their own, such as Ruby, PHP and C. */
export const other: Ecosystem = {
  name: "other",
  packages: { manifests: [], dependenciesIn: () => [], lockfiles: {} },
  proposal: null,
  setup: {
    installCommands: [],
    unfreeze: [],
    shellFunctions: "",
    provideTools: async () => [],
    scripts: [],
    packaging: [/(^|\/)Gemfile.*$/],
    installHooks: null,
    virtualEnvironment: null,
    warmUp: null,
  },
  env: { always: {}, installing: {}, relocking: {}, offline: {}, container: {} },
  registries: { hosts: [], gatewayEnv: () => ({}), configure: null, whyWithhold: null },
  toolchain: { programs: [], singleFiles: [], shim: null, etc: [], binFolders: [], pins: null },
  output: { litter: [], buildFolders: [], installFolders: [], generated: [], noise: [] },
  source: null,
  tools,
};
