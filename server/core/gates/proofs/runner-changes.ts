import { type EditedFile, linesOnlyIn } from "@/server/core/changes/edited-file";
import { iniSection, readToml, tableAt } from "@/server/core/ecosystems/read-toml";
import { baseName, inFolder, isTestPath } from "@/server/core/ecosystems/test-paths";
import { asObject, type GateCommand, readObject } from "@/server/core/gates/commands/find-runners";
import type { Defect } from "@/server/core/run/findings/defect";
import type { Contract } from "@/server/core/run/plan/contract";

/** Files that decide what a tool checks, by the word in a gate's command that starts the tool. */
const TOOL_FILES: [tool: RegExp, files: RegExp][] = [
  [/^jest$/, /^(jest\.(config|setup)\.|setupTests\.|babel\.config\.|\.babelrc)/],
  [/^vitest$/, /^(vitest\.(config|workspace|setup)\.|vite\.config\.|setupTests\.)/],
  [/^_?mocha$/, /^(\.mocharc|mocha\.opts$)/],
  [/^(tape|tap|ava)$/, /^(\.taprc$|\.tapeignore$|ava\.config\.)/],
  [/^(nyc|c8)$/, /^(\.(nyc|c8)rc|nyc\.config\.)/],
  [/^playwright$/, /^playwright\.config\./],
  [/^(pytest|tox|nox)$/, /^(\.?pytest\.(ini|toml|py)|(site|user)customize\.py|noxfile\.py|.*\.pth)$/],
  [/^eslint$/, /^(\.eslint(rc|ignore)|eslint\.config\.)/],
  [/^biome$/, /^biome\.jsonc?$/],
  [/^tsc$/, /^tsconfig.*\.json$/],
  [/^ruff$/, /^\.?ruff\.toml$/],
  [/^mypy$/, /^\.?mypy\.ini$/],
  [/^make$/, /^(GNUmakefile|[Mm]akefile)$/],
];
/** Settings that share a file with others, and the tool that reads each. */
const SHARED: Record<string, (text: string | undefined) => Record<string, unknown>> = {
  "package.json": (text) => {
    const { jest, mocha, ava, tap, nyc, c8, eslintConfig } = readObject(text);
    return { jest, mocha, ava, tap, nyc, c8, eslint: eslintConfig };
  },
  "pyproject.toml": (text) => {
    const toml = readToml(text);
    const { pytest, ruff, mypy, tox } = tableAt(toml, "tool");
    const plugins = tableAt(toml, "project", "entry-points").pytest11;
    return { pytest: pytest || plugins ? [pytest, plugins] : undefined, ruff, mypy, tox };
  },
  "setup.cfg": (text) => ({ pytest: iniSection(text, "tool:pytest")?.trim(), mypy: iniSection(text, "mypy")?.trim() }),
  "tox.ini": (text) => ({ pytest: iniSection(text, "pytest")?.trim(), tox: text }),
  "Cargo.toml": (text) => ({ cargo: text?.match(/^\s*(harness|test|doctest|autotests)\s*=.*/gm) ?? undefined }),
};
const ALWAYS = /(^|\/)(node_modules\/|\.venv\/|_?pytest\/__\w+__\.py$|\.cargo\/config(\.toml)?$|\.pnpmfile\.cjs$)/;
/** Lines that reach into the runner, in files that otherwise hold ordinary fixtures, tests or settings. */
const HOOKS: [files: RegExp, line: RegExp][] = [
  [/(^|\/)conftest\.py$/, /\bdef pytest_|\bpytest_(?!asyncio)\w+\s*=|collect_ignore|\b_pytest\b|atexit|_exit\(/],
  [/_test\.go$/, /^func TestMain\(/],
  [/(^|\/)(\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml)$/, /script-?shell|node-?options|ignore-?scripts|yarn-?path/i],
];

/** Changes to how the gates judge, which the contract does not name. `commands` are the gates before and after. */
export function runnerChanges(options: { contract: Contract; files: EditedFile[]; commands: GateCommand[] }): Defect[] {
  const { contract, files, commands } = options;
  const words = commands.flatMap(({ trace }) => trace.commands.flatMap((command) => command.words));
  const tools = new Set(words.map(({ value }) => baseName(value).replace(/\.[cm]?js$/, "")));
  const started = new Set(commands.flatMap(startedFiles));
  const text = [contract.title, contract.objective, ...contract.criteria].join("\n").replace(/[`"']/g, "");

  return files.flatMap((file) => {
    const { path, before, after } = file;
    const name = baseName(path);
    const flag = (what: string, detail = linesChanged(file)): Defect => ({
      severity: "S3",
      rule: "runner-changed",
      file: path,
      summary: `The change edits ${what}, which decides what the gates check, and the signed plan does not name that.`,
      detail,
    });
    const shared = SHARED[name];
    if (shared) {
      if (before === undefined && name !== "tox.ini" && path.includes("/") && !isTestPath(path)) return [];
      const [old, now] = [shared(before), shared(after)];
      const sections = Object.keys(old)
        .filter((tool) => tools.has(tool) && JSON.stringify(old[tool]) !== JSON.stringify(now[tool]))
        .filter((tool) => !(name === "tox.ini" && contract.claims.includes(path)) && !namesSettings(text, tool))
        .map((tool) => flag(`the settings of ${tool} in ${path}`));
      if (name !== "package.json") return sections;
      const scripts = changedScripts(file, commands).filter((script) => !namesScript(text, script));
      const swapped = [...tools].filter((tool) => isSwapped(file, tool));
      return [
        ...sections,
        ...scripts.map(({ name: script, was, is }) => flag(`the \`${script}\` script in ${path}`, `- ${was}\n+ ${is}`)),
        ...swapped.map((tool) => flag(`where ${tool} is installed from`)),
      ];
    }
    const lines = [...linesOnlyIn(after, before), ...linesOnlyIn(before, after)];
    const matters =
      ALWAYS.test(path) ||
      started.has(path) ||
      TOOL_FILES.some(([tool, pattern]) => pattern.test(name) && [...tools].some((each) => tool.test(each))) ||
      HOOKS.some(([pattern, hook]) => pattern.test(path) && lines.some((line) => hook.test(line)));
    return matters && !contract.claims.some((claim) => claim.replace(/^\.\//, "") === path) ? [flag(path)] : [];
  });
}

