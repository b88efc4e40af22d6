import { packageScripts } from "@/server/core/ecosystems";
import { inFolder } from "@/server/core/ecosystems/paths";
import { commandsOfTask } from "@/server/core/ecosystems/python/tasks";
import { findRunners } from "@/server/core/gates/commands/find-runners";
import type { Gate } from "@/server/core/settings/repo-settings";
import { valuesOf } from "@/server/core/shell/words";
import { shorten } from "@/server/core/text/format";
import { quote } from "@/server/core/text/quote";
import { type CheckKind, checkingTool, checkKindOf, ecosystemOf, scriptCalledBy } from "./check-kinds";
import { type CiFiles, SECRET_VALUE, UNKNOWN_VALUE } from "./ci-job";
import { type CiCommand, commandLister } from "./list-commands";
import { PRE_COMMIT_FILE, readHooks } from "./pre-commit";
import { isInside, type Project, projectOf } from "./project";
import { type CiRun, stepOf } from "./read-ci";
import { openRecipes } from "./recipes";
import type { MainTest } from "./test-surroundings";
import type { UngatedCheck } from "./ungated-check";

interface Check {
  workflow: string;
  job: string;
  /** As it is shown. */
  title: string;
  command: CiCommand;
  kind: CheckKind;
  /** An action or a hook whose tool comes with it, and so is not the project's. */
  isBundled?: boolean;
  requirement?: string | null;
}

/** One tool that a command comes down to. */
interface Use {
  tool: string;
  folder: string;
}

const ACTIONS: [RegExp, string][] = [
  [/golangci-lint-action$/, "golangci-lint run"],
  [/staticcheck-action$/, "staticcheck ./..."],
  [/\/ruff-action$/, "ruff check ."],
  [/^psf\/black$/, "black --check ."],
  [/\/typos$/, "typos"],
  [/codespell/, "codespell"],
  [/cspell-action$/, "cspell ."],
  [/clippy-(check|action)$/, "cargo clippy"],
  [/rustfmt$/, "cargo fmt --check"],
  [/shellcheck$/, "shellcheck"],
  [/actionlint$/, "actionlint"],
  [/zizmor-action$/, "zizmor ."],
  [/hadolint-action$/, "hadolint"],
  [/markdownlint[\w-]*$/, "markdownlint ."],
  [/^cypress-io\/github-action$/, "cypress run"],
];
/** So many leave room for the gates that a plan adds. */
const MAX_GATES_WITH_CHECKS = 30;
const NOT_IN_COMMIT = "It runs on files that CI fetches or builds.";
/** The hooks are looked at one by one, so a command that runs them all is no further check. */
const HOOKS = "hooks";
const MAX_CHECKS = 300;
const MAX_LISTED = 50;

/** Gates for those of CI's checks that `gates` do not cover and set-up can serve, and the checks that are left. */
export function gateChecks(options: {
  files: CiFiles;
  runs: CiRun[];
  projects: Project[];
  mainTests: Map<Project, MainTest>;
  gates: Gate[];
  /** What millwright.yml leaves to the proposal. */
  mayAdd: { gates: boolean; setup: boolean };
}): { gates: Gate[]; setup: string[]; ungated: UngatedCheck[] } {
  const { files, runs, projects, mainTests, mayAdd } = options;
  const commandsOf = commandLister(files, openRecipes(files));
  const inGates = options.gates.flatMap(({ run = "", cwd = "" }) => commandsOf([stepOf(run, cwd)]));
  // A root's script that only calls its packages' scripts is known by their name.
  const gated = inGates.flatMap((each) => [...usesOf(each, files), ...(each.kind === "test" ? [] : useByName(each))]);
  // A project's test gate runs the same suite as CI's main command, though often in other words.
  for (const [project, { test }] of mainTests) {
    const hasGate = inGates.some((each) => each.kind === "test" && projectOf(each, projects) === project);
    if (hasGate)
      gated.push(
        ...usesOf(test, files)
          .filter(({ tool }) => tool.startsWith("test"))
          .slice(0, 1),
      );
  }
  const isGated = ({ tool, folder }: Use): boolean =>
    tool === HOOKS ||
    gated.some(
      (each) =>
        each.tool === tool &&
        (each.folder === folder ||
          (folder === "" && !tool.startsWith("test")) ||
          (!/^(test|node)/.test(tool) && isInside(folder, each.folder))),
    );

  const isCovered = (uses: Use[]): boolean => uses.length > 0 && uses.every(isGated);

  const python = projects.find(({ ecosystem }) => ecosystem === "python");
  const gates: Gate[] = [];
  const requirements = new Set<string>();
  const left: { check: Check; uses: Use[]; reason: string }[] = [];
  for (const check of listChecks(runs, files, commandsOf)) {
    const uses = usesOf(check.command, files);
    const project = projectOf(check.command, projects);
    const isInstallable = Boolean(check.requirement && python) && mayAdd.setup;
    if (isCovered(uses) || (check.workflow === PRE_COMMIT_FILE && gated.some(({ tool }) => tool === HOOKS))) continue;
    const all = [...options.gates, ...gates];
    const reason =
      whyNot(check, files) ??
      (!mayAdd.gates ? "millwright.yml declares the gates, and none is known to run it." : null) ??
      (check.kind === "test" ? "It runs other tests or tools than the gates do, or runs them in another way." : null) ??
      (!isInstallable && !(project && isProvided(check, project, files))
        ? `Set-up ${checkingTool(check.command.words) ? "does not install its tool" : "may not install what it needs"}.`
        : null) ??
      (all.length >= MAX_GATES_WITH_CHECKS ? "There are too many gates already." : null);
    if (reason === null) {
      const { folder } = check.command;
      const gate = { name: nameFor(check, all), run: checkingCommand(check.command), ...(folder && { cwd: folder }) };
      gates.push(gate);
      gated.push(...uses);
      if (isInstallable) requirements.add(check.requirement as string);
    } else if (check.workflow) left.push({ check, uses, reason });
  }
  // Without its tool a gate is dropped on the base, which is better than a set-up that fails.
  const pip = /\buv /.test(python?.proposal.setup ?? "") ? "uv pip" : "pip";
  const setup = [...requirements].map((each) => `(${pip} install ${each} || true)`);
  const unread = new Map(
    runs.flatMap(({ workflow, name, unread }) =>
      unread
        ? [
            [
              unread.source,
              { workflow, job: shorten(name, 100), command: shorten(unread.source, 200), reason: unread.reason },
            ],
          ]
        : [],
    ),
  );
  const ungated = [...eachOnce(left.filter(({ uses }) => !isCovered(uses))), ...unread.values()];
  return { gates, setup, ungated: ungated.slice(0, MAX_LISTED) };
}

