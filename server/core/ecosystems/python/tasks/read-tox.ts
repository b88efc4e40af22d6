import { posix } from "node:path";
import { quote } from "@/server/core/text/quote";
import type { Variables } from "../../ecosystem";
import { asObject, readToml, tableAt } from "../../read-config";
import { withoutLowerBound } from "../manifest";
import {
  flagValues,
  installStep,
  MAX_NESTING,
  MAX_TASK_SIZE,
  MAX_TASKS,
  MAX_TASKS_SIZE,
  type ProjectFiles,
  stepsIn,
  strings,
  type Task,
  UNKNOWN,
  upTo,
} from "./task";
import { byLikelihood, expandNames, holdsIn, PYTHON_FACTOR } from "./tox-factors";

/** tox's settings, whether they are written as INI or as TOML. */
interface ToxSettings {
  listed: string[];
  described: string[];
  /** The lines of one setting in an environment. A command is a line of shell, and a variable is `NAME=value`. */
  lines(environment: string, key: string): string[];
}

const CONDITION = /^((?:\{[\w.,! -]*\}|, ?|[\w.!-])+):(?:\s+|$)(.*)$/;
const MAX_LINES = 500;
const MAX_LINE_LENGTH = 5_000;

/** tox takes `set_env` and `setenv` alike. */
const plainKey = (key: string): string => key.replaceAll("_", "").toLowerCase();

function iniSettings(text: string): ToxSettings {
  const sections = new Map<string, Map<string, string[]>>();
  let section = new Map<string, string[]>();
  let value: string[] = [];
  for (const whole of text.replace(/\\\r?\n\s*/g, " ").split(/\r?\n/)) {
    const line = whole.slice(0, MAX_LINE_LENGTH).replace(/^\s*;.*|(^|\s)#.*/, "");
    const [, heading] = /^\[(.+)\]/.exec(line) ?? [];
    const [, key, first = ""] = /^(\w+)\s*[=:](.*)/.exec(line) ?? [];
    if (heading) {
      section = new Map();
      if (sections.size < MAX_TASKS * 2) for (const name of expandNames(heading)) sections.set(name, section);
    } else if (key) {
      value = [first.trim()].filter(Boolean);
      section.set(plainKey(key), value);
    } else if (line.trim() && value.length < MAX_LINES) value.push(line.trim());
  }
  let work = 0;
  const resolve = (environment: string, key: string, lines: string[] = [], depth = 0): string[] =>
    lines.flatMap((line) => {
      if (++work > MAX_LINES * 100) return [];
      const [, condition, rest = line] = CONDITION.exec(line) ?? [];
      if (condition && !holdsIn(environment, condition)) return [];
      // The sandbox's Python may not be this environment's, so the installer is left to find versions that suit it.
      if (condition && /\d/.test(condition) && /^(dependencygroups|extras)$/.test(key) && /\d/.test(rest)) return [];
      if (condition && key === "deps" && !rest.startsWith("{")) return withoutLowerBound(rest);
      const [reference, other = "", otherKey = ""] = /\{\[([^\]]+)\](\w+)\}/.exec(rest) ?? [];
      if (!reference || depth >= MAX_NESTING) return rest;
      const found = resolve(environment, key, sections.get(other)?.get(plainKey(otherKey)), depth + 1);
      return reference === rest ? found : rest.replace(reference, () => found.join(" ").slice(0, MAX_LINE_LENGTH));
    });
  return {
    listed: expandNames((sections.get("tox") ?? sections.get("tox:tox"))?.get("envlist")?.join(",") ?? ""),
    described: [...sections.keys()].flatMap((name) => /^testenv:(.+)/.exec(name)?.[1] ?? []),
    lines(environment, key) {
      const found = [`testenv:${environment}`, "testenv"].map((name) => sections.get(name)?.get(key)).find(Boolean);
      return resolve(environment, key, found).slice(0, MAX_LINES);
    },
  };
}

function tomlSettings(tox: Record<string, unknown>): ToxSettings {
  const setting = (environment: string, key: string): unknown =>
    [tableAt(tox, "env", environment), tableAt(tox, "env_run_base")]
      .flatMap((table) => Object.entries(table))
      .find(([name]) => plainKey(name) === key)?.[1];
  let work = 0;
  const resolve = (value: unknown, depth = 0): unknown => {
    if (depth > MAX_NESTING * 2 || ++work > 200_000) return [];
    if (Array.isArray(value)) {
      return value.flatMap((item) => (asObject(item).replace ? resolve(item, depth + 1) : [resolve(item, depth + 1)]));
    }
    const { replace, of, env, key, default: fallback } = asObject(value);
    if (!replace) return value;
    if (replace !== "ref") return resolve(fallback ?? (replace === "posargs" ? [] : UNKNOWN), depth + 1);
    const target = of ? strings(of).reduce<unknown>((table, name) => asObject(table)[name], tox) : undefined;
    return resolve(target ?? setting(String(env), plainKey(String(key))) ?? [], depth + 1);
  };
  return {
    listed: strings(tox.env_list ?? tox.envlist),
    described: Object.keys(tableAt(tox, "env")),
    lines(environment, key) {
      const items = [resolve(setting(environment, key) ?? [])].flat().slice(0, MAX_LINES);
      if (key.startsWith("commands")) return items.map((words) => strings(words).map(quote).join(" "));
      if (key !== "setenv") return strings(items);
      const variables = items.flatMap((table) => Object.entries(asObject(table)));
      return variables.map(([name, value]) => `${name}=${strings(resolve(value))[0] ?? UNKNOWN}`);
    },
  };
}

