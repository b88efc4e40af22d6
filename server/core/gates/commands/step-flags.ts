import { looksLike, TOOLS } from "@/server/core/ecosystems";
import type { Runner } from "@/server/core/ecosystems/runner";
import { programOf, removal, valuesOf, type Word, type WordEdit } from "@/server/core/shell/words";

const CHECKING_MODES = TOOLS.flatMap(({ checkingModes }) => checkingModes);
const KEEP_GOING_FLAGS = TOOLS.flatMap(({ keepGoingFlags }) => keepGoingFlags);
const STOPS_EARLY = /^--?(bail|fail-?fast|exitfirst|maxfail|max-failures|stop-on-(failure|error|defect))(=.*)?$/;

/** The known linter, formatter or runner that these words start. `head` is the last word before its arguments. */
function findTool(words: Word[]): { mode: (typeof CHECKING_MODES)[number]; head: Word; args: Word[] } | null {
  const at = words.map(programOf).findIndex((name) => !looksLike("launcher", name));
  for (const length of [2, 1]) {
    const named = words.slice(at, at + length);
    const mode = CHECKING_MODES.find(({ tool }) => tool.test(named.map(programOf).join(" ")));
    const head = named.at(-1);
    if (mode && head) return { mode, head, args: words.slice(at + length) };
  }
  return null;
}

/** The edits that keep a known linter, formatter or runner from rewriting what it checks. */
export function checkingMode(words: Word[]): WordEdit[] {
  const tool = findTool(words);
  if (!tool || tool.mode.isChecking?.(valuesOf(tool.args))) return [];
  const { mode, head, args } = tool;
  const removals = args.filter(({ value }) => mode.mends.test(value)).map(removal);
  return mode.checks ? [...removals, { word: head, text: `${head.raw} ${mode.checks}` }] : removals;
}

/** The arguments that make a known linter print every error. */
export function listingFlags(words: Word[]): string[] {
  const tool = findTool(words);
  return tool?.mode.listsAll?.(valuesOf(tool.args)) ?? [];
}

/** The edits that keep a runner from stopping at its first failure. `head` is the last word before its arguments. */
export function runAllMode(
  words: Word[],
  { runner, head }: { runner?: Runner; head: Word },
  manifest: string | null,
): WordEdit[] {
  const args = words.slice(words.indexOf(head) + 1);
  const keepGoing = KEEP_GOING_FLAGS.filter(([tool]) => tool.test(programOf(head))).map(([, flag]) => flag);
  const change = runner ? runner.runAll(valuesOf(args), manifest) : { add: keepGoing };
  if (!change) return [];
  const isUnwanted = (word?: Word): boolean =>
    word !== undefined && (STOPS_EARLY.test(word.value) || (change.drop ?? []).includes(word.value));
  const dropped = args.filter((word, at) => isUnwanted(word) || (/^\d+$/.test(word.value) && isUnwanted(args[at - 1])));
  const kept = args.filter((word) => !dropped.includes(word));
  const added = change.add.filter((flag) => !valuesOf(kept).includes(flag));
  const word = change.addLast ? (kept.at(-1) ?? head) : head;
  return [...dropped.map(removal), ...(added.length > 0 ? [{ word, text: [word.raw, ...added].join(" ") }] : [])];
}
