/** A changed file's text on both sides; undefined on the side where it does not exist. */
export interface EditedFile {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

/** The path and text of each file that exists on this side. */
export function textsOf(files: EditedFile[], side: "before" | "after"): [path: string, text: string][] {
  return files.flatMap((file) => (file[side] === undefined ? [] : [[file.path, file[side]]]));
}

/** The lines of `text` that `other` lacks, wherever they stand. */
export function linesOnlyIn(text: string | undefined, other: string | undefined): string[] {
  const known = new Set(other?.split(/\r?\n/));
  return (text?.split(/\r?\n/) ?? []).filter((line) => !known.has(line));
}
