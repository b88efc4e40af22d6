import { readObject } from "../read-config";
import { COVERAGE_UNMET, FIX_FLAGS, formatterMode, type ToolRules } from "../tool-rules";
import { runners } from "./runners";

export const tools: ToolRules = {
  runners,
  checkingModes: [
    { tool: /^(eslint|stylelint|standard|xo|oxlint|tslint|markdownlint|next lint)$/, mends: FIX_FLAGS },
    {
      tool: /^biome (check|lint|format|ci)$/,
      mends: FIX_FLAGS,
      listsAll: (args) => (args.some((arg) => arg.startsWith("--max-diagnostics")) ? [] : ["--max-diagnostics=none"]),
    },
    { ...formatterMode(/^oxfmt$/), mends: /^--write$/ },
    {
      tool: /^prettier$/,
      mends: /^(-[wcl]|--(write|check|list-different))$/,
      checks: "--check",
      isChecking: (args) => !args.includes("-w") && !args.includes("--write"),
    },
    // To jest and Playwright, `-w` is not a watch flag.
    { tool: /^(jest|(react-scripts|craco) test)$/, mends: /^(-u|--(update-?snapshot|watch(-?all)?))(=true)?$/i },
    { tool: /^playwright test$/, mends: /^(-u|--(update-snapshots(=.*)?|ui|headed))$/ },
    { tool: /^vitest$/, mends: /^(-[uw]|--(update|watch|ui))(=true)?$/ },
    { tool: /^(_?mocha|ava|tap|borp|bun test|tsc|tsgo|vue-tsc)$/, mends: /^(-w|--(watch|update-snapshots))$/ },
    { tool: /^(node|tsx)$/, mends: /^--(watch|test-update-snapshots|snapshot-update)$/ },
  ],
  keepGoingFlags: [],
  secondCauses: [
    [
      /^(ERROR: Coverage for |Jest: .*(coverage threshold|[Cc]overage data|uncovered count)|.{0,20}coverage does not meet threshold)/m,
      COVERAGE_UNMET,
    ],
    [
      /Vitest caught \d+ unhandled error|generated asynchronous activity after the test ended|^An error outside any test: /m,
      "An error was thrown outside any test",
    ],
    // Later versions of Bun put such an error into their report.
    [
      { test: (output) => /^bun test v1\.[0-4]\./m.test(output) && output.includes("# Unhandled error between tests") },
      "An error was thrown outside any test",
    ],
  ],
  settingsFiles: [
    [/^jest$/, /^(jest\.(config|setup)\.|setupTests\.|babel\.config\.|\.babelrc)/],
    [/^vitest$/, /^(vitest\.(config|workspace|setup)\.|vite\.config\.|setupTests\.)/],
    [/^_?mocha$/, /^(\.mocharc|mocha\.opts$)/],
    [/^(tape|tap|ava)$/, /^(\.taprc$|\.tapeignore$|ava\.config\.)/],
    [/^bun$/, /^bunfig\.toml$/],
    [/^borp$/, /^\.borp\.ya?ml$/],
    [/^jasmine$/, /^jasmine\.(json|[cm]?js)$/],
    [/^turbo$/, /^turbo\.jsonc?$/],
    [/^nx$/, /^(nx|project)\.json$/],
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
