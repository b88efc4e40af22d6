import { baseName } from "@/server/core/ecosystems/paths";

/** A word of a shell command, and where it stands: in a package script, or (null) in the text that was given. */
export interface Word {
  raw: string;
  /** Without its quotes and escapes. */
  value: string;
  script: string | null;
  start: number;
}

/** Text to put in a word's place. */
export interface WordEdit {
  word: Word;
  text: string;
}

export function valuesOf(words: Word[]): string[] {
  return words.map(({ value }) => value);
}

/** The name of the program that a word starts, however it is reached. */
export function programOf({ value }: Word): string {
  return withoutExtension(baseName(value));
}

/** A path without the extension that a command may leave out. */
export function withoutExtension(path: string): string {
  return path.replace(/\.[cm]?js$/, "");
}

export function removal(word: Word): WordEdit {
  return { word, text: "" };
}

/** Applies the edits to words of `script`. Of two at one place, the later ends up in front. */
export function applyEdits(text: string, edits: WordEdit[], script: string | null): string {
  return edits
    .filter(({ word }) => word.script === script)
    .sort((left, right) => right.word.start - left.word.start)
    .reduce((edited, { word, text: replacement }) => {
      const before = edited.slice(0, word.start);
      return (
        (replacement ? before + replacement : before.replace(/ $/, "")) + edited.slice(word.start + word.raw.length)
      );
    }, text);
}
