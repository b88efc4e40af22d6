import { posix } from "node:path";
import { looksLike, packageScripts } from "@/server/core/ecosystems";
import type { Runner } from "@/server/core/ecosystems/runner";
import { isMake, programInVariable, withoutVariables } from "@/server/core/shell/read-makefile";
import { readShell, type ShellCommand } from "@/server/core/shell/read-shell";
import type { CommitFiles, ShellText } from "@/server/core/shell/shell-text";
import { applyEdits, programOf, valuesOf, type Word, type WordEdit } from "@/server/core/shell/words";
import { type GateCommand, type Invocation, invocationIn, isTestGate } from "./find-runners";
import { junitVariables, type PreparedCommand, REPORTING_WHEN_HIDDEN } from "./prepare-command";
import { calledBy } from "./step-calls";
import { checkingMode, listingFlags, runAllMode } from "./step-flags";

/** A command inside a gate, whose own exit code is recorded. */
export interface WatchedStep {
  /** Its words. A report's path is among them if it was told to write one. */
  words: string[];
  runner?: Runner;
  /** It may be running tests or listing errors, so the gate goes on when it fails, and its failures are judged afterwards. */
  runsTests: boolean;
  /** The gate's author wrote it so that its failure does not count. */
  isIgnored: boolean;
}

export interface WatchedCommand extends PreparedCommand {
  steps: WatchedStep[];
  /** Commands that may run tests, and of which it cannot be told whether they stop at the first failure. */
  unwatched: string[];
}