function findSettings({ read }: ProjectFiles): ToxSettings | null {
  const inPyproject = tableAt(readToml(read("pyproject.toml")), "tool", "tox");
  const ini = [read("tox.ini"), read("setup.cfg"), ...strings(inPyproject.legacy_tox_ini)].find((text) =>
    /^[ \t]*\[testenv\b/m.test(text ?? ""),
  );
  // In pyproject.toml the whole text may be indented.
  if (ini) return iniSettings(ini.replace(new RegExp(`^${/^[ \t]*(?=\[)/m.exec(ini)?.[0] ?? ""}`, "gm"), ""));
  const toml = [inPyproject, readToml(read("tox.toml"))].find((table) => Object.keys(table).length > 0);
  return toml ? tomlSettings(toml) : null;
}

/** Fills in tox's `{...}`. `root` leads from where the commands run to the project's folder. */
function substitute(text: string, root: string): string {
  const fill = (_: string, inner: string): string => {
    const [name = "", ...rest] = inner.split(":");
    if (name === "posargs") return rest.join(":");
    if (name === "env") return rest.length > 1 ? rest.slice(1).join(":") : UNKNOWN;
    const known = new Map(Object.entries({ toxinidir: root, toxroot: root, envpython: "python", "/": "/", tty: "" }));
    return inner === ":" ? ":" : (known.get(plainKey(name)) ?? UNKNOWN);
  };
  let filled = text.replace(/\{env_?bin_?dir\}(\/|\{\/\})/g, "").replace(/(^| )\[\](?= |$)/, "");
  for (let depth = 0; depth < MAX_NESTING; depth++) filled = filled.replace(/\{([^{}]*)\}/g, fill);
  return filled;
}

function taskOf(settings: ToxSettings, name: string, { paths }: ProjectFiles): Task {
  const lines = (key: string, root = "."): string[] =>
    upTo(MAX_TASK_SIZE, settings.lines(name, key), (line) => substitute(line, root));
  const names = (key: string): string[] => lines(key).flatMap((line) => line.split(/[\s,]+/).filter(Boolean));
  const folder = posix.normalize(lines("changedir")[0] ?? ".").replace(/\/$/, "");
  const cwd = paths.some((path) => path.startsWith(`${folder}/`)) ? folder : undefined;
  const root = cwd?.replace(/[^/]+/g, "..") ?? ".";
  const assigned = lines("setenv", root).map((line) => /^(\w+)\s*=\s*(.*)$/.exec(line)?.slice(1));
  const env: Variables = Object.fromEntries(assigned.filter((entry) => entry !== undefined));
  // A command that starts with a dash may fail.
  const commands = [...lines("commandspre", root), ...lines("commands", root)].filter((line) => !/^'?-/.test(line));
  const steps = upTo(MAX_TASK_SIZE, commands, (line) => stepsIn(line, env)).flat();
  const install = installStep({
    requirements: lines("deps"),
    extras: names("extras"),
    groups: names("dependencygroups"),
  });
  return { name, steps: [install, ...steps.map((step) => ({ ...step, ...(cwd && { cwd }) }))] };
}

/** The environments that `tox ARGS` runs, or without `args` all that it knows. */
export function toxTasks(files: ProjectFiles, args?: string[]): Task[] {
  const settings = findSettings(files);
  if (!settings || args?.includes("--notest")) return [];
  const listed = byLikelihood(settings.listed.length > 0 ? settings.listed : ["py"]);
  const all = [...new Set([...listed, ...settings.described, "py"])];
  const [named, factors, labels] = [/^-e$/, /^-f$/, /^-m$/].map((flag) => flagValues(args ?? [], flag));
  const chosen = [
    // CI names its own Python, or works the name out as it runs.
    ...(named ?? []).flatMap((name) => (name.includes("$") || PYTHON_FACTOR.test(name) ? listed.slice(0, 1) : name)),
    ...all.filter((name) => factors?.some((factor) => factor.includes("$") || holdsIn(name, factor))),
    ...all.filter((name) => labels?.some((label) => settings.lines(name, "labels").includes(label))),
  ];
  const names = args ? (chosen.length > 0 ? chosen : listed) : all;
  // Environments that differ only in versions run the same commands.
  const kinds = new Map(names.toReversed().map((name) => [name.replace(/\d[\d.]*/g, ""), name]));
  const distinct = [...new Set(names)].filter((name) => [...kinds.values()].includes(name));
  return upTo(MAX_TASKS_SIZE, distinct, (name) => taskOf(settings, name, files));
}
