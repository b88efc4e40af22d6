import { posix } from "node:path";
import { looksLike, packageScripts } from "@/server/core/ecosystems";
import { recipesCalledBy } from "@/server/core/shell/read-makefile";
import type { CommitFiles, ShellText } from "@/server/core/shell/shell-text";
import { programOf, type Word } from "@/server/core/shell/words";

/**
 * The shell that a command goes on to run. Null for a program that does its own work, and "unknown" for one that runs
 * other commands in a way that cannot be followed.
 */
export async function calledBy(
  words: Word[],
  folder: string | null,
  files: CommitFiles,
): Promise<ShellText[] | "unknown" | null> {
  const scripts = await packageScripts.scriptsCalledBy(words, folder, files);
  const called = scripts ?? (folder === null ? null : await recipesCalledBy(words, folder, files));
  if (called) return called.length > 0 ? called : "unknown";

  const programs = words.map(programOf);
  const runsOthers = programs.some((program) => looksLike("taskRunner", program));
  if (folder === null) return runsOthers || words[0]?.value.includes("/") ? "unknown" : null;
  const isInterpreter = looksLike("interpreter", programs[0] ?? "");
  const script = isInterpreter ? words.slice(1).find(({ value }) => !value.startsWith("-")) : words[0];
  const path = posix.join(folder, script?.value ?? "");
  const isInRepository = script && (isInterpreter || script.value.includes("/")) && !/^\.\.|\s/.test(path);
  const text = isInRepository && !looksLike("buildWrapper", programOf(script)) ? await files.read(path) : undefined;
  if (text === undefined) {
    const runsTask = programs.includes("run") && programs.some((program) => looksLike("runsTasks", program));
    return runsOthers || runsTask ? "unknown" : null;
  }
  if (!/^(sh|bash)$/.test(programs[0] ?? "") && !path.endsWith(".sh") && !/^#!.*\b(ba|da)?sh\b/.test(text)) {
    return looksLike("startsPrograms", text) && !looksLike("usesTestLibrary", text) ? "unknown" : null;
  }
  // The text of a symbolic link is a path, and writing to it would replace the file that it names.
  return /\s/.test(text) ? [{ text, folder, name: path, source: { kind: "file", path } }] : "unknown";
}
