import { stripVTControlCharacters } from "node:util";
import { relativeTo } from "./report";

/** One complaint of a linter, formatter, type checker or compiler. */
export interface CheckError {
  /** Empty where the tool names no file. */
  file: string;
  /** Without the numbers in it, since an edit elsewhere in the file moves them. */
  message: string;
  /** For a person: the place and the message as they were printed. */
  text: string;
  isWarning: boolean;
}

const PATH = String.raw`(?<file>(?![\s.]\s)[^\s:()'"][^:'"\n]*?\.\w+)`;
const PLACE = String.raw`(?<place>(?::\d+){1,2})`;
const linePattern = (source: string): RegExp => new RegExp(`^${source}$`);

/** The forms that hold file and message on one line. Tools of all languages share a handful. */
const WHOLE = [
  String.raw`(?:[Ww]ould reformat:?|Diff in|\[warn\]) ${PATH}(?: at line \d+|:\d+)?:?`,
  `ERROR: ${PATH} (?<message>Imports are .*)`,
  String.raw`${PATH}${PLACE}? (?<message>[\w/]+).* ━+`,
  String.raw`${PATH}(?<place>\(\d+,\d+\)): (?<message>.+)`,
  String.raw`\[(?<level>ERROR|WARN\w*)\] ${PATH}(?<place>:\[?\d+(?:[,:]\d+)?\]?):? (?<message>.+)`,
  `(?:vet: )?${PATH}${PLACE}(?::| -)? (?<message>.+)`,
  String.raw`\[error\] ${PATH}: (?<message>.+)`,
  // A script may have no extension.
  String.raw`(?<file>[./]*[A-Za-z_][\w./-]*)(?<place>:\d+:\d+): (?<message>.+)`,
].map(linePattern);
/** A file's name, with its complaints under it. */
const HEADING = linePattern(String.raw`(?<file>\S+\.\w+|/[^:]+)${PLACE}?`);
/** A formatter may print no more than this. */
const FILE_ALONE = /^[^\s+-]\S*\.(?!\d+$)\w+$/;
const ENTRY = linePattern(String.raw`(?:(?<level>[✖⚠]) +)?(?<place>\d+:\d+) {2,}(?<message>.+)`);
/** A place that stands under its message. */
const POINTER = linePattern(String.raw`(?:-->|[╭,][─-]\[) ?${PATH}${PLACE}\]?`);
const UNPLACED = /^(error( TS\d+)?|warning): (?!.* generated \d+ warning)/;
const WARNING = /^(warn|⚠|!)/i;
const ASIDE = /^(note|help|info|information)\b/;
const MAX_LINE = 2_000;

/** What a check's output complains of. `root` is taken off the front of paths. */
export function readErrors(output: string, root: string): CheckError[] {
  const lines = stripVTControlCharacters(output)
    .split("\n")
    .map((line) => line.slice(0, MAX_LINE).trim());
  const errors: CheckError[] = [];
  const add = ({ file = "", place = "", message = "is not formatted", level }: Record<string, string | undefined>) => {
    if (ASIDE.test(message)) return;
    const path = relativeTo(root, file);
    errors.push({
      file: path,
      message: message.replace(/\b\d+\b/g, "0").replace(/\s+/g, " "),
      text: `${path}${place.replace(/^\d/, ":$&")} ${message.replace(/\s+/g, " ")}`.trim().slice(0, 300),
      isWarning: WARNING.test(level ?? message),
    });
  };
  let heading: string | undefined;
  for (const [at, line] of lines.entries()) {
    const [before = "", after = ""] = [lines[at - 1], lines[at + 1]];
    // A quoted line of source may hold anything.
    if (/^(>? *\d+ *[|│]|[|│])/.test(line) || POINTER.test(after)) continue;
    const pointer = POINTER.exec(line)?.groups;
    const entry = heading && ENTRY.exec(line)?.groups;
    const whole = WHOLE.map((pattern) => pattern.exec(line)?.groups).find(Boolean);
    const named = HEADING.exec(line)?.groups;
    if (pointer) add({ ...pointer, message: before });
    else if (entry) add({ ...entry, file: heading });
    else if (whole) add(whole);
    else if (named && ENTRY.test(after)) heading = named.file;
    else if (FILE_ALONE.test(line) && !after.startsWith(`${line}:`)) add({ file: line });
    else if (UNPLACED.test(line)) add({ message: line });
  }
  return errors;
}