/** The shell's own words, none of which is a check. */
const SHELL_WORD =
  /^(\.|:|\[\[?|\}|fi|done|for|-.*|alias|break|builtin|deactivate|disown|getopts|jobs|let|mapfile|readarray|select|typeset|unalias|cd|command|continue|declare|eval|exit|export|false|hash|local|popd|printf|pushd|read|readonly|return|set|shift|shopt|source|test|trap|true|type|ulimit|umask|unset|wait|echo)$/;
const GENERATES = /gen\b|generate|build|compile/i;
const MAX_TEXTS = 500;

/** What is printed after a step that runs tests, so that standard output can be parted by step. */
export const STEP_MARK = /\n# millwright step (\d+)\n/g;

export function stepLogOf(scratch: string): string {
  return `${scratch}.steps`;
}

/**
 * Takes a step's number, its mode and its command. `record` passes the exit code on and `go-on` hides it, unless it is
 * above 125 and so not a runner's. Either may end in `+mark`.
 */
function stepScript(scratch: string, guessing: boolean): string {
  const exports = guessing ? junitVariables(`${scratch}.$$.xml`) : [];
  const assignments = guessing
    ? REPORTING_WHEN_HIDDEN.flatMap(({ reporterAssignment }) => reporterAssignment ?? [])
    : [];
  return `step=$1 mode=$2
shift 2
${exports.map(([name, value]) => `export ${name}="$${name} ${value}"`).join("\n")}
${assignments.join(" ")} "$@"
code=$?
echo "$step $code $$" >>${stepLogOf(scratch)}
[[ $mode != *+mark ]] || printf '\\n# millwright step %s\\n' $$
[[ $mode = go-on* ]] && [ $code -le 125 ] || exit $code
`;
}

/**
 * Rewrites the shell that a gate runs, through package scripts, script files and Makefiles, so that checks only check,
 * red tests stop nothing, and no exit code is lost. The command then ends with 0 only if it ran to its end.
 */
export async function watchSteps(options: {
  command: GateCommand;
  prepared: PreparedCommand;
  files: CommitFiles;
  scratch: string;
  /** For a gate that runs no tests: every step runs, and prints all its errors. */
  listsErrors?: boolean;
}): Promise<WatchedCommand> {
  const { command, prepared, scratch, listsErrors = false } = options;
  const files: CommitFiles = {
    list: options.files.list,
    read: async (path) => (Object.hasOwn(prepared.files, path) ? prepared.files[path] : options.files.read(path)),
  };
  const root: ShellText = { text: prepared.run, folder: command.folder, name: "", source: { kind: "gate" } };
  const { texts, unwatched } = await follow(root, files, command, listsErrors);
  // A gate that compares the checkout with its commit would take a rewritten file for a fault.
  const comparesFiles = texts.some(({ text }) => /\bgit +(diff|status)\b/.test(text));
  const readsOutput = listsErrors || prepared.sources.some(({ path }) => path === null);
  const script = `${scratch}.sh`;
  const watched: WatchedCommand = { ...prepared, files: { ...prepared.files }, steps: [], unwatched };

  // From the end of each Makefile, so that the lines before stay where they are.
  const startOf = ({ source }: ShellText): number => (source.kind === "recipe" ? source.start : 0);
  for (const each of texts.toSorted((left, right) => startOf(right) - startOf(left))) {
    const { source, text, name, checks } = each;
    if (comparesFiles && source.kind !== "gate") {
      unwatched.push(name);
      continue;
    }
    const edits = checks.flatMap(({ step, first, flags, isPiped, stopsNothing }) => {
      if (!step.runsTests && !step.isIgnored) return flags;
      const mark = step.runsTests && readsOutput && !isPiped ? "+mark" : "";
      const mode = (step.runsTests && (step.runner || !stopsNothing) ? "go-on" : "record") + mark;
      const call = `/bin/bash ${script} ${watched.steps.push(step) - 1} ${mode} `;
      return [...flags, { word: { ...first, raw: "" }, text: call }];
    });
    if (edits.length === 0) continue;
    const edited = applyEdits(text, edits, null);
    if (source.kind === "gate") {
      watched.run = edited;
      continue;
    }
    const before = watched.files[source.path] ?? (await files.read(source.path)) ?? "";
    watched.files[source.path] =
      source.kind === "script"
        ? packageScripts.withScripts(before, [{ name, was: text, is: edited }])
        : before.slice(0, startOf(each)) + edited + before.slice(startOf(each) + text.length);
  }
  if (watched.steps.length === 0) return watched;
  watched.files[script] = stepScript(scratch, prepared.guessing);
  watched.files[stepLogOf(scratch)] = "";
  return watched;
}

/** A command of a shell text that checks something, and how it is to be rewritten. */
interface CheckInText {
  step: WatchedStep;
  first: Word;
  flags: WordEdit[];
  /** Its standard output goes to a file or another program. */
  isPiped: boolean;
  /** All that follows it runs even if it fails, so its exit code need not be hidden. */
  stopsNothing: boolean;
}

/** Every text that `root` can come to run, once each, with the commands in it that are checks. */
async function follow(
  root: ShellText,
  files: CommitFiles,
  gate: GateCommand,
  listsErrors: boolean,
): Promise<{ texts: (ShellText & { checks: CheckInText[] })[]; unwatched: string[] }> {
  const texts: (ShellText & { checks: CheckInText[] })[] = [];
  const unwatched: string[] = [];
  const seen = new Set<string>();
  // A formatter in or after a generator may be tidying what that wrote, and so is left as it is.
  let generated = false;

  async function visit(shell: ShellText, caller: { isPiped: boolean; isIgnored: boolean }): Promise<void> {
    const { source, text, name } = shell;
    const key = source.kind === "gate" ? "" : `${source.path} ${source.kind === "recipe" ? source.start : name}`;
    if (seen.has(key)) return;
    seen.add(key);
    generated ||= GENERATES.test(name);
    const commands =
      seen.size <= MAX_TEXTS ? readShell(text, source.kind === "recipe" ? withoutVariables(text) : text) : null;
    if (!commands) return void unwatched.push(name || text);

    const loads = commands.some(
      ({ words: [first, file] }) => /^(\.|source|eval)$/.test(first?.value ?? "") && !file?.value.endsWith("/activate"),
    );
    const checks: CheckInText[] = [];
    const programs: { check: CheckInText; words: Word[]; invocation?: Invocation }[] = [];
    let { folder } = shell;
    for (const command of commands) {
      const here = folder;
      folder = folderAfter(command, folder, shell);
      const words = withProgram(command.words, source);
      const [first] = words;
      if (!first || SHELL_WORD.test(first.value) || looksLike("noCheck", first.value)) continue;
      const line = valuesOf(words).join(" ");
      const invocation = invocationIn({ ...command, words });
      // In a text that loads another, a name may be that of a function, which only that shell can call.
      const isProgram = invocation || first.value.includes("/") || looksLike("wellKnown", first.value);
      const isUnsure = (loads && !isProgram) || (source.kind === "recipe" && /^\$/.test(first.value));
      const isManaged = words.some((word) => packageScripts.MANAGER.test(word.value));
      const mayFailOnPurpose = command.isExamined && !invocation && !isManaged && !isMake(first.value);
      if (command.isQuestion || isUnsure || mayFailOnPurpose) {
        if (invocation || looksLike("testStep", line)) unwatched.push(line);
        continue;
      }
      const isPiped = caller.isPiped || command.redirected || command.pipe.length > 0;
      // After a package manager, a runner's name may be that of a script.
      const mayCall = !invocation || isManaged;
      const found = mayCall ? await calledBy(words, here, files) : null;
      const called = invocation && found === "unknown" ? null : found;
      const runner = called ? undefined : invocation?.runner;
      const isIgnored = caller.isIgnored || command.isIgnored || (source.kind === "recipe" && source.isIgnored);
      const step = { words: valuesOf(words), runner, runsTests: false, isIgnored };
      const flags = called || (generated && !runner) ? [] : checkingMode(words);
      const check = { step, first, flags, isPiped, stopsNothing: command.isIgnored && !command.guards };
      checks.push(check);
      if (called === null) programs.push({ check, words, invocation });
      else if (called === "unknown") unwatched.push(line);
      else for (const inner of called) await visit(inner, { isPiped, isIgnored });
      generated ||= GENERATES.test(line);
    }

    // Where no command looks like a runner, any program of a text that is meant to test may be one.
    const likely = programs.filter(({ check: { step } }) => step.runner || looksLike("testStep", step.words.join(" ")));
    const meantToTest = source.kind === "gate" || (looksLike("testStep", name) && !/^(pre|post)/.test(name));
    const testsElsewhere = checks.some(({ step }) => looksLike("testStep", step.words.join(" ")));
    const runners = likely.length === 0 && meantToTest && !testsElsewhere ? programs : likely;
    for (const { check, words, invocation } of isTestGate(gate) ? runners : []) {
      check.step.runsTests = true;
      check.flags.push(...runAllMode(keptWords(words, check), invocation ?? { head: check.first }, gate.manifest));
    }
    for (const { check, words } of listsErrors ? programs : []) {
      const [word, added] = [keptWords(words, check).at(-1) as Word, listingFlags(words)];
      check.step.runsTests = true;
      check.step.words.push(...added);
      if (added.length > 0) check.flags.push({ word, text: [word.raw, ...added].join(" ") });
    }
    texts.push({ ...shell, checks });
  }

  await visit(root, { isPiped: false, isIgnored: false });
  return { texts, unwatched };
}

function keptWords(words: Word[], { flags }: CheckInText): Word[] {
  return words.filter((word) => !flags.some((edit) => edit.word === word && !edit.text));
}

/** In a recipe, a variable that names the program is read as that program. */
function withProgram(words: Word[], source: ShellText["source"]): Word[] {
  const [first, ...rest] = words;
  const value = first && source.kind === "recipe" && programInVariable(source.makefile, first.raw);
  return first && value ? [{ ...first, value }, ...rest] : words;
}

function folderAfter({ words, closes }: ShellCommand, folder: string | null, shell: ShellText): string | null {
  if (closes > 0) return shell.folder;
  const [program, target] = words;
  if (!program || !/^(cd|pushd|popd)$/.test(programOf(program))) return folder;
  const [, besideScript] = /^\$\(dirname "?\$0"?\)(.*)$/.exec(target?.value ?? "") ?? [];
  if (besideScript !== undefined && shell.source.kind === "file") {
    return posix.join(posix.dirname(shell.source.path), besideScript);
  }
  return folder !== null && target && /^[\w.][\w./-]*$/.test(target.value) ? posix.join(folder, target.value) : null;
}
