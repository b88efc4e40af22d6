import { readObject } from "../read-config";
import { COVERAGE_UNMET, FIX_FLAGS, type ToolRules } from "../tool-rules";
import { runners } from "./runners";

export const tools: ToolRules = {
  runners,
  checkingModes: [
    { tool: /^(eslint|stylelint|standard|xo|oxlint|tslint|markdownlint|next lint)$/, mends: FIX_FLAGS },
    { tool: /^biome (check|lint|format)$/, mends: FIX_FLAGS },
    {
      tool: /^prettier$/,
      mends: /^(-[wcl]|--(write|check|list-different))$/,
      checks: "--check",
      isChecking: (args) => !args.includes("-w") && !args.includes("--write"),
    },
    { tool: /^(jest|vitest)$/, mends: /^(-u|--update(-?snapshot)?)(=true)?$/i },
    { tool: /^(node|tsx)$/, mends: /^--(test-update-snapshots|snapshot-update)$/ },
  ],
  keepGoingFlags: [],
  secondCauses: [
    [
      /^(ERROR: Coverage for |Jest: .*(coverage threshold|[Cc]overage data|uncovered count)|.{0,20}coverage does not meet threshold)/m,
      COVERAGE_UNMET,
    ],
    [
      /Vitest caught \d+ unhandled error|generated asynchronous activity after the test ended/,
      "An error was thrown outside any test",
    ],
  ],
  settingsFiles: [
    [/^jest$/, /^(jest\.(config|setup)\.|setupTests\.|babel\.config\.|\.babelrc)/],
    [/^vitest$/, /^(vitest\.(config|workspace|setup)\.|vite\.config\.|setupTests\.)/],
    [/^_?mocha$/, /^(\.mocharc|mocha\.opts$)/],
    [/^(tape|tap|ava)$/, /^(\.taprc$|\.tapeignore$|ava\.config\.)/],
    [/^(nyc|c8)$/, /^(\.(nyc|c8)rc|nyc\.config\.)/],
    [/^playwright$/, /^playwright\.config\./],
    [/^eslint$/, /^(\.eslint(rc|ignore)|eslint\.config\.)/],
    [/^biome$/, /^biome\.jsonc?$/],
    [/^tsc$/, /^tsconfig.*\.json$/],
  ],
  sharedSettings: {
    "package.json": {
      read(text) {
        const { jest, mocha, ava, tap, nyc, c8, eslintConfig } = readObject(text);
        return { jest, mocha, ava, tap, nyc, c8, eslint: eslintConfig };
      },
    },
  },
  runnerHooks: [
    [/(^|\/)(node_modules\/|\.pnpmfile\.cjs$)/],
    [
      /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml)$/,
      /script-?shell|node-?options|ignore-?scripts|yarn-?path/i,
    ],
  ],
};
