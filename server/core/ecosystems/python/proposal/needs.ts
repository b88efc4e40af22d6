import { posix } from "node:path";
import { nameOf } from "../manifest";
import { callOf, flagValues, type Step } from "../tasks/task";

/** What the project installs for a command. Among extras and groups, `*` stands for all. */
export interface Needs {
  extras: string[];
  groups: string[];
  files: string[];
  constraints: string[];
  /** Other projects in the repository. */
  folders: string[];
  requirements: string[];
}

const TAKES_VALUE =
  /^(-[cfiprt]|--(requirements?|constraints?|group|extra|python.*|.*index.*|.*-binary|resolution|upgrade-strategy|target|timeout|config-settings|find-links))$/;
/** These install, build or publish, which the gates do not do. */
const NO_DEPENDENCY =
  /^(pip|pipx|uv|tox(-.*)?|nox(-.*)?|poetry(-.*)?|pdm|pipenv|hatch|flit|virtualenv|build|twine|codecov|(python-)?coveralls|pre-commit(-.*)?|prek|pytest-github-.*)$/;

export function mergeNeeds(all: Partial<Needs>[]): Needs {
  const of = (key: keyof Needs): string[] => [...new Set(all.flatMap((needs) => needs[key] ?? []))];
  return {
    extras: of("extras"),
    groups: of("groups"),
    files: of("files"),
    constraints: of("constraints"),
    folders: of("folders"),
    requirements: of("requirements"),
  };
}

/** What a step installs, as a call of pip, uv, Poetry or PDM. `uv run` installs too. */
export function needsOf(step: Step): Partial<Needs> {
  const [, action, ...args] = callOf(step, /^pip3?$/) ?? [];
  if (action === "install" || action === "sync") return needsOfPip(args);
  const [manager, verb = "", ...rest] = callOf(step, /^(uv|poetry|pdm)$/) ?? [];
  if (!/^(sync|install)$/.test(verb) && !(manager === "uv" && verb === "run")) return {};
  const end = verb === "run" ? rest.findIndex((arg, at) => !arg.startsWith("-") && !rest[at - 1]?.startsWith("-")) : -1;
  const flags = end < 0 ? rest : rest.slice(0, end);
  const all = (flag: string): string[] => (flags.includes(flag) ? ["*"] : []);
  if (manager === "pdm") {
    // PDM calls an extra a group too.
    const values = flagValues(
      flags.map((flag) => flag.replace(/^-[dv]+G/, "-G")),
      /^(-G|--group|--with)$/,
    );
    const names = values.map((name) => (name === ":all" ? "*" : name));
    return { extras: names, groups: names };
  }
  const forDevelopment =
    manager === "uv" && !flags.some((flag) => /^--(no-dev|no-default-groups|only-group)/.test(flag));
  const withs = flagValues(flags, /^--with$/);
  return {
    extras: [...flagValues(flags, /^(-E|--extras?)$/), ...all("--all-extras")],
    groups: [
      ...flagValues(flags, /^--(only|(only-)?group)$/),
      ...all("--all-groups"),
      ...(forDevelopment ? ["dev"] : []),
      ...(manager === "uv" ? [] : withs),
    ],
    requirements: manager === "uv" ? withs.filter(isWanted) : [],
  };
}

function needsOfPip(args: string[]): Partial<Needs> {
  const positional = args
    .map((arg) => arg.replace(/^(-e|--editable=)(?=\.)/, ""))
    .filter((arg, at) => !arg.startsWith("-") && !TAKES_VALUE.test(args[at - 1] ?? ""));
  const local = positional.flatMap((arg) => /^(\.[\w./-]*|[\w.-]+\/[\w./-]*)(?:\[(.*)\])?$/.exec(arg)?.[0] ?? []);
  const isOwn = (arg: string): boolean => /^\.\/?(\[|$)/.test(arg);
  const paths = (flag: RegExp): string[] => flagValues(args, flag).map((path) => posix.normalize(path));
  return {
    extras: [
      ...local.filter(isOwn).flatMap((arg) => /\[(.*)\]/.exec(arg)?.[1]?.split(/, */) ?? []),
      ...flagValues(args, /^--extra$/),
      ...(args.includes("--all-extras") ? ["*"] : []),
    ],
    groups: flagValues(args, /^--group$/),
    files: paths(/^(-r|--requirements?)$/).filter((path) => /\.(txt|in|pip|lock)$/.test(path)),
    constraints: paths(/^(-c|--constraints?)$/),
    folders: local.filter((arg) => !isOwn(arg)).map((arg) => posix.normalize(arg)),
    requirements: positional.filter(isWanted),
  };
}

/** Only a registry's package can be installed, and only if the files say which. */
function isWanted(requirement: string): boolean {
  const name = nameOf(requirement);
  return name !== "" && !NO_DEPENDENCY.test(name) && !/[$@{]|\.(whl|gz|txt)$/.test(requirement);
}
