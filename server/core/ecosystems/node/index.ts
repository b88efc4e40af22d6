import type { Ecosystem } from "../ecosystem";
import { SANDBOX_HOME } from "../paths";
import { failures } from "./failures";
import { nodePackages } from "./packages";
import { patterns } from "./patterns";
import { nodeProposal } from "./propose";
import { nodeRegistries } from "./registries";
import { nodeSetup } from "./setup";
import { source } from "./source";
import { nodePins } from "./toolchain";
import { tools } from "./tools";

/** JavaScript and TypeScript, with npm, pnpm, Yarn and Bun. */
export const node: Ecosystem = {
  name: "node",
  packages: nodePackages,
  proposal: nodeProposal,
  setup: nodeSetup,
  env: {
    always: {
      HUSKY: "0",
      npm_config_cache: "/tmp/.npm",
      npm_config_update_notifier: "false",
      // pnpm would install again before a script, because a checkout's files are newer than the layer's.
      pnpm_config_verify_deps_before_run: "false",
      YARN_ENABLE_TELEMETRY: "0",
      NEXT_TELEMETRY_DISABLED: "1",
      // A task has to run, and not be replayed from a cache.
      TURBO_FORCE: "true",
      TURBO_DAEMON: "false",
      TURBO_TELEMETRY_DISABLED: "1",
      NX_SKIP_NX_CACHE: "true",
      NX_DAEMON: "false",
      NX_NO_CLOUD: "true",
    },
    installing: {
      npm_config_audit: "false",
      npm_config_fund: "false",
      npm_config_prefix: `${SANDBOX_HOME}/.local`,
      NODE_USE_ENV_PROXY: "1",
      // Node would warn of that setting at the top of every install's output.
      NODE_NO_WARNINGS: "1",
    },
    relocking: { YARN_ENABLE_IMMUTABLE_INSTALLS: "false" },
    offline: { npm_config_fetch_retries: "0" },
    container: {},
  },
  registries: nodeRegistries,
  toolchain: {
    programs: [{ name: "node", locate: { args: ["-p", "process.execPath"], prints: "file" } }],
    singleFiles: ["bun", "deno"],
    packages: { node: "nodejs", npm: "nodejs", npx: "nodejs" },
    shim: null,
    etc: [],
    binFolders: [],
    pins: nodePins,
  },
  output: {
    litter: ["node_modules/", ".pnpm-store/", ".nyc_output/", ".eslintcache", "npm-debug.log*", "yarn-error.log"],
    buildFolders: [{ name: "coverage", beside: null }],
    installFolders: ["node_modules"],
    generated: [/[._]min\.\w+$/, /\.map$/],
    noise: [/(?<=\(node:)\d+/],
  },
  source,
  tools,
  failures,
  patterns,
};
