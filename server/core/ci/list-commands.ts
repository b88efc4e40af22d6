import { posix } from "node:path";
import { assignmentsIn } from "@/server/core/ecosystems/ci-flags";
import type { Variables } from "@/server/core/ecosystems/ecosystem";
import { parseShell } from "@/server/core/shell/parse-shell";
import { valuesOf, type Word } from "@/server/core/shell/words";
import { quote } from "@/server/core/text/quote";
import { type CheckKind, checkKindOf } from "./check-kinds";
import { type CiFiles, type CiStep, MAX_NESTING, readPlainText } from "./ci-job";
import type { Recipes } from "./recipes";

/** One simple command that CI runs. */
export interface CiCommand {
  /** As written, with the assignments before it, and without redirections. */
  text: string;
  /** The program and its arguments, without quotes. */
  words: string[];
  /** From the repository's root; empty for the root. */
  folder: string;
  env: Variables;
  /** It always runs, and `text` is all of it: no condition, loop, pipe, redirection or variable bears on it. */
  standsAlone: boolean;
  /** The step's own command that led to it, such as `make test`, and where that runs. */
  via: { text: string; folder: string; standsAlone: boolean } | null;
  kind: CheckKind | null;
  needsSecret: boolean;
  mayFail: boolean;
}

/** The shell scripts that CI commonly calls. */
export const SCRIPT_FILE = /^([^/]+\/){0,2}(scripts?|\.?ci|hack)\/[\w-]+(\.(ba)?sh)?$|^[\w-]+\.sh$/;
const KEYWORD = /^(if|elif|while|until|!|then|else|do|\{|\}|time|exec|sudo|env|fi|done|esac)$/;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const SAYS_NOTHING = /^(set|echo|printf|exit|true|false|:|for|case|\[\[?|ls|pwd|cat|sleep|unset|source|\.)$/;
const DELIVERS =
  /^(\S+ ){0,3}(publish|(?<!migrate )deploy|release|semantic-release|goreleaser|twine|codecov|coveralls|goveralls)(:\S+)?( |$)|^(git (push|commit|tag|config|lfs)|docker (push|login)|gh|aws|gcloud|az|kubectl|helm|ssh|scp|vercel|netlify|flyctl)( |$)/;
const RUNS_SCRIPT = /^((?:uv|poetry|pdm|pipenv) run )?(?:(?:ba)?sh (?:-\w+ )?)?([\w./-]+)/;
const MAX_COMMANDS = 20_000;
const MAX_SCRIPT_LENGTH = 20_000;

type Place = Pick<CiCommand, "folder" | "env" | "standsAlone" | "via" | "needsSecret" | "mayFail">;

/** Gives the commands of a job's steps, with recipes and scripts written out. */
export function commandLister(files: CiFiles, recipes: Recipes): (steps: CiStep[]) => CiCommand[] {
  // The jobs of a matrix mostly share their texts.
  const parsed = new Map<string, ReturnType<typeof parseShell>>();
  let work = 0;

  const commandsIn = (text: string, start: Place, exported: Variables, depth: number): CiCommand[] => {
    if (text.length > MAX_SCRIPT_LENGTH || ++work > MAX_COMMANDS) return [];
    if (!parsed.has(text)) parsed.set(text, parseShell(text));
    const { commands, isPlain } = parsed.get(text) as ReturnType<typeof parseShell>;
    const env = { ...start.env };
    const outerFolders: string[] = [];
    let { folder } = start;
    let blocks = 0;
    return commands.flatMap((command, index): CiCommand[] => {
      const before = commands[index - 1]?.operators ?? (/^\s*\(/.test(text) ? ["("] : []);
      for (const operator of before) {
        if (operator === "(") outerFolders.push(folder);
        if (operator === ")") folder = outerFolders.pop() ?? folder;
      }
      const at = command.words.findIndex(({ raw }) => !KEYWORD.test(raw) && !ASSIGNMENT.test(raw) && raw !== "-E");
      const lead = at < 0 ? command.words : command.words.slice(0, at);
      const rest = command.words.slice(lead.length).flatMap((word) => withVariable(word, env));
      const words = valuesOf(rest);
      const [program = "", argument = ""] = words;
      for (const word of [...valuesOf(lead), program]) {
        if (/^(if|while|until|for|case)$/.test(word)) blocks++;
        if (/^(fi|done|esac)$/.test(word)) blocks--;
      }
      if (blocks === 0) {
        if (program === "export") Object.assign(env, assignmentsIn(words));
        if (program === "echo" && command.redirected && /(GITHUB|GITEA|FORGEJO)_ENV/.test(text)) {
          Object.assign(exported, assignmentsIn([argument]));
        }
      }
      if (program === "pushd") outerFolders.push(folder);
      if (program === "popd") folder = outerFolders.pop() ?? folder;
      if (/^(cd|pushd)$/.test(program)) folder = argument === "-" ? start.folder : folderAt(folder, argument);
      const isNoise = /^(|export|cd|pushd|popd)$/.test(program) || SAYS_NOTHING.test(program);
      if (isNoise || DELIVERS.test(words.join(" ")) || ++work > MAX_COMMANDS) return [];

      const written = [...lead.filter(({ raw }) => ASSIGNMENT.test(raw)), ...rest].map(({ raw }) => raw).join(" ");
      const isJoined = [...before, ...command.operators].some((operator) => /^(\|\|?|&)$/.test(operator));
      const fallback = command.operators.includes("||") ? commands[index + 1]?.words[0]?.value : undefined;
      const place: Place = {
        ...start,
        folder,
        env: { ...env, ...assignmentsIn(valuesOf(lead)) },
        standsAlone: start.standsAlone && isPlain && blocks === 0 && !isJoined && !command.redirected,
        mayFail: start.mayFail || /^(true|:|echo)$/.test(fallback ?? ""),
      };
      const inner = depth < MAX_NESTING ? calledBy(words, folder) : null;
      const standsAlone = place.standsAlone && !/[$`]/.test(written);
      const own: CiCommand = { ...place, text: written, words, standsAlone, kind: checkKindOf(words) };
      if (!inner) return [own];
      const via = start.via ?? { text: written, folder, standsAlone };
      const found = inner.flatMap(({ text: line, folder: there, isIgnored, env: more }) =>
        commandsIn(
          line,
          {
            ...place,
            via,
            env: { ...more, ...place.env },
            folder: folderAt("", there),
            mayFail: place.mayFail || isIgnored,
          },
          exported,
          depth + 1,
        ),
      );
      // `make test` is a check even where none of its lines is known as one.
      return own.kind && !found.some(({ kind }) => kind) ? [...found, own] : found;
    });
  };

  const calledBy = (words: string[], folder: string): ReturnType<Recipes["linesOf"]> => {
    const [, wrapper = "", name = ""] = RUNS_SCRIPT.exec(words.join(" ")) ?? [];
    const path = posix.join(folder, name);
    const script = SCRIPT_FILE.test(path) ? readPlainText(files, path) : undefined;
    if (script && (/sh$/.test(path) || /^#!.*\b(ba)?sh\b/.test(script)))
      return [{ text: script, folder, isIgnored: false }];
    return recipes.linesOf(words.slice(wrapper ? 2 : 0), folder);
  };

  return (steps) => {
    const exported: Variables = {};
    return steps.flatMap(({ run, folder, env, needsSecret, mayFail }) => {
      const place = {
        folder: folderAt("", folder),
        env: { ...exported, ...env },
        standsAlone: true,
        via: null,
        needsSecret,
        mayFail,
      };
      return run ? commandsIn(run, place, exported, 0) : [];
    });
  };
}

/** The words that a variable stands for, where the word is just that and its value is known and plain. */
function withVariable(word: Word, env: Variables): Word[] {
  const [, quoted, name = ""] = /^("?)\$\{?(\w+)\}?\1$/.exec(word.raw) ?? [];
  const value = Object.hasOwn(env, name) ? env[name] : undefined;
  if (value === undefined || !/^[\w @%+=:,./-]{0,1000}$/.test(value)) return [word];
  const values = quoted ? [value] : value.split(" ").filter(Boolean);
  return values.map((each) => ({ ...word, raw: quote(each), value: each }));
}

/** Where `cd` leads. A folder outside the repository, or one that cannot be told, matches no project's. */
function folderAt(from: string, to: string): string {
  const fromRoot = to.replace(/^\$\{?(GITHUB_WORKSPACE|CI_PROJECT_DIR)\}?/, ".");
  const path = fromRoot !== to || to.startsWith("/") ? posix.normalize(fromRoot) : posix.join(from, to);
  return path.replace(/^\.\/?$|(?<=.)\/$/, "");
}
