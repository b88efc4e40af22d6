import { baseName } from "@/server/core/ecosystems/paths";

export type CheckKind = "test" | "lint" | "format" | "types" | "spelling";

/** What only finds a program and starts it. */
const LAUNCHER =
  /^(((uv|poetry|pdm|pipenv|hatch|rye|pipx|uv tool) run|uvx)( (--(with|group|extra|python|only-group|package|project|spec|from) \S+|-p \S+|-\S+))*|(npx|bunx|xvfb-run|cross-env|c8|nyc|(pnpm|yarn|npm|bundle) (exec|dlx)|go (tool|run))( -\S+)*|(python[\d.]*|coverage run)( -[^m ]\S*)*( -m)?|(ba)?sh( -\w+)?|\w+=\S*) /;
const RUNS_SCRIPT =
  /^(?:npm|pnpm|yarn|bun|turbo|nx|composer|make|just|task|deno(?= task))(?: (?:(?:--(?:filter|prefix|cwd|dir|workspace)|-[CF]) \S+|-\S+))*(?: run(?:-script|-many)?| task| affected)?(?: -\S+)* ([^\s-]\S*)/;
const ONLY_PREPARES = / (--version|--help|--notest|--no-run|-DskipTests\S*|-Dmaven\.test\.skip\S*)( |$)/;

const TOOLS: [CheckKind, RegExp][] = [
  [
    "test",
    /^(pytest|py\.test|unittest|tox|nox|nose2|jest|vitest|mocha|ava|tap|tape|ctest|rspec|phpunit|bats|gotestsum|ginkgo|go-acc|runtests\.py|(playwright|go|bun|deno|dotnet|mix|swift|meson|bazel|hatch|manage\.py|django|django-admin|rake|rails|zig build) test|cypress run|node( \S+)* --test|cargo( \+\S+)?( hack| miri)? (test|nextest|llvm-cov|tarpaulin)|(mvnw?|gradlew?)( \S+)* (test|verify|check|build|package|install))( |$)/,
  ],
  [
    "format",
    /^(prettier|black|isort|gofmt|gofumpt|goimports|dprint|clang-format|shfmt|oxfmt|(ruff|biome) format|(cargo( \+\S+)?|go|deno|taplo) fmt)( |$)/,
  ],
  ["types", /^(tsc|vue-tsc|svelte-check|mypy|pyright|basedpyright|stubtest|(ty|pyrefly) check)( |$)/],
  ["spelling", /^(codespell|typos|cspell|misspell)( |$)/],
  [
    "lint",
    /^(eslint|oxlint|jshint|stylelint|xo|standard|biome|knip|publint|markdownlint(-cli2?)?|ruff|flake8|pylint|pyflakes|pycodestyle|pydocstyle|bandit|yamllint|djlint|pre-commit run|prek run|golangci-lint|staticcheck|revive|go vet|(next|deno) lint|cargo( \+\S+)? clippy|shellcheck|actionlint|zizmor|hadolint|rubocop|clang-tidy|cppcheck)( |$)/,
  ],
];
const SCRIPTS: [CheckKind, RegExp][] = [
  ["types", /(^|[:_-])(type-?checks?|check-?types|types?|typing|tsc|mypy|pyright)($|[:_-])/],
  ["format", /format|prettier|(^|[:_-])fmt($|[:_-])/],
  ["spelling", /spell/],
  ["lint", /lint|(^|[:_-])(knip|style|vet)($|[:_-])/],
  ["test", /(^|[:_-])((unit|run)?tests?|specs?|unit|e2e|cov(erage)?|vitest|jest)($|[:_-])|^t$/],
  ["lint", /(^|[:_-])check($|[:_-])/],
];
const ECOSYSTEM_OF: [string, RegExp][] = [
  ["node", /^(npm|pnpm|yarn|bunx?|npx|node|turbo|nx|jest|vitest|mocha|ava|eslint|prettier|tsc)$/],
  [
    "python",
    /^(python[\d.]*|uvx?|poetry|pdm|pipenv|hatch|pipx|py\.?test|tox|nox|coverage|django-admin|.*\.py|ruff|black|isort|flake8|pylint|mypy|pyright|codespell)$/,
  ],
  ["go", /^(go|gofmt|gotestsum|ginkgo|go-acc)$/],
  ["rust", /^cargo$/],
  ["jvm", /^(mvnw?|gradlew?)$/],
  ["native", /^(cmake|ctest)$/],
];

/** A command's words from the tool on, as one line: `ruff check .` for `uv run ruff check .`. */
export function toolCall(words: string[]): string {
  let call = words.slice(0, 40).join(" ");
  for (let last = ""; call !== last; ) {
    last = call;
    call = call.replace(/^[^\s=]+(?= |$)/, (path) => baseName(path).replace(/(?<=.)@.*/, "")).replace(LAUNCHER, "");
  }
  return call;
}

/** The name of the package script or recipe that a command calls. */
export function scriptCalledBy(words: string[]): string | undefined {
  return RUNS_SCRIPT.exec(toolCall(words))?.[1];
}

/** As `toolCall`, also where a package manager starts the tool as it would a script. Null for an unknown tool. */
export function checkingTool(words: string[]): { kind: CheckKind; name: string; args: string[] } | null {
  const whole = toolCall(words);
  const script = /^(pnpm|yarn|bun(?! test\b)) /.test(whole) && scriptCalledBy(words);
  const call = script ? whole.slice(whole.indexOf(` ${script}`) + 1) : whole;
  const [kind] = TOOLS.find(([, tool]) => tool.test(call)) ?? [];
  if (!kind || ONLY_PREPARES.test(call)) return null;
  const [program = "", ...rest] = call.split(" ").filter((word) => !word.startsWith("+"));
  const hasVerb = /^(go|cargo|ruff|biome|bun|deno|next|playwright|manage\.py)$/.test(program);
  return { kind, name: hasVerb ? `${program} ${rest[0]}` : program, args: rest.slice(hasVerb ? 1 : 0) };
}

/** What a command checks, going by its tool or by the name of the script that it calls. */
export function checkKindOf(words: string[]): CheckKind | null {
  if (ONLY_PREPARES.test(` ${words.join(" ")}`)) return null;
  const file = /^([\w-]+)\.(ba)?sh( |$)/.exec(toolCall(words))?.[1] ?? /scripts?\/([\w-]+)$/.exec(words[0] ?? "")?.[1];
  const script = scriptCalledBy(words) ?? file ?? "";
  const isOtherWork = /(^|[:_-])(build|install|setup|prepare|gen(erate)?|clean|upload|report)($|[:_-])/.test(script);
  const byName = isOtherWork ? undefined : SCRIPTS.find(([, name]) => name.test(script))?.[0];
  return checkingTool(words)?.kind ?? byName ?? null;
}

/** The name of the ecosystem whose tool a command starts, if that can be told. */
export function ecosystemOf([program = ""]: string[]): string | undefined {
  return ECOSYSTEM_OF.find(([, programs]) => programs.test(baseName(program)))?.[0];
}