/** A matrix repeats a check with other flags or folders, and a project has many small hooks. */
function eachOnce(left: { check: Check; uses: Use[]; reason: string }[]): UngatedCheck[] {
  const listed = new Map<string, UngatedCheck>();
  for (const {
    check: { workflow, job, title },
    uses,
    reason,
  } of left) {
    const command = shorten(
      title.replaceAll(UNKNOWN_VALUE, "…").replaceAll(SECRET_VALUE, "…").replaceAll("`", "'"),
      200,
    );
    const isHook = workflow === PRE_COMMIT_FILE;
    const key =
      isHook || reason === NOT_IN_COMMIT ? `${job} ${reason}` : JSON.stringify(uses.length > 0 ? uses : command);
    const earlier = listed.get(key);
    if (earlier && isHook) earlier.command = shorten(`${earlier.command}, ${command}`, 400);
    if (!earlier) listed.set(key, { workflow, job: shorten(job, 100), command, reason });
  }
  return [...listed.values()];
}

function listChecks(runs: CiRun[], files: CiFiles, commandsOf: ReturnType<typeof commandLister>): Check[] {
  const inJobs = runs
    .filter(({ name }) => !/auto-?fix/i.test(name))
    .flatMap(({ workflow, name: job, commands, steps }): Check[] => {
      const own = commands.flatMap((command) => {
        const { kind, text, folder, via } = command;
        const title = `${folder ? `cd ${folder} && ` : ""}${/\$/.test(text) && via?.standsAlone && via.folder === folder ? via.text : text}`;
        return kind && !command.mayFail ? [{ workflow, job, title, command, kind }] : [];
      });
      const byAction = steps.flatMap(({ action, folder, mayFail }) => {
        const run = ACTIONS.find(([name]) => name.test(action?.name ?? ""))?.[1];
        const [command] = run && !mayFail ? commandsOf([stepOf(run, folder)]) : [];
        return command?.kind ? [{ workflow, job, title: action?.name ?? "", command, kind: command.kind }] : [];
      });
      return [...own, ...byAction];
    });
  const hooks = readHooks(files).flatMap(({ id, run, canBeGate, requirement }): Check[] => {
    const all = commandsOf([stepOf(run, "")]);
    const checks = all.filter(({ kind }) => kind);
    const isBundled = !canBeGate || checks.length !== 1;
    const [command] = checks.length === 1 ? checks : all;
    const hook = { workflow: PRE_COMMIT_FILE, job: "hooks", title: id, requirement, isBundled };
    return command ? [{ ...hook, command, kind: command.kind ?? "lint" }] : [];
  });
  const distinct = new Map(
    [...inJobs, ...hooks].reverse().map((check) => [`${check.title} ${check.command.text}`, check]),
  );
  const firsts = new Set(distinct.values());
  return [...inJobs, ...hooks].filter((check) => firsts.has(check)).slice(0, MAX_CHECKS);
}

