import { posix } from "node:path";
import type { ProposedSetup } from "@/server/core/ecosystems/ecosystem";
import { runIn } from "@/server/core/shell/run-in";
import { quote } from "@/server/core/text/quote";
import { ecosystemOf, scriptCalledBy, toolCall } from "./check-kinds";
import type { CiFiles } from "./ci-job";
import { servicesFor } from "./ci-services";
import { safeVariables } from "./ci-variables";
import type { CiCommand } from "./list-commands";
import { isInside, type Project, projectOf } from "./project";
import type { CiRun } from "./read-ci";
import { systemPackages } from "./system-packages";

/** The command by which CI runs a project's main suite, and its job. */
export interface MainTest {
  run: CiRun;
  test: CiCommand;
}

export interface Surroundings extends Required<Pick<ProposedSetup, "packages" | "env" | "services">> {
  /** Commands from the root, for before and after the languages' own `prepare`. */
  makeFiles: string[];
  buildAndMigrate: string[];
}

const MIGRATES =
  /^(prisma (migrate deploy|db push|generate --sql)|drizzle-kit (push|migrate)|knex migrate:latest|sequelize(-cli)? db:migrate|alembic upgrade|flask db upgrade)( |$)/;
const MIGRATING_SCRIPT = /^(\w+[:-])?(migrate|migrations?:run|db:(push|setup))(:(test|deploy|up|latest))?$/;
/** A Python application's own command for its translations, static files or generated code. */
const MAKES_ASSETS =
  /^(?!(pip|uv|poetry|pdm) )\S+( [\w-]+){0,2} (compile(messages|jsi18n|_catalog)?|collectstatic|generate|codegen)( |$)/;
const MAX_STEPS = 10;

export function mainTestOf(project: Project, projects: Project[], runs: CiRun[]): MainTest | undefined {
  for (const run of runs) {
    const test = run.commands.find(
      (each) => each.kind === "test" && !each.mayFail && projectOf(each, projects) === project,
    );
    if (test) return { run, test };
  }
  return undefined;
}

/** What CI gives a project's tests, beyond what the languages' own proposals do. */
export function surroundingsOf({ run, test }: MainTest, projects: Project[], files: CiFiles): Surroundings {
  const { services, env } = servicesFor(run, test, files);
  const proposed = ({ folder }: CiCommand): string =>
    projects.flatMap((each) => (isInside(folder, each.folder) ? [each.proposal.prepare] : [])).join("\n");
  const before = run.commands
    .slice(0, run.commands.indexOf(test))
    .filter(({ standsAlone, needsSecret, folder }) => standsAlone && !needsSecret && isRelative(folder));
  const makeFiles = before.flatMap((command) => {
    const step = /^(cp|mv|mkdir|touch)$/.test(command.words[0] ?? "") && fileStep(command, files);
    return step && !proposed(command).includes(` ${command.words.at(-1)}`) ? [runIn(command.folder, step)] : [];
  });
  const buildAndMigrate = before.flatMap((command) => {
    const call = toolCall(command.words).replace(/^(pnpm|yarn|bun)( run)? /, "");
    const script = ecosystemOf(command.words) === "node" ? (scriptCalledBy(command.words) ?? "") : "";
    const isProposed = proposed(command).includes(
      script ? ` ${script}` : call.split(" ", call.includes("--sql") ? 3 : 2).join(" "),
    );
    const project = projectOf(command, projects);
    if (!project || isProposed) return [];
    // A back end in another language embeds or serves what its front end builds.
    if (/^build(:\w+)?$/.test(script) && (ecosystemOf(test.words) ?? "node") !== "node")
      return [runIn(command.folder, command.text)];
    // These may need a network or a tool that the tests do not. If the tests do need them, they will say so.
    return MIGRATES.test(call) ||
      MIGRATING_SCRIPT.test(script) ||
      (project.ecosystem === "python" && MAKES_ASSETS.test(call))
      ? [runIn(command.folder, `{ ${command.text} || true; }`)]
      : [];
  });
  return {
    services,
    packages: systemPackages(run),
    env: safeVariables(env),
    makeFiles: makeFiles.slice(0, MAX_STEPS),
    buildAndMigrate: buildAndMigrate.slice(0, MAX_STEPS),
  };
}

/** A step that adds a file or folder which the commit lacks, such as `.env` from its example. */
function fileStep({ words: [program, ...args], folder }: CiCommand, { paths }: CiFiles): string | null {
  const names = args.filter((arg) => !arg.startsWith("-"));
  const isTracked = (name = ""): boolean => paths.includes(posix.join(folder, name));
  const hasFolder = (name = ""): boolean => {
    const parent = posix.dirname(posix.join(folder, name));
    return parent === "." || paths.some((path) => path.startsWith(`${parent}/`));
  };
  if (
    names.length === 0 ||
    !names.every((name) => isRelative(posix.join(folder, name)) && isRelative(name.replace(/^(\.\.\/)+/, "")))
  )
    return null;
  const words = names.map(quote).join(" ");
  if (program === "mkdir")
    return names.some((name) => /build|cover|report|result|artifact|^bin$/.test(name)) ? null : `mkdir -p ${words}`;
  if (program === "touch") return names.every(hasFolder) ? `touch ${words}` : null;
  const [from, to] = names;
  return names.length === 2 && isTracked(from) && !isTracked(to) && hasFolder(to) ? `cp ${words}` : null;
}

function isRelative(path: string): boolean {
  return !/^[/~]|^\.\.|[$*?{]|(^|\/)\.git(\/|$)/.test(path);
}
