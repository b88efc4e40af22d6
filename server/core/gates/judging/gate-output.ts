import type { ToolCall } from "@/server/core/agents/turn";
import type { FileChange } from "@/server/core/changes/file-change";
import { baseName } from "@/server/core/ecosystems/paths";
import { escapePattern } from "@/server/core/text/escape-pattern";

type ChangedPath = Pick<FileChange, "path" | "status">;

/** Programs that only look at the files which they are given. */
const LOOKS =
  /^(cat|head|tail|less|ls|wc|grep|rg|diff|cmp|stat|file|find|test|\[|echo|printf|jq|git|nl|\w+sum|sed -n)(\s|$)/;
const READING_TOOL = /read|grep|glob|search|view|list|skill|todo|plan|submit|give_up|^ls$/i;

/** A name as its first word, the part that may vary from run to run, and its extension. */
function partsOf(name: string): { word: string; rest: string; extension: string } {
  const [, stem = "", extension = ""] = /^(.+?)(\.[a-z]{1,5})?$/s.exec(name) ?? [];
  const isRandom = /^(?=[a-z]*\d)[a-z\d]{6,}(?![a-z\d])/i.test(stem) && !/^[a-z]{3,}\d+(?![a-z\d])/i.test(stem);
  const word = /^\.?te?mp/.exec(stem)?.[0] ?? (isRandom ? "" : /^\.?[a-z]*/i.exec(stem)?.[0]) ?? "";
  return { word, rest: stem.slice(word.length), extension };
}

/** Whether two names may be the same but for a time, a process id or random letters. */
function isAlike(one: string, other: string): boolean {
  const [a, b] = [partsOf(one), partsOf(other)];
  if (one === other) return true;
  if (a.word !== b.word || a.extension !== b.extension || !a.rest || !b.rest) return false;
  return a.rest.length === b.rest.length || /\d/.test(a.rest) || /\d/.test(b.rest);
}

/**
 * Whether a path is one that the gates wrote on the base, or one that they would write on another run: a new file or
 * folder with a like name in the same place. `exists` says which files and folders the base has.
 */
export function gateOutputMatcher(
  written: readonly string[],
  exists: (path: string) => boolean,
): (path: string) => boolean {
  /** The path's first part that the base lacks, and the folder that holds it. */
  function newPart(path: string): { folder: string; name: string; isFile: boolean } | null {
    const parts = path.split("/");
    const at = parts.findIndex((_, index) => !exists(parts.slice(0, index + 1).join("/")));
    return at === -1
      ? null
      : { folder: parts.slice(0, at).join("/"), name: parts[at] ?? "", isFile: at === parts.length - 1 };
  }
  const exact = new Set(written);
  const made = written.flatMap((path) => newPart(path) ?? []);
  return (path) => {
    if (exact.has(path)) return true;
    const part = newPart(path);
    return made.some(
      ({ folder, name, isFile }) => folder === part?.folder && isFile === part.isFile && isAlike(name, part.name),
    );
  };
}

/** The shell parser is of no use here: an outside agent's input may as well be a patch or a program. */
function commandChanges(command: string, { path, status }: ChangedPath): boolean {
  const named = new RegExp(`(?<![\\w.-])${escapePattern(baseName(path))}(?![\\w-])`);
  return command.split(/[;|&\n]+/).some((step) => {
    const [words = "", ...targets] = step.trim().split(">");
    // A file that was cleared away and is there again has been written by something else.
    const isAim = /^(git )?rm /.test(words) ? status === "deleted" : !LOOKS.test(words);
    return targets.some((target) => named.test(target)) || (named.test(words) && isAim);
  });
}

/** Whether a call set out to change this file, with one of Millwright's tools or an outside agent's own. */
export function aimsAt({ tool, input }: ToolCall, change: ChangedPath): boolean {
  if (READING_TOOL.test(tool)) return false;
  const fields = typeof input === "object" && input ? (input as Record<string, unknown>) : { command: input };
  const file = fields.path ?? fields.file_path ?? fields.filePath ?? fields.notebook_path;
  if (typeof file === "string") return file.replace(/^(\/workspace\/|\.\/)/, "") === change.path;
  return Object.entries(fields)
    .filter(([field]) => field !== "description")
    .flatMap(([, value]) => value)
    .some((value) => typeof value === "string" && commandChanges(value, change));
}
