import { createHash } from "node:crypto";
import type { Run } from "../state";
import type { AnchoredDefect } from "./decide-findings";
import type { ReportedDefect } from "./defect";
import type { Finding } from "./state";

function hash(text: string): string {
  return createHash("sha1").update(text).digest("hex").slice(0, 16);
}

/** A hash of a line with its neighbours, whatever its number and indentation. */
function around(lines: readonly string[], index: number): string {
  const three = lines.slice(Math.max(0, index - 1), index + 2);
  return hash(three.map((line) => line.trim()).join("\n"));
}

/** The line on which a finding's code stands now; 0 for a whole file that is unchanged, and null once it has changed. */
function placeOf({ anchor, line }: Finding, text: string | undefined): number | null {
  if (text === undefined || anchor === null) return text === undefined && anchor === null ? 0 : null;
  if (!line) return hash(text) === anchor ? 0 : null;
  const lines = text.split("\n");
  return lines.findIndex((_, index) => around(lines, index) === anchor) + 1 || null;
}

/** `text` is that of the finding's file now, or undefined if it is gone. */
export function hasCodeChanged(finding: Finding, text: string | undefined): boolean {
  return placeOf(finding, text) === null;
}

/** The line on which a finding's code stands after a file's patch. Null where the patch does not show that code. */
export function lineInPatch({ anchor, line }: Pick<Finding, "anchor" | "line">, patch: string): number | null {
  const places = patch.split(/^(?=@@ )/m).flatMap((hunk) => {
    const [header = "", ...body] = hunk.split("\n");
    const first = Number(/ \+(\d+)/.exec(header)?.[1]);
    const lines = body.filter((each) => /^[ +]/.test(each)).map((each) => each.slice(1));
    // A file's last line is followed by an empty one, unless it lacks its line break.
    const endings = [lines, [...lines, ""]];
    return lines.flatMap((_, index) => (endings.some((each) => around(each, index) === anchor) ? first + index : []));
  });
  const distance = (place: number): number => Math.abs(place - (line ?? 0));
  return places.sort((a, b) => distance(a) - distance(b))[0] ?? null;
}

const NEAR_LINES = 5;

/** Whether a defect is one that a person has ruled on, in other words or on other lines, while its code is unchanged. */
function repeats(defect: ReportedDefect, earlier: Finding, raisedOn: string | null, text?: string): boolean {
  if (earlier.severity !== defect.severity || earlier.file !== defect.file || earlier.rule !== defect.rule)
    return false;
  const place = placeOf(earlier, text);
  if (place === null) return false;
  const sameWords = earlier.summary === defect.summary && earlier.raisedOn === raisedOn;
  if (defect.rule) return defect.line ? place === defect.line : sameWords;
  if (defect.repeats === earlier.id || sameWords) return true;
  // A dismissed S1 or S2 lets nothing else through. A waiver covers what is said of the same place.
  if (earlier.status !== "waived" || !defect.file) return false;
  return place === 0 || !defect.line || Math.abs(place - defect.line) <= NEAR_LINES;
}

export function anchorDefects(options: {
  run: Pick<Run, "findings">;
  raisedOn: string | null;
  defects: readonly ReportedDefect[];
  /** The files that the defects name, at the commit. */
  texts: ReadonlyMap<string, string>;
}): AnchoredDefect[] {
  const ruled = Object.values(options.run.findings).filter(({ ruling }) => ruling && !ruling.repeats);
  return options.defects.map((defect) => {
    const text = defect.file === undefined ? undefined : options.texts.get(defect.file);
    const lines = text?.split("\n") ?? [];
    const line = defect.line && defect.line <= lines.length ? defect.line : undefined;
    const anchor = text === undefined ? null : line ? around(lines, line - 1) : hash(text);
    const placed = { ...defect, line };
    const first = ruled.find((earlier) => repeats(placed, earlier, options.raisedOn, text));
    return { ...placed, anchor, repeats: first?.id ?? null };
  });
}
