import { describeRedCheck } from "@/server/core/gates/judging/known-errors";
import type { Baseline } from "@/server/core/run/plan/state";
import type { Gate, RepoSettings } from "@/server/core/settings/repo-settings";
import { listFirst } from "@/server/core/text/format";
import { serviceEnv } from "@/workers/sandbox/workspace/services";
import type { History, WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";
import type { AgentTask } from "../task";
import { bullets, paragraphs, section } from "./sections";

const MAX_RED_TESTS = 20;

function gateLine({ name, kind = "command", run, cwd, url, pages, examples = [] }: Gate): string {
  const does = {
    command: run,
    load: "the factory loads each changed module, to see that it starts",
    browser: `the factory starts the app with \`${run}\`, opens ${pages?.join(", ") ?? "it"} at ${url} and fails on any error there`,
    examples: `the factory runs ${examples.length} example commands from millwright.yml, and compares their output`,
  };
  return `Gate "${name}"${cwd ? `, in ${cwd}` : ""}: ${does[kind]}`;
}

type AlreadyRed = Partial<Pick<Baseline, "alreadyRed" | "redChecks">>;

function settingsSection(settings: RepoSettings, { alreadyRed = {}, redChecks = [] }: AlreadyRed): string {
  const { setup, prepare, gates, services, preview, limits } = settings;
  const names = services.map((each) => (typeof each === "string" ? each : each.name));
  const variables = Object.keys(serviceEnv(services));
  const lines = [
    setup && `Set-up, already run for you: ${setup}`,
    prepare && `Run on every checkout: ${prepare}`,
    ...gates.map(gateLine),
    ...Object.entries(alreadyRed).map(
      ([gate, names]) =>
        names.length > 0 &&
        `Already failing on the base, and excused, in "${gate}": ${listFirst(names, MAX_RED_TESTS)}`,
    ),
    ...redChecks.map(describeRedCheck),
    gates.length === 0 && "There are no gates yet.",
    preview && `The app starts with \`${preview.run}\`, on port ${preview.port}.`,
    names.length > 0 && `Services, already running: ${names.join(", ")}`,
    variables.length > 0 && `They set ${variables.join(", ")}.`,
    `Protected: ${["millwright.yml", "CI config", "the governance documents", ...settings.protected].join(", ")}`,
    `An issue's diff should stay under ${limits.diffLines} lines added and removed, tests and lockfiles apart. A larger one is only noted.`,
  ];
  return section("project", lines.filter(Boolean).join("\n"));
}

function whereTheChangeIs({ base, isUncommitted }: History): string | false {
  if (isUncommitted)
    return "HEAD is `base`, where your work starts, so `git status` and `git diff base` show all of that work, earlier attempts included, and `git restore -s base PATH` undoes it. The factory takes the files as you leave them. Leave nothing in a stash. After an interruption your commits and stashes are gone, and their changes are back in the files. To run or bisect an old version, `git worktree add /tmp/old REF` leaves your own files alone.";
  return (
    base !== undefined &&
    "HEAD holds the change, and `base` is what it was made on: `git diff base HEAD` shows it, and `git restore PATH` undoes your own edits."
  );
}

function workspaceSection(history: History): string {
  return section(
    "workspace",
    paragraphs(
      "You have a writable checkout at /workspace, with its dependencies. Commands have no network.",
      bullets(
        [
          !history.isUncommitted && "It is yours alone and is thrown away, so change and run whatever helps.",
          `Git has the history and tags of ${history.branch}, up to the ref \`target\`. \`git diff target\` shows all that this run has changed.`,
          whereTheChangeIs(history),
        ].filter((line) => line !== false),
      ),
    ),
  );
}

/** Says what an agent with a shell finds in its sandbox. That is not left to AGENT.md, so that users' own agents know it too. */
export function withWorkspaceNotes<Ending>(
  task: AgentTask<Ending>,
  { settings, history }: Pick<WorkspaceOptions, "settings" | "history">,
  onBase: AlreadyRed = {},
): AgentTask<Ending> {
  if (!history) return task;
  return { ...task, material: [settingsSection(settings, onBase), workspaceSection(history), ...task.material] };
}
