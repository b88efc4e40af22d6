import { baseName } from "@/server/core/ecosystems/paths";

export type CheckKind = "test" | "lint" | "format" | "types" | "spelling";

/** What only finds a program and starts it. */
const LAUNCHER =
  /^((uv|poetry|pdm|pipenv|hatch|rye|pipx) run( (--(with|group|extra|python|only-group|package|project|spec) \S+|-p \S+|-\S+))*|(npx|bunx|uvx|xvfb-run|(pnpm|yarn|npm|bundle) (exec|dlx)|go (tool|run))( -\S+)*|(python[\d.]*|coverage run)( -[^m ]\S*)*( -m)?) /;
const RUNS_SCRIPT =
  /^(?:npm|pnpm|yarn|bun|turbo|nx|deno|composer|make|just|task)(?: (?:(?:--(?:filter|prefix|cwd|dir|workspace)|-[CF]) \S+|-\S+))*(?: run(?:-script|-many)?| task| affected)?(?: -\S+)* (\S+)/;

const TOOLS: [CheckKind, RegExp][] = [
  [
    "test",
    /^(pytest|py\.test|unittest|tox|nox|nose2|jest|vitest|mocha|ava|tap|ctest|rspec|phpunit|gotestsum|ginkgo|runtests\.py|(playwright|go|dotnet|mix|swift|meson|bazel|hatch|manage\.py|django|django-admin|rake|rails) test|cypress run|node( \S+)* --test|cargo( \+\S+)?( hack| miri)? (test|nextest|llvm-cov|tarpaulin)|(mvnw?|gradlew?)( \S+)* (test|verify|check|build|package|install))( |$)/,
  ],
  [
    "format",
    /^(prettier|black|isort|gofmt|gofumpt|goimports|dprint|clang-format|shfmt|oxfmt|(ruff|biome) format|(cargo( \+\S+)?|go|deno|taplo) fmt)( |$)/,
  ],
  ["types", /^(tsc|vue-tsc|svelte-check|mypy|pyright|basedpyright|(ty|pyrefly) check)( |$)/],
  ["spelling", /^(codespell|typos|cspell|misspell)( |$)/],
  [
    "lint",
    /^(eslint|oxlint|stylelint|xo|standard|biome|knip|publint|markdownlint(-cli2?)?|ruff|flake8|pylint|pyflakes|pycodestyle|pydocstyle|bandit|yamllint|djlint|pre-commit run|prek run|golangci-lint|staticcheck|revive|go vet|cargo( \+\S+)? clippy|shellcheck|actionlint|zizmor|hadolint|rubocop|clang-tidy|cppcheck)( |$)/,
  ],
];
const SCRIPTS: [CheckKind, RegExp][] = [
  ["types", /(^|[:_-])(type-?checks?|check-?types|types?|typing|tsc|mypy|pyright)($|[:_-])/],
  ["format", /format|prettier|(^|[:_-])fmt($|[:_-])/],
  ["spelling", /spell/],
  ["lint", /lint|(^|[:_-])(knip|style)($|[:_-])/],
  ["test", /(^|[:_-])(tests?|specs?|unit|e2e|cov(erage)?|vitest|jest)($|[:_-])|^t$/],
  ["lint", /(^|[:_-])check($|[:_-])/],
];

/** A command's words from the tool on, as one line: `ruff check .` for `uv run ruff check .`. */
export function toolCall(words: string[]): string {
  let call = words.slice(0, 100).join(" ");
  for (let last = ""; call !== last; ) {
    last = call;
    call = call.replace(/^\S+/, (path) => baseName(path).replace(/(?<=.)@.*/, "")).replace(LAUNCHER, "");
  }
  return call;
}

/** The name of the package script or recipe that a command calls. */
export function scriptCalledBy(words: string[]): string | undefined {
  return RUNS_SCRIPT.exec(toolCall(words))?.[1];
}

/** What a command checks, going by its tool or by the name of the script that it calls. */
export function checkKindOf(words: string[]): CheckKind | null {
  const call = toolCall(words);
  if (/ (--version|--help|-DskipTests\S*)( |$)/.test(call)) return null;
  const script = scriptCalledBy(words);
  const [kind = null] =
    (script ? SCRIPTS.find(([, name]) => name.test(script)) : TOOLS.find(([, tool]) => tool.test(call))) ?? [];
  return (
    kind ??
    (script ? (TOOLS.find(([, tool]) => tool.test(call.slice(call.indexOf(` ${script}`) + 1)))?.[0] ?? null) : null)
  );
}
