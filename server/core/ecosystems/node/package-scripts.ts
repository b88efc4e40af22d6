import { posix } from "node:path";
import picomatch from "picomatch";
import type { EditedFile } from "@/server/core/changes/edited-file";
import type { CommitFiles, ShellText } from "@/server/core/shell/shell-text";
import { programOf, valuesOf, type Word } from "@/server/core/shell/words";
import { readObject, tableAt } from "../read-config";

type ScriptEdit = { name: string; was: string; is: string };

export const MANIFEST = "package.json";
export const MANAGER = /^(npm|pnpm|yarn|bun)$/;
/** Programs that run a script in many packages. */
const WORKSPACE_RUNNER = /^(turbo|lerna|nx)$/;
const RUN_BY_INSTALL = ["preinstall", "install", "postinstall", "prepare"];

/** Without `run`, these are Bun's own commands, even where a script has the name. */
const BUN_COMMAND = /^(test|build|install|add|remove|update|x|exec|pm|publish)$/;

const MAX_PACKAGES = 200;
const OTHER_PACKAGES = /^(-r|-w|-C|-F|workspaces?$|--(recursive|ws|workspaces?|filter|prefix|dir|cwd)\b)/;
const JSON_MEMBER = /("(?:[^"\\]|\\.)*")(?:(\s*:\s*)("(?:[^"\\]|\\.)*"))?/g;

export function scriptsOf(manifest: string | null | undefined): Record<string, string> {
  const entries = Object.entries(tableAt(readObject(manifest), "scripts"));
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}

function withHooks(script: string): string[] {
  return [`pre${script}`, script, `post${script}`];
}

/** Whether a command has a package manager or a task runner run scripts of other packages. */
export function reachesOtherPackages(words: Word[]): boolean {
  const programs = words.map(programOf);
  if (programs.some((program) => WORKSPACE_RUNNER.test(program))) return true;
  const end = programs.findIndex((program) => program === "--" || program === "exec");
  const own = valuesOf(end < 0 ? words : words.slice(0, end));
  return own.some((value) => MANAGER.test(value)) && own.some((value) => OTHER_PACKAGES.test(value));
}

/** The scripts that npm-run-all takes these names for. A name can be a glob. */
function matching(names: string[], scripts: Record<string, string>): string[] {
  const asPath = (name: string): string => name.replaceAll(":", "/");
  return names.filter(Boolean).flatMap((name) => {
    const isNamed = picomatch(asPath(name));
    return Object.keys(scripts).filter((script) => isNamed(asPath(script)));
  });
}

/** The scripts of its own package that a command calls, and the words that it passes on to them. */
export function scriptCall(
  words: Word[],
  scripts: Record<string, string>,
): { names: string[]; passed: Word[]; hooks: boolean } | null {
  const [program, flag, script] = valuesOf(words);
  if (program === "node" && flag === "--run" && script && Object.hasOwn(scripts, script))
    return { names: [script], passed: words.slice(4), hooks: false };
  const at = words.findIndex(({ value }) => /^(npm|pnpm|yarn|bun|run-s|run-p|npm-run-all)(@\S+)?$/.test(value));
  if (at < 0) return null;
  const tool = words[at]?.value as string;
  const rest = words.slice(at + 1);
  const dashes = rest.findIndex(({ value }) => value === "--");
  const own = dashes < 0 ? rest : rest.slice(0, dashes);
  if (reachesOtherPackages(words)) return null;
  const plain = own.filter(({ value }) => !value.startsWith("-"));
  if (tool.includes("run-")) return { names: matching(valuesOf(plain), scripts), passed: [], hooks: true };
  const word = /^run(-script)?$/.test(plain[0]?.value ?? "") ? plain[1] : plain[0];
  const name = tool === "npm" && word?.value === "t" ? "test" : word?.value;
  if (tool === "bun" && word === plain[0] && BUN_COMMAND.test(name ?? "")) return null;
  const [, start] = (tool === "pnpm" && /^\/\^?([\w:-]+)(?:\.[*+])?\$?\/$/.exec(name ?? "")) || [];
  // pnpm takes a regular expression. Only one that gives the names' start is read, since any other could be slow.
  if (start) return { names: Object.keys(scripts).filter((each) => each.startsWith(start)), passed: [], hooks: true };
  if (!word || !name || (!Object.hasOwn(scripts, name) && name !== "test")) return null;
  const after = rest.slice(rest.indexOf(word) + 1);
  const passed = dashes >= 0 ? rest.slice(dashes + 1) : tool === "npm" ? [] : after;
  return { names: [name], passed, hooks: !own.some(({ value }) => value === "--ignore-scripts") };
}

