import { type Dependency, dependencyParts, listText, type ManifestFormat, type PartList } from "./manifest-part";

const BOM = "\uFEFF";
const MAX_CHARACTERS = 1_000_000;
const MAX_LINES = 20_000;

export interface TextForm {
  hasBom: boolean;
  hasCrlf: boolean;
}

export interface Manifest extends TextForm {
  list: PartList;
}

/** Null for a text that is not valid in its format, or that would not be written back as it is. */
export function readManifest(format: ManifestFormat, text: string): Manifest | null {
  if (text.length > MAX_CHARACTERS || text.split("\n").length > MAX_LINES) return null;
  if (/[\0\uFFFD]|^(<{7}|>{7}) /m.test(text)) return null;
  const form = { hasBom: text.startsWith(BOM), hasCrlf: text.includes("\r\n") && !/(?<!\r)\n/.test(text) };
  const body = text.slice(form.hasBom ? 1 : 0);
  const plain = `\n${form.hasCrlf ? body.replaceAll("\r\n", "\n") : body}`;
  try {
    const list = format.read(plain);
    return listText(list) === plain ? { ...form, list } : null;
  } catch {
    return null;
  }
}

/** Empty for a manifest that cannot be read. */
export function declaredIn(format: ManifestFormat, text: string): Dependency[] {
  return dependencyParts(readManifest(format, text)?.list.parts ?? []).map(({ dependency }) => dependency);
}

/** The file's text, from that of its list. */
export function manifestText(plain: string, { hasBom, hasCrlf }: TextForm): string {
  const body = plain.replace(/^\r?\n/, "");
  return (hasBom ? BOM : "") + (hasCrlf ? body.replace(/\r?\n/g, "\r\n") : body);
}