/** The checking tools that a command starts, through package scripts too. A test runner counts with the paths that it gets. */
function usesOf(command: CiCommand, files: CiFiles): Use[] {
  const { text, words, folder } = command;
  const manifest = files.read(inFolder(folder, packageScripts.MANIFEST)) ?? null;
  const read = (path: string): string | undefined => files.read(inFolder(folder, path));
  const inTask = ecosystemOf(words) === "python" ? commandsOfTask(text, { paths: [], read }) : null;
  const { commands } = findRunners({ name: "", run: inTask?.join("\n") ?? text }, manifest).trace;
  const tools = commands.flatMap((each) => {
    const inner = valuesOf(each.words);
    const found = checkingTool(inner);
    const script = checkKindOf(inner) && !found ? scriptCalledBy(inner) : undefined;
    if (/^(pre-commit|prek)$/.test(found?.name ?? "")) return [HOOKS];
    if (script) return [`${checkKindOf(inner)} ${script}`];
    if (found?.kind !== "test") return found ? [`${ecosystemOf(words) === "node" ? "node " : ""}${found.name}`] : [];
    const isValue = (at: number): boolean =>
      /^-[^=]*$/.test(found.args[at - 1] ?? "") &&
      !/^(-[cems]|-tags|--(project|config))$/.test(found.args[at - 1] ?? "");
    const scopes = found.args.filter(
      (arg, at) =>
        !isValue(at) &&
        !/^-(?!tags=)|^(\.|\.\/\.\.\.|run|tests?\/?|py[\d.]*t?|pypy.*|(tests?-)?3\.\d+t?)$|\$/.test(arg),
    );
    return [["test", found.name, ...scopes].join(" ")];
  });
  return tools.length > 0 ? tools.map((tool) => ({ tool, folder })) : useByName(command);
}

function useByName({ kind, words, folder }: CiCommand): Use[] {
  return kind ? [{ tool: `${kind} ${scriptCalledBy(words) ?? words.join(" ")}`, folder }] : [];
}

/** Why a check cannot be a gate in any project. */
function whyNot({ command, isBundled }: Check, files: CiFiles): string | null {
  const { words, folder, text } = command;
  if (command.needsSecret) return "It needs a secret.";
  if (isBundled) return "These hooks need pre-commit, which cannot clone their repositories in the sandbox.";
  if (folder !== "" && !files.paths.some((path) => path.startsWith(`${folder}/`))) return NOT_IN_COMMIT;
  if (/playwright|cypress|e2e/i.test(text)) return "It needs a browser or a running app.";
  if (command.kind === "test") return null;
  if (!command.standsAlone) return "It depends on values or conditions that only CI has.";
  return /fix|write/.test(scriptCalledBy(words) ?? "") ? "It rewrites files." : null;
}

function isProvided(
  { command: { words, folder } }: Check,
  { ecosystem, proposal, folder: home }: Project,
  files: CiFiles,
): boolean {
  const tool = checkingTool(words)?.name ?? "";
  const [program = ""] = tool.split(" ");
  if (ecosystem === "go") return /^(gofmt|go vet)$/.test(tool);
  if (ecosystem === "rust")
    return /^cargo (fmt|clippy)$/.test(tool) && !words.some((word) => /^(\+|--(manifest-path|target)$)/.test(word));
  if (ecosystem === "node" && ecosystemOf(words) === "node") {
    const manifest = files.read(inFolder(folder, packageScripts.MANIFEST));
    const hasScript = Object.hasOwn(packageScripts.scriptsOf(manifest), scriptCalledBy(words) ?? "");
    const dependency = { tsc: "typescript", biome: "@biomejs/biome" }[program] ?? program;
    const isSameManager = words[0] === "npx" || words[0] === "npm" || (proposal.setup ?? "").includes(words[0] ?? "");
    return isSameManager && (hasScript || (program !== "" && (manifest ?? "").includes(`"${dependency}"`)));
  }
  if (ecosystem !== "python" || program === "") return false;
  const lists = (proposal.setup?.match(/[\w./-]+\.txt\b/g) ?? []).map((path) => files.read(inFolder(home, path)));
  // A group or an extra may bring it. If none does, the gate is dropped on the base.
  const declared = /--group|--extra|\.\[|uv sync|poetry|pdm/.test(proposal.setup ?? "")
    ? files.read(inFolder(home, "pyproject.toml"))
    : "";
  return new RegExp(`(^|[\\s"'])${program.replace(/\W/g, ".")}($|[\\s"'=<>~[])`, "m").test(
    [proposal.setup, ...lists, declared].join("\n"),
  );
}

function checkingCommand({ text, words }: CiCommand): string {
  // gofmt exits with 0 whatever it finds.
  if (words[0] === "gofmt") return "! gofmt -l . | grep -v ^vendor/";
  // These would fetch the tool, and set-up has already put it on the path.
  const tool = checkingTool(words);
  const start = ecosystemOf(words) === "python" && tool ? words.indexOf(tool.name.split(" ")[0] as string) : 0;
  return start > 0 ? words.slice(start).map(quote).join(" ") : text;
}

function nameFor({ kind, command: { words, folder } }: Check, gates: Gate[]): string {
  const detail = (scriptCalledBy(words) ?? checkingTool(words)?.name ?? "ci")
    .replace(`${kind}:`, "")
    .replace(/^(cargo|go) /, "")
    .replace(" ", "-");
  const names = [[kind], [kind, detail === kind ? "ci" : detail], [kind, detail, gates.length]].map((parts) =>
    [...parts, ...(folder ? [folder] : [])].join(":").slice(0, 100),
  );
  return names.find((name) => !gates.some((gate) => gate.name === name)) ?? `${kind}:${gates.length}`;
}