/** The scripts that a command runs, in any package. Null if it calls none, and empty if they cannot be told. */
export async function scriptsCalledBy(
  words: Word[],
  folder: string | null,
  files: CommitFiles,
): Promise<ShellText[] | null> {
  const programs = words.map(programOf);
  const has = (pattern: RegExp): boolean => programs.some((program) => pattern.test(program));
  const managed =
    has(MANAGER) || has(/^(run-[sp]|npm-run-all)$/) || (programs[0] === "node" && programs[1] === "--run");
  const own = words.slice(0, programs.includes("--") ? programs.indexOf("--") : undefined);
  if (reachesOtherPackages(words)) return inEveryPackage(own, files);
  if (!managed) return null;
  if (folder === null) return [];
  const path = posix.join(folder, MANIFEST);
  const scripts = scriptsOf(await files.read(path));
  const call = scriptCall(words, scripts);
  return call && scriptTexts(path, scripts, call.names, call.hooks);
}

function scriptTexts(path: string, scripts: Record<string, string>, names: string[], hooks: boolean): ShellText[] {
  return [...new Set(names)]
    .filter((name) => Object.hasOwn(scripts, name))
    .flatMap((name) => (hooks ? withHooks(name) : [name]))
    .filter((name) => Object.hasOwn(scripts, name))
    .map((name) => ({
      text: scripts[name] as string,
      folder: posix.dirname(path),
      name,
      source: { kind: "script", path },
    }));
}

/** Which packages the call picks does not matter: a script that does not run reports nothing. */
async function inEveryPackage(words: Word[], files: CommitFiles): Promise<ShellText[]> {
  const names = valuesOf(words).filter((value) => /^\w[\w:-]*$/.test(value));
  const paths = (await files.list()).filter((path) => /\/package\.json$/.test(path) && !/fixtures?_*\//.test(path));
  if (paths.length > MAX_PACKAGES) return [];
  const manifests = await Promise.all(paths.map((path) => files.read(path)));
  return paths.flatMap((path, at) => scriptTexts(path, scriptsOf(manifests[at]), names, true));
}

/** Changes nothing else in the text of a package.json, since the gate may check its format. */
export function withScripts(manifest: string, scripts: ScriptEdit[]): string {
  return manifest.replace(JSON_MEMBER, (member, key: string, colon?: string, value?: string) => {
    const script = value && scripts.find(({ name, was }) => name === JSON.parse(key) && was === JSON.parse(value));
    return script ? key + colon + JSON.stringify(script.is) : member;
  });
}

/** The edited scripts that may run: those in `reached`, those that `commands` name, and those that installing runs. */
export function changedScripts({ before, after }: EditedFile, reached: string[], commands: string[][]): ScriptEdit[] {
  if (before === undefined) return [];
  const [old, now] = [scriptsOf(before), scriptsOf(after)];
  // A gate that calls into other packages runs their scripts of the same name.
  const calls = commands.filter((values) =>
    values.some((value) => MANAGER.test(value) || WORKSPACE_RUNNER.test(value)),
  );
  return [...new Set([...reached, ...calls.flat().flatMap(withHooks), ...RUN_BY_INSTALL])]
    .filter((name) => old[name] !== now[name] && (name in old || /^(pre|post|install)/.test(name)))
    .map((name) => ({ name, was: old[name] ?? "", is: now[name] ?? "" }));
}

/** A runner whose version is a path, an address or an alias is some other program. */
export function isSwapped({ before, after }: EditedFile, tool: string): boolean {
  const sources = (text: string | undefined): string => {
    const manifest = readObject(text);
    const tables = ["dependencies", "devDependencies", "overrides", "resolutions"].map((key) => tableAt(manifest, key));
    const specs = [...tables, tableAt(manifest, "pnpm", "overrides")].map((table) => table[tool]);
    return specs.filter((spec) => typeof spec === "string" && /[:/]/.test(spec) && !spec.startsWith("catalog:")).join();
  };
  return sources(after) !== "" && sources(after) !== sources(before);
}
