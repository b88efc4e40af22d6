import { diffLines } from "diff";
import { shorten } from "../text/format";
import { isFields, isSame, sideBySide } from "./plain-values";

/** A value that both this edit and someone else have changed, each in their own way. */
export interface Conflict {
  path: string[];
  shown: unknown;
  wanted: unknown;
  current: unknown;
}

const MAX_CONFLICTS = 10;
const MAX_CHARACTERS = 4_000;
const SHORT_TEXT = 120;

/** A field's name in words. A name that a person chose, such as a model's, stays as it is. */
function inWords(name: string): string {
  if (!/^[a-z]+([A-Z][a-z]+)+$/.test(name)) return name;
  return name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/\busd$/, "dollars");
}

function describeValue(value: unknown): string {
  if (value === undefined || value === null) return "not set";
  if (typeof value === "boolean") return value ? "on" : "off";
  if (typeof value === "number") return value.toLocaleString("en-US", { maximumFractionDigits: 10 });
  if (Array.isArray(value)) return value.map(describeValue).join(", ") || "none";
  if (!isFields(value)) return `"${value}"`;
  const set = Object.entries(value).filter(([, each]) => !isSame(each, null));
  return set.map(([name, each]) => `${inWords(name)} ${describeValue(each)}`).join(", ") || "none";
}

function changedLines(shown: string, current: string): string {
  const changes = diffLines(shown, current, { ignoreNewlineAtEof: true, maxEditLength: 500 });
  if (!changes) return `they rewrote it as:\n${current}`;
  const lines = changes
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ added, value }) =>
      value
        .replace(/\n$/, "")
        .split("\n")
        .map((line) => `${added ? "+" : "−"} ${line}`),
    );
  return `they removed (−) and added (+) these lines:\n${lines.join("\n")}`;
}

function describeDifference({ shown, wanted, current }: Conflict): string {
  if (typeof shown === "string" && typeof current === "string") {
    const isLong = [shown, current].some((text) => text.length > SHORT_TEXT || text.includes("\n"));
    if (isLong) return changedLines(shown, current);
  }
  if (isFields(shown) && isSame(current, null)) return "they removed it.";
  if (isSame(shown, null) && isFields(current)) return `they added it, with ${describeValue(current)}.`;
  const yours = isSame(wanted, shown) || isFields(wanted) ? "" : ` Yours is ${describeValue(wanted)}.`;
  if (isSame(shown, null)) return `they set it to ${describeValue(current)}.${yours}`;
  if (isSame(current, null)) return `they cleared it.${yours}`;
  return `they changed it from ${describeValue(shown)} to ${describeValue(current)}.${yours}`;
}

/** Where both sides still have the thing, only the fields that differ are worth reading. */
function narrow(conflict: Conflict): Conflict[] {
  const { path, shown, current } = conflict;
  if (!isFields(shown) || !isFields(current)) return [conflict];
  return sideBySide(shown, current)
    .filter(([, [before, now]]) => !isSame(before, now))
    .flatMap(([name, [before, now]]) => narrow({ path: [...path, name], shown: before, wanted: before, current: now }));
}

/** What the other person did, a line for each value. */
export function describeConflicts(conflicts: Conflict[]): string {
  const all = conflicts.flatMap(narrow);
  const lines = all.slice(0, MAX_CONFLICTS).map((conflict) => {
    const line = [conflict.path.map(inWords).join(" › "), describeDifference(conflict)].filter(Boolean).join(": ");
    const cut = shorten(line, MAX_CHARACTERS);
    return cut.charAt(0).toUpperCase() + cut.slice(1);
  });
  return [...lines, ...(all.length > MAX_CONFLICTS ? [`And ${all.length - MAX_CONFLICTS} more.`] : [])].join("\n");
}
