import type { RunnerName } from "@/server/core/ecosystems/runners";
import { programOf, removal, type Word, type WordEdit } from "@/server/core/shell/words";

const FIXES = /^--(fix|fix-only|write|apply|apply-unsafe|unsafe)$/;

/** By the words that start a tool: the flags that make it mend what it finds, and those that make it only check. */
const CHECKING_MODES: [tool: RegExp, mends: RegExp, checks?: string][] = [
  // The flags outweigh `fix = true` in ruff's settings.
  [/^ruff check$/, /^--(no-)?fix(-only)?$/, "--no-fix --no-fix-only"],
  [/^(ruff format|cargo fmt|black|isort)$/, /^--check(-only)?$/, "--check"],
  [/^(eslint|stylelint|standard|xo|oxlint|tslint|markdownlint|next lint|golangci-lint run)$/, FIXES],
  [/^biome (check|lint|format)$/, FIXES],
  [/^prettier$/, /^(-[wcl]|--(write|check|list-different))$/, "--check"],
  [/^(jest|vitest)$/, /^(-u|--update(-?snapshot)?)(=true)?$/i],
  [/^(node|tsx|pytest)$/, /^--(test-update-snapshots|snapshot-update)$/],
];
const LAUNCHER = /^(npx|npm|pnpm|yarn|exec|run|uvx?|poetry|pdm|python[\d.]*|cross-env|env|c8|nyc|-.*|\w+=.*)$/;

/** The edits that keep a known linter, formatter or runner from rewriting what it checks. */
export function checkingMode(words: Word[]): WordEdit[] {
  const at = words.findIndex((word) => !LAUNCHER.test(programOf(word)));
  for (const length of [2, 1]) {
    const named = words.slice(at, at + length);
    const [, mends, checks] = CHECKING_MODES.find(([tool]) => tool.test(named.map(programOf).join(" "))) ?? [];
    const head = named.at(-1);
    if (!mends || !head) continue;
    const rest = words.slice(at + length);
    const flags = rest.filter(({ value }) => mends.test(value));
    const has = (flag: RegExp): boolean => rest.some(({ value }) => flag.test(value));
    // Prettier writes only when it is told to.
    const isChecking =
      programOf(head) === "prettier" ? !has(/^(-w|--write)$/) : checks === "--check" && has(/^(-c|--(check|diff).*)$/);
    if (isChecking) return [];
    return [...flags.map(removal), ...(checks ? [{ word: head, text: `${head.raw} ${checks}` }] : [])];
  }
  return [];
}

const STOPS_EARLY = /^--?(bail|fail-?fast|exitfirst|maxfail|max-failures|stop-on-(failure|error|defect))(=.*)?$/;

/** These outweigh a runner's own settings file. */
const RUNS_ALL: Partial<Record<RunnerName, string>> = {
  jest: "--bail=0",
  vitest: "--bail=0",
  mocha: "--no-bail",
  pytest: "--maxfail=0",
  cargo: "--no-fail-fast",
};
/** Build tools that leave out the modules or tasks after the first with a red test. */
const BUILDS_ALL: [tool: RegExp, flag: string][] = [
  [/^mvnw?$/, "-Dmaven.test.failure.ignore=true"],
  [/^gradlew?$/, "--continue"],
];

/** Whether a package.json asks for a vitest from before 0.31, which cannot stop early and refuses `--bail`. */
export function hasEarlyVitest(manifest: string | null): boolean {
  return /"vitest"\s*:\s*"[~^]?0\.([12]?\d|30)\b/.test(manifest ?? "");
}

/** The edits that keep a runner from stopping at its first failure. `head` is the last word before its arguments. */
export function runAllMode(words: Word[], { runner, head }: { runner?: RunnerName; head: Word }): WordEdit[] {
  const args = words.slice(words.indexOf(head) + 1);
  const stops = (word?: Word): boolean =>
    STOPS_EARLY.test(word?.value ?? "") || (word?.value === "-b" && (runner === "jest" || runner === "mocha"));
  // vitest checks no coverage threshold while a test is red, unless it is told to. It then refuses a bare `--coverage`.
  const mayMeasure =
    runner === "vitest" && !args.some(({ value }) => /^(--no-coverage|--coverage=.*|false)$/.test(value));
  const dropped = args.filter(
    (word, at) =>
      stops(word) || (/^\d+$/.test(word.value) && stops(args[at - 1])) || (mayMeasure && word.value === "--coverage"),
  );
  const added = [
    runner ? RUNS_ALL[runner] : BUILDS_ALL.find(([tool]) => tool.test(programOf(head)))?.[1],
    mayMeasure && "--coverage.reportOnFailure=true",
    dropped.some(({ value }) => value === "--coverage") && "--coverage.enabled=true",
  ].filter((flag) => flag && !args.some((word) => word.value === flag && !dropped.includes(word)));
  // To pytest the last flag counts, and `-x` can hide in `-xvs`.
  const goesLast = runner === "pytest" && !args.some(({ value }) => value === "--");
  const word = goesLast ? (args.findLast((each) => !dropped.includes(each)) ?? head) : head;
  return [...dropped.map(removal), ...(added.length > 0 ? [{ word, text: [word.raw, ...added].join(" ") }] : [])];
}