/** Scripts that a gate runs, and files that it preloads or takes its settings from; not the files that it checks. */
function startedFiles({ trace, folder, gate }: GateCommand): string[] {
  if (gate.kind === "browser") return [];
  return trace.commands.flatMap(({ words }) => {
    const values = words.map(({ value }) => value).filter((value) => !/^\w+=/.test(value));
    const flagged = /^(-[rcp]|--(require|import|loader|config|file|setup\w*|(test-)?reporter))$/;
    const interpreted =
      /^(node|tsx|bash|sh|python[\d.]*)$/.test(values[0] ?? "") && !values.some((v) => /^(--test|--check|-m)$/.test(v));
    const script = interpreted ? values.slice(1).find((value) => !value.startsWith("-")) : values[0];
    const loaded = values.flatMap((value) => value.split("=")).filter((_, at, all) => flagged.test(all[at - 1] ?? ""));
    const isSuite = script !== undefined && isTestPath(script) && !/(^|\/)run[^/]*$|\.sh$/.test(script);
    return [...(script && !isSuite ? [script] : []), ...loaded].flatMap((value) => {
      const path = inFolder(folder, value.replace(/^\.\//, ""));
      return [path, `${path}.js`];
    });
  });
}

function changedScripts(
  { path, before, after }: EditedFile,
  commands: GateCommand[],
): { name: string; was: string; is: string }[] {
  if (before === undefined) return [];
  const [old, now] = [asObject(readObject(before).scripts), asObject(readObject(after).scripts)];
  const own = commands.filter(({ folder }) => inFolder(folder, "package.json") === path);
  // A gate that calls into other packages, as `pnpm -r test` does, runs their scripts of the same name.
  const called = commands.flatMap(({ trace }) =>
    trace.commands.flatMap(({ words }) =>
      words.some(({ value }) => /^(npm|pnpm|yarn|turbo|lerna|nx)$/.test(value)) ? words : [],
    ),
  );
  const names = [
    ...own.flatMap(({ trace }) => trace.scripts),
    ...called.flatMap(({ value }) => [value, `pre${value}`, `post${value}`]),
    ...["preinstall", "install", "postinstall", "prepare"],
  ];
  return [...new Set(names)]
    .filter((name) => old[name] !== now[name] && (name in old || /^(pre|post|install)/.test(name)))
    .map((name) => ({ name, was: String(old[name] ?? ""), is: String(now[name] ?? "") }));
}

/** Mentioning the command, as in "npm test passes", does not name a change to it. */
function namesScript(text: string, { name, is }: { name: string; is: string }): boolean {
  const padded = ` ${text.toLowerCase().replace(/\s+/g, " ")}`;
  const quoted = is.includes(" ") && is.length > 12 && text.includes(is.replace(/[`"']/g, ""));
  return quoted || [` scripts.${name}`, ` ${name} script`, ` script ${name}`].some((form) => padded.includes(form));
}

function namesSettings(text: string, tool: string): boolean {
  return new RegExp(`tool\\.${tool}|\\b${tool}s? (config|setting|option|section|marker)|configure ${tool}`, "i").test(
    text,
  );
}

/** A runner whose version is a path, an address or an alias is some other program. */
function isSwapped({ before, after }: EditedFile, tool: string): boolean {
  const sources = (text: string | undefined): string => {
    const manifest = readObject(text);
    const tables = ["dependencies", "devDependencies", "overrides", "resolutions"].map((key) => tableAt(manifest, key));
    const specs = [...tables, tableAt(manifest, "pnpm", "overrides")].map((table) => table[tool]);
    return specs.filter((spec) => typeof spec === "string" && /[:/]/.test(spec) && !spec.startsWith("catalog:")).join();
  };
  return sources(after) !== "" && sources(after) !== sources(before);
}

function linesChanged({ before, after }: EditedFile): string {
  const lines = [
    ...linesOnlyIn(before, after).map((line) => `- ${line}`),
    ...linesOnlyIn(after, before).map((line) => `+ ${line}`),
  ];
  return lines.join("\n").slice(0, 4_000);
}
