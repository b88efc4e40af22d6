import type { Ecosystem } from "../ecosystem";
import { SANDBOX_HOME } from "../paths";
import { failures } from "./failures";
import { nodePackages } from "./packages";
import { patterns } from "./patterns";
import { proposeNode } from "./propose";
import { nodeRegistries } from "./registries";
import { nodeSetup } from "./setup";
import { source } from "./source";
import { nodePins } from "./toolchain";
import { tools } from "./tools";

/** JavaScript and TypeScript, with npm, pnpm and Yarn. */
export const node: Ecosystem = {
  name: "node",
  packages: nodePackages,
  proposal: { markers: ["package.json"], reads: [], propose: proposeNode },
  setup: nodeSetup,
  env: {
    always: { HUSKY: "0", npm_config_cache: "/tmp/.npm", npm_config_update_notifier: "false" },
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
