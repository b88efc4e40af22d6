import { isUtf8 } from "node:buffer";
import { countMarks } from "@/server/core/text/show-bytes";

/** What a new version of a file has lost. Texts here hold one character for each byte. */
export interface Loss {
  /** Ends a sentence that starts with the file's path. */
  what: string;
  /** No one could want it. */
  certain: boolean;
  /** The new version does not hold enough to undo it. */
  lasting: boolean;
}

const REPLACEMENT = "\xef\xbf\xbd";
const BYTE_ORDER_MARK = /^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)/;
const HIGH_BYTES = /[\x80-\xff]+/g;

const count = (text: string, part: string): number => text.split(part).length - 1;
const isAscii = (text: string): boolean => !/[\x80-\xff]/.test(text);
const markOf = (text: string): string => BYTE_ORDER_MARK.exec(text)?.[0] ?? "";
const linesOf = (text: string): string[] => text.replace(BYTE_ORDER_MARK, "").split(/\r?\n/);

function hasUtf8Line(text: string): boolean {
  return linesOf(text).some((line) => !isAscii(line) && isUtf8(Buffer.from(line, "latin1")));
}

/** The lines of `after` that are lines of `before` but for their bytes above 127. */
function respelledLines(before: string, after: string): string[] {
  const [old, now] = [new Set(linesOf(before)), new Set(linesOf(after))];
  const outline = (line: string): string => line.replace(/[\x80-\xff?]+/g, "");
  const gone = new Set([...old].filter((line) => !isAscii(line) && !now.has(line)).map(outline));
  return [...now].filter((line) => line !== "" && !old.has(line) && gone.has(outline(line)));
}

/** Whether a line that is otherwise the same ends in another way now. */
function changedLineEndings(before: string, after: string): boolean {
  const ended = (text: string): string[] => text.split("\n").slice(0, -1);
  const [old, now] = [new Set(ended(before)), new Set(ended(after))];
  const twin = (line: string): string => (line.endsWith("\r") ? line.slice(0, -1) : `${line}\r`);
  return [...old].some((line) => !now.has(line) && now.has(twin(line)) && !old.has(twin(line)));
}

/** A conversion that changes nothing else is taken as meant, and left to the reviewer. */
function onlyFormChanged(before: string, after: string): boolean {
  const content = (text: string): string => text.replace(HIGH_BYTES, "").replace(/[\r\0]/g, "");
  return content(before) === content(after);
}

/**
 * Whether a file seems to have been written back through a view that lost something. Where git normalises line
 * endings, they are none of the writer's doing.
 */
export function lostBytes(old: Buffer, now: Buffer, isNormalised = false): Loss | null {
  const [before, after] = [old.toString("latin1"), now.toString("latin1")];
  const [wasUtf8, staysUtf8] = [isUtf8(old), isUtf8(now)];
  const isBinary = old.includes(0) && !markOf(before);
  if (count(after, REPLACEMENT) > count(before, REPLACEMENT) && (staysUtf8 || !isBinary)) {
    if (!wasUtf8 || respelledLines(before, after).some((line) => line.includes(REPLACEMENT)))
      return { what: "has U+FFFD, the replacement character, where it had other bytes", certain: true, lasting: true };
  }
  if (isBinary || now.length === 0) return null;
  if (!wasUtf8 && countMarks(String(now)) > countMarks(String(old)))
    return { what: "has the marks that `read` shows in place of its bytes", certain: true, lasting: true };
  if (!wasUtf8 && isAscii(after) && respelledLines(before, after).length > 0)
    return { what: "has lost its characters outside ASCII", certain: false, lasting: true };
  if (onlyFormChanged(before, after)) return null;

  const changed = (form: string): Loss => ({ what: `has changed its ${form}`, certain: false, lasting: false });
  const isMixed = !wasUtf8 && !now.includes(0) && !hasUtf8Line(before) && hasUtf8Line(after);
  if (isMixed || (wasUtf8 !== staysUtf8 && !isAscii(after) && !isAscii(before))) return changed("encoding");
  if (markOf(before) !== markOf(after)) return changed("byte-order mark");
  return !isNormalised && changedLineEndings(before, after) ? changed("line endings") : null;
}
