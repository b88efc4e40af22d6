import type { FilePattern } from "../paths";

/** One kind of manifest, read as a tree that keeps every character. */
export interface ManifestFormat {
  files: FilePattern[];
  /** Throws if the text is not in the format. The text starts with a line break, so that every line has one before it. */
  read(text: string): PartList;
  /** The entry to keep where both sides changed one and the language itself says which counts. */
  settle?(standing: ManifestPart, incoming: ManifestPart): ManifestPart | null;
  /** Mends what depends on an entry's neighbours, after a merge. */
  tidy?(merged: PartList): PartList;
}

/** A setting, a table, a member of a list or a line of comment. Its text is its fields in this order. */
export interface ManifestPart {
  /** Tells it from its neighbours, whatever its value. */
  key: string;
  space: string;
  label: string;
  /** For a part that holds a list, whatever opens that. */
  value: string;
  list?: PartList;
  /** The rest of its line, after any comma. */
  note: string;
  isComment?: boolean;
  /** A line that only opens or closes a group of its neighbours. */
  isBracket?: boolean;
  /** A table or list that is only there to hold dependencies, and so means nothing while it is empty. */
  isSection?: boolean;
  dependency?: Dependency;
}

export interface PartList {
  parts: ManifestPart[];
  commas: "none" | "between" | "after";
  close: string;
  /** Its members are plain values, so a changed one looks like a removal and an addition. */
  isPlain?: boolean;
}

export interface Dependency {
  /** In the one spelling that its registry would give it. */
  name: string;
  /** The versions that it allows, as written. Empty if it names none. */
  version: string;
  /** The table or list that holds it, such as `["devDependencies"]`. */
  section: string[];
  /** False for one that comes from a folder, a git host or an address, or that stands for another package. */
  isFromRegistry: boolean;
}

export function newPart(fields: Pick<ManifestPart, "key"> & Partial<ManifestPart>): ManifestPart {
  return { space: "", label: "", value: "", note: "", ...fields };
}

export function commentPart(space: string, text: string): ManifestPart {
  return newPart({ key: text.trim(), space, value: text, isComment: true });
}

export function listText({ parts, commas, close }: PartList): string {
  const last = parts.findLastIndex(({ isComment }) => !isComment);
  const texts = parts.map(({ space, label, value, list, note, isComment }, index) => {
    const hasComma = !isComment && (commas === "after" || (commas === "between" && index < last));
    return `${space}${label}${value}${list ? listText(list) : ""}${hasComma ? "," : ""}${note}`;
  });
  return texts.join("") + close;
}

/** A line for each value, with the keys that lead to it. Layout and comments have no part in it. */
export function valuesIn(parts: ManifestPart[], isLeftOut?: (part: ManifestPart) => boolean): string[] {
  return parts.flatMap((part) => {
    if (part.isComment || isLeftOut?.(part)) return [];
    // An empty list is a value too: `select = []` turns every rule off.
    const opening = part.isSection ? [] : [part.value.charAt(0)];
    const inner = part.list ? [...opening, ...valuesIn(part.list.parts, isLeftOut)] : [part.value.trim()];
    return inner.map((line) => `${JSON.stringify(part.key)} ${line}`);
  });
}

export type DependencyPart = ManifestPart & { dependency: Dependency };

export function dependencyParts(parts: ManifestPart[]): DependencyPart[] {
  return parts.flatMap((part) =>
    part.dependency ? (part as DependencyPart) : dependencyParts(part.list?.parts ?? []),
  );
}

/** A part for each match of `line`, whose groups are the space before it, its text and its comment. */
export function readLines(
  text: string,
  line: RegExp,
  partOf: (value: string) => Pick<ManifestPart, "key"> & Partial<ManifestPart>,
): PartList {
  const body = text.trimEnd();
  const parts = Array.from(body.matchAll(line), ([, space = "", value = "", note = ""]) =>
    value === "" ? commentPart(space, note) : newPart({ space, value, note, ...partOf(value) }),
  );
  return { parts, commas: "none", close: text.slice(body.length) };
}
