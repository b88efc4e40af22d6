import { asObject, readToml, tableAt } from "../../read-config";
import { scriptSteps } from "./read-scripts";
import { installStep, MAX_NESTING, MAX_TASKS, type ProjectFiles, strings, type Task } from "./task";

type Table = Record<string, unknown>;

/** What `hatch test` installs unasked, and tests may therefore use. */
const TEST_PLUGINS = ["pytest-mock", "pytest-rerunfailures", "pytest-xdist"];

function environmentsOf({ read }: ProjectFiles): Table {
  const inPyproject = tableAt(readToml(read("pyproject.toml")), "tool", "hatch", "envs");
  return { ...inPyproject, ...tableAt(readToml(read("hatch.toml")), "envs") };
}

function withTemplate(environments: Table, name: string, depth = 0): Table {
  const own = tableAt(environments, name);
  const template = String(own.template ?? (own.detached || name.startsWith("hatch-") ? name : "default"));
  const inherited = template === name || depth >= MAX_NESTING ? {} : withTemplate(environments, template, depth + 1);
  return { ...inherited, ...own, scripts: { ...asObject(inherited.scripts), ...asObject(own.scripts) } };
}

function taskOf(name: string, environment: Table, words: string[]): Task {
  const install = installStep({
    requirements: strings([environment.dependencies, environment["extra-dependencies"]].flat()),
    extras: strings(environment.features),
    groups: strings(environment["dependency-groups"]),
  });
  const variables = Object.entries(asObject(environment["env-vars"])).map(([key, value]) => [key, String(value)]);
  const scripts = { ...asObject(environment["extra-scripts"]), ...asObject(environment.scripts) };
  return { name, steps: [install, ...scriptSteps(scripts, { words, env: Object.fromEntries(variables) })] };
}

function builtInTest(environments: Table): Task {
  const environment = { dependencies: TEST_PLUGINS, ...withTemplate(environments, "hatch-test") } as Table;
  const args = strings([environment["extra-args"], environment["default-args"] ?? "tests"].flat());
  return taskOf("test", environment, ["run" in asObject(environment.scripts) ? "run" : "pytest", ...args]);
}

/** What `hatch ARGS` runs, or without `args` every script of every environment. */
export function hatchTasks(files: ProjectFiles, args?: string[]): Task[] {
  const environments = environmentsOf(files);
  if (!args) {
    const names = Object.keys(environments).slice(0, MAX_TASKS);
    const tasks = names.flatMap((name) => {
      if (name === "hatch-test") return builtInTest(environments);
      const environment = withTemplate(environments, name);
      const scripts = Object.keys(tableAt(environments, name, "scripts")).slice(0, MAX_TASKS / 10);
      // An environment for tests may have no script, and be used as `hatch run test:pytest`.
      const calls = scripts.length === 0 && /^(default|tests?)$/.test(name) ? ["pytest"] : scripts;
      return calls.map((script) => taskOf(`${name}:${script}`, environment, [script]));
    });
    return tasks.slice(0, MAX_TASKS);
  }
  const at = args.findIndex((arg) => /^(run|test)$/.test(arg));
  if (args[at] === "test") return [builtInTest(environments)];
  if (at < 0) return [];
  const flag = args.findIndex((arg) => /^(-e|--env)$/.test(arg));
  const rest = args.filter((_, index) => index > at && (flag < 0 || (index !== flag && index !== flag + 1)));
  const [first = "", ...passed] = rest.slice(rest.findIndex((arg) => !/^[+-]/.test(arg)));
  const [, prefix = flag < 0 ? "default" : args[flag + 1], script = ""] = /^(?:(.+):)?(.*)$/s.exec(first) ?? [];
  // The name of one of a matrix's environments has its values after a dot.
  const environment = withTemplate(environments, prefix?.replace(/\..*/, "") ?? "");
  return [taskOf(first, environment, [script, ...passed])];
}
